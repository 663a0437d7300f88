"""This package holds what all others build on: errors, seeds, statuses and typed data."""
