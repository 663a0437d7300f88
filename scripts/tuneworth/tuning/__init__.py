"""The tuning study: an algorithm tuned by a search, against the same algorithm left alone."""
