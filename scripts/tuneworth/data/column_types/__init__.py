"""Find out what each column holds, and convert its cells to values."""
