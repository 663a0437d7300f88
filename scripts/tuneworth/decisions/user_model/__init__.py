"""The user's own model: what it must be given, where it is tuned, and what it constrains."""
