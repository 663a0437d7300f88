"""Fits configurations on nested folds, and writes a record of each."""
