"""The axes of a figure have round ticks, whatever their range."""

import io
import math
from itertools import pairwise

import numpy as np
import pytest
from matplotlib.ticker import MaxNLocator

from tuneworth.report import style
from tuneworth.report.ticks import plain_log_ticks


def drawn_labels(values, prepare):
    """Return the labels of the x axis that are visible in a saved figure of these values."""
    with style.report_style():
        axes = style.new_figure(6, 1).subplots()
        axes.plot(values, np.zeros(len(values)))
        axes.set_yticks([])
        prepare(axes)
        axes.figure.savefig(io.BytesIO(), format="raw", dpi=20)
        low, high = axes.get_xlim()
        labels = axes.get_xticklabels(which="both")
    assert not axes.xaxis.get_offset_text().get_text()
    return [label.get_text() for label in labels if low <= label.get_position()[0] <= high]


@pytest.mark.parametrize("values", [(0, 17), (0, 0.043), (-0.08, 0.15), (0, 230), (0.9971, 0.9978)])
@pytest.mark.parametrize("locator", [None, 3])
def test_linear_ticks_are_1_2_or_5_times_a_power_of_ten_apart(values, locator):
    def prepare(axes):
        if locator:
            axes.xaxis.set_major_locator(MaxNLocator(locator))

    first, second, *_ = (float(text.replace("−", "-")) for text in drawn_labels(values, prepare))
    step = second - first
    assert round(step / 10 ** math.floor(math.log10(step) + 1e-6), 6) in (1, 2, 5)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ((3.1, 4.3), "3.5 4"),
        ((2.3, 8.7), "4 6 8"),
        ((0.37, 14.2), "0.5 1 2 5 10"),
        ((1, 28_800), "1 10 100 1,000 10,000"),
        ((1e-9, 1e9), "1e−09 1e−06 0.001 1 1,000 1e+06 1e+09"),
        ((7,), "1 2 5 10"),
    ],
)
def test_a_log_axis_of_any_range_has_several_round_labels(values, expected):
    def prepare(axes):
        axes.set_xscale("log")
        plain_log_ticks(axes.xaxis)

    assert " ".join(filter(None, drawn_labels(values, prepare))) == expected


@pytest.mark.parametrize("values", [(-30, 1500), (-8, 9000), (-184, 3.8), (-1e7, 1e5)])
def test_the_labels_of_a_narrow_symlog_axis_do_not_touch(values):
    with style.report_style():
        axes = style.new_figure(2.3, 1).subplots()
        axes.plot(values, [0, 0])
        axes.set_yticks([])
        style.tame_outliers(axes)
        axes.figure.draw_without_rendering()
        labels = sorted(
            tuple(label.get_window_extent().intervalx) for label in axes.get_xticklabels()
        )
    assert len(labels) >= 2
    assert all(right < left for (_, right), (left, _) in pairwise(labels))
