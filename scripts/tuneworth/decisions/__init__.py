"""One table's decision: what to use, and whether tuning beats the defaults."""
