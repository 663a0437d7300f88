"""These modules read a file or a caller's DataFrame as a raw table with named columns."""
