"""The answer in words, and its tables and figures."""
