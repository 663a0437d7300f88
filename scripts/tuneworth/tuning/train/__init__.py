"""Fits the tuning study's models, and writes its records."""
