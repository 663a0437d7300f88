"""A table of 200 customers, in which single cells can be replaced."""

from sample_tables import customers

CUSTOMERS = customers(200)


def with_cell(name, row, value):
    frame = CUSTOMERS.astype({name: object})
    frame.loc[row, name] = value
    return frame
