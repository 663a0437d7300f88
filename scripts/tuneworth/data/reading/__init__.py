"""Read a file or a caller's DataFrame as a table with named columns."""
