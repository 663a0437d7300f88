"""From the tuning study's records to numbers."""
