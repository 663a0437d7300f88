"""The budget decides how many rows and folds a decision uses."""

import itertools

from tuneworth.decisions.costs import affordable_config


def test_more_time_never_means_fewer_rows_or_folds():
    for rows, columns, classes in itertools.product((40, 3000, 10**5), (5, 500), (0, 26)):
        designs = [affordable_config(rows, columns, classes, 10.0**power) for power in range(8)]
        sizes = [(design.rows, design.folds) for design in designs]
        assert sizes == sorted(sizes) and sizes[-1] == (rows, 5)
    assert affordable_config(10**5, 100, 2, 600).rows < 10**5
