"""Cells sort by the value that they state, in every format that the report writes."""

from itertools import pairwise

import pytest

from tuneworth.core import wording
from tuneworth.networks.sections.paper_tables import format_clock_time
from tuneworth.report.cell_order import cell_value
from tuneworth.stats.table_sizes import SIZE_RANGES
from tuneworth.stats.verdict_wording import as_percent

SIGNED = [-9.3e7, -1234.5, -2, -0.037, 0, 0.004, 9, 10, 1200, 2e6]


@pytest.mark.parametrize(
    ("format_value", "ascending"),
    [
        (wording.signed, SIGNED),
        (lambda low: wording.interval(low, 3e6), SIGNED),
        (lambda high: wording.interval(-1e8, high), SIGNED),
        (lambda gain: wording.with_interval(gain, -1, 1), SIGNED),
        (as_percent, [0.001, 0.01, 0.09, 0.5, 0.99, 0.999]),
        (wording.p_value, [1e-9, 0.001, 0.2]),
        (wording.duration, [0.01, 0.1, 9, 119, 120, 7000, 7200, 4e6]),
        (format_clock_time, [0.4, 59, 61, 3599, 9 * 3600, 10 * 3600]),
        (lambda size: size.phrase, SIZE_RANGES),
        (lambda counts: wording.out_of(*counts, "trial"), [(0, 0), (9, 2000), (3, 72), (2, 2)]),
    ],
)
def test_the_order_of_the_values_survives_their_formatting(format_value, ascending):
    keys = [cell_value(format_value(value)) for value in ascending]
    assert all(first < second for first, second in pairwise(keys))


@pytest.mark.parametrize("cell", ["", "–", "auto", "2nd", "1027_ESL", "150-100-50", "over", "٣"])
def test_a_name_or_an_empty_cell_has_no_value(cell):
    assert cell_value(cell) is None
