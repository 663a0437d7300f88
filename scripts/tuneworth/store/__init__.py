"""This package stores results as records, and decides which stored records can be reused."""
