"""A file for each built-in search, named as configs name it. Each defines `propose`."""
