"""Categories that differ only in letter case are merged, unless they are short codes."""

from customer_tables import CUSTOMERS
from sample_tables import read_frame


def test_levels_that_differ_in_letter_case(tmp_path):
    frame = CUSTOMERS.assign(extra=["Red", "red", "blue", "blue"] * 50)
    (said,) = read_frame(frame, tmp_path)[1].warnings
    assert "'extra'" in said and "letter case" in said
