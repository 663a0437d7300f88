"""Gains, intervals and rank tests. They know no study."""
