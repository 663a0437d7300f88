"""This module holds the matplotlib style and the drawing helpers that all figures share."""

import math
import textwrap
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from fontTools.subset import Options as SubsetOptions
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tuneworth.report.ticks import RoundTicksFigure, plain_log_ticks
from tuneworth.store.files import atomic

# These colours are Okabe and Ito's, which readers with any common colour blindness can tell apart.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
PINK = "#CC79A7"
SKY = "#56B4E9"
RED = "#D55E00"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED)
GREY = "#666666"

_RC_PARAMS: Any = {
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.titlesize": 10,
    "figure.titlesize": 11,
    "figure.labelsize": 9,
    "font.size": 9,
    "grid.color": "#E4E4E4",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 130,
    # The PDF file reuses the layout of the PNG file, so text must be equally wide in both.
    "text.hinting": "no_hinting",
    "text.parse_math": False,
}
# matplotlib's rcParams are shared by all threads, so only one thread at a time may change them.
_STYLE_LOCK = threading.RLock()


@contextmanager
def report_style() -> Iterator[None]:
    """Apply the report's style while figures are drawn and saved, and then restore the caller's.

    The style starts from matplotlib's defaults, so the caller's rcParams do not affect our figures.
    A second thread that enters this context waits until the first has left it.
    """
    with (
        _STYLE_LOCK,
        matplotlib.style.context(["default", _RC_PARAMS]),
        _font_layout_tables_dropped(),
    ):
        yield


@contextmanager
def _font_layout_tables_dropped() -> Iterator[None]:
    """Make fontTools leave a font's layout tables out when it embeds the font in a PDF file.

    A PDF file positions its glyphs itself and does not need these tables, and subsetting them takes
    half of the time of saving a figure. The list of dropped tables is private to fontTools. If a
    later version removes it, saving is only slower.
    """
    dropped_tables = getattr(SubsetOptions, "_drop_tables_default", [])
    original = list(dropped_tables)
    dropped_tables.extend(["GDEF", "GPOS", "GSUB", "MATH"])
    try:
        yield
    finally:
        dropped_tables[:] = original


def new_figure(width: float, height: float) -> Figure:
    """Return an empty figure of this size in inches, which needs neither pyplot nor a display."""
    return RoundTicksFigure(figsize=(width, height), layout="constrained")


def shorten(label: str, length: int = 34) -> str:
    """Shorten a label to at most `length` characters by replacing its middle with an ellipsis.

    Both ends are kept, because related names often share their start or their end.
    """
    half = length // 2
    return label if len(label) <= length else f"{label[:half]}…{label[-half + 1 :]}"


def placeholder(sentence: str) -> Figure:
    """Return a figure that shows only a sentence, which says why there is nothing to draw."""
    figure = new_figure(7, 0.8)
    figure.text(0.5, 0.5, textwrap.fill(sentence, 100), ha="center", va="center", color=GREY)
    return figure


def save_figure(figure: Figure, stem: Path) -> list[Path]:
    """Save a figure as `<stem>.png` and `<stem>.pdf`, and return both paths."""
    png = Path(f"{stem}.png")
    pdf = Path(f"{stem}.pdf")
    with report_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        with atomic(png) as temporary:
            figure.savefig(temporary)
        figure.set_layout_engine("none")  # Computing the layout again would double the time.
        with atomic(pdf) as temporary:
            figure.savefig(temporary, metadata={"CreationDate": None})
    return [png, pdf]


def name_rows(axes: Axes, names: Iterable[str]) -> None:
    """Label the y positions 0, 1, ... with these names, from top to bottom."""
    labels = [shorten(name) for name in names]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)


def annotate_rows(axes: Axes, texts: Iterable[str]) -> None:
    """Write one text to the right of the axes at each of the y positions 0, 1, ..."""
    for row, text in enumerate(texts):
        axes.text(1.02, row, text, transform=axes.get_yaxis_transform(), va="center")


def tame_outliers(axes: Axes, reach: float = 60) -> None:
    """Switch the x axis to a symmetric log scale if any value lies beyond ±`reach`."""
    low, high = axes.dataLim.intervalx
    if max(-low, high) <= reach:
        axes.locator_params(axis="x", nbins=5)
        return
    axes.set_xscale("symlog", linthresh=1)
    axes.set_xlabel(f"{axes.get_xlabel()} (log scale)".strip())
    axes.set_xlim(min(low * 2, -1), max(high * 2, 1))
    decades = math.log10(max(-low, 1)) + math.log10(max(high, 1))
    step = math.ceil(decades / (4 if decades <= 6 else 3))  # Larger numbers have wider labels.
    # The labels of ±1 have room beside that of 0 only if the axis spans few decades.
    powers = range(0 if decades <= 3 else step, 300, step)
    ticks = [0, *(sign * 10.0**power for sign in (-1, 1) for power in powers)]
    left, right = axes.get_xlim()
    axes.set_xticks([tick for tick in ticks if left <= tick <= right])
    axes.set_xticks([], minor=True)
    plain_log_ticks(axes.xaxis)
