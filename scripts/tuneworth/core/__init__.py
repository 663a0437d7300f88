"""Spaces, seeds, records and errors. Standard library only."""
