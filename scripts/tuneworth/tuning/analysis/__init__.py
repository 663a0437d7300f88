"""This package computes the tuning study's statistics from its records. Start at gather.py."""
