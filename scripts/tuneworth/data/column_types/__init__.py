"""These modules infer each column's type, and convert its cells to values."""
