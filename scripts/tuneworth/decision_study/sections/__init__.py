"""A decision's answer in words, and its tables and figures."""
