"""Each file here is a built-in search. It has the search's name, and defines `propose`."""
