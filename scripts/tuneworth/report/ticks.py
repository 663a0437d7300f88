"""This module puts the ticks of every figure at round numbers."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

_ROUND_STEPS = [1, 2, 5, 10]
_MOST_LOG_TICKS = 7


class RoundTicksFigure(Figure):
    """In this figure, the ticks of a linear axis are 1, 2 or 5 times a power of ten apart.

    matplotlib also allows steps such as 1.5, 2.5, 3 and 8, and has no setting that forbids them.
    """

    def draw(self, renderer: RendererBase) -> None:
        for axes in self.axes:
            for axis in (axes.xaxis, axes.yaxis):
                if isinstance(locator := axis.get_major_locator(), MaxNLocator):
                    locator.set_params(steps=_ROUND_STEPS)
        super().draw(renderer)


class _RoundLogLocator(LogLocator):
    """This locator chooses round ticks for a log axis, however narrow its range is.

    matplotlib's own has only the powers of ten, so an axis from 2 to 9 would have no label at all.
    """

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        low, high = sorted((vmin, vmax))
        powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)

        def in_view(ticks: Iterable[float]) -> list[float]:
            return [tick for tick in ticks if low <= tick <= high]

        finer = in_view(step * 10.0**power for power in powers for step in (1, 2, 5))
        if len(finer) < 3:
            return in_view(MaxNLocator(5, steps=_ROUND_STEPS).tick_values(low, high))
        if len(finer) <= _MOST_LOG_TICKS:
            return finer
        stride = math.ceil(len(powers) / _MOST_LOG_TICKS)
        return in_view(10.0**power for power in powers if power % stride == 0)


def plain_log_ticks(axis: Axis) -> None:
    """Give a log axis round ticks, and label a log or symlog axis with plain numbers.

    The default labels of such an axis are mathtext, which the report's style does not parse.
    """
    if axis.get_scale() == "log":
        axis.set_major_locator(_RoundLogLocator())
    axis.set_major_formatter(_plain_label)
    axis.set_minor_formatter("")


def _plain_label(value: float, _position: Any) -> str:
    return f"{value:,g}".replace("-", "−")
