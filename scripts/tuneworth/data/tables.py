"""A table of any kind as a Dataset."""
