"""This package turns a table into a dataset, in memory. Start reading at `prepare.py`."""
