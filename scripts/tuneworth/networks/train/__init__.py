"""Trains networks and classic classifiers, and writes their records."""
