"""This package trains the networks and the baseline classifiers, and writes their records."""
