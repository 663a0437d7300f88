"""What every other package builds on: errors, seeds, statuses and the base of typed data."""
