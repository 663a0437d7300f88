"""Where a study's datasets come from, and how they are stored once they are prepared."""
