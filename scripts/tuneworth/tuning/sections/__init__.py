"""From the tuning study's numbers to its tables, figures and sentences."""
