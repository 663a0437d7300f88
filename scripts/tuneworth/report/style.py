"""One look for every figure."""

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

from tuneworth.store.files import atomic

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, RED = COLOURS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
)
GREY = "#666666"

_LOOK: Any = {
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "figure.titlesize": 11,
    "figure.labelsize": 9,
    "font.size": 9,
    "grid.color": "#E4E4E4",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 130,
    "text.hinting": "no_hinting",  # a PDF takes the layout of its PNG, so their text is as wide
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
    with _STYLE_LOCK, matplotlib.style.context(["default", _LOOK]), _font_layout_tables_dropped():
        yield


@contextmanager
def _font_layout_tables_dropped() -> Iterator[None]:
    """Make fontTools drop a font's layout tables, in place of subsetting them, for a PDF file.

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
    """A figure of this many inches. It needs no display."""
    return Figure(figsize=(width, height), layout="constrained")


def plain_log_ticks(axis: Any) -> None:
    """Call this on a log or symlog axis: its own labels are math, which this style never parses."""
    axis.set_major_formatter(lambda value, _: f"{value:g}".replace("-", "−"))
    axis.set_minor_formatter("")


def shorten(label: str, length: int = 34) -> str:
    """A name that fits an axis. Both ends stay, since related names often share one."""
    half = length // 2
    return label if len(label) <= length else f"{label[:half]}…{label[-half + 1 :]}"


def placeholder(sentence: str) -> Figure:
    """A figure that says why there is nothing to draw."""
    figure = new_figure(7, 0.8)
    figure.text(0.5, 0.5, textwrap.fill(sentence, 100), ha="center", va="center", color=GREY)
    return figure


def save_figure(figure: Figure, stem: Path) -> list[Path]:
    """Write `stem` with the suffixes .png and .pdf."""
    png, pdf = Path(f"{stem}.png"), Path(f"{stem}.pdf")
    with report_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        with atomic(png) as draft:
            figure.savefig(draft)
        figure.set_layout_engine("none")  # laying it out again would double the cost
        with atomic(pdf) as draft:
            figure.savefig(draft, metadata={"CreationDate": None})
    return [png, pdf]


def name_rows(axes: Axes, names: Iterable[str]) -> None:
    """Label the rows 0, 1, ... from the top."""
    labels = [shorten(name) for name in names]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)


def annotate_rows(axes: Axes, texts: Iterable[str]) -> None:
    """A column of text to the right of the rows."""
    for row, text in enumerate(texts):
        axes.text(1.02, row, text, transform=axes.get_yaxis_transform(), va="center")


def tame_outliers(axes: Axes, reach: float = 60) -> None:
    """Make the x axis logarithmic on both sides of zero when values lie beyond `reach`."""
    low, high = axes.dataLim.intervalx
    if max(-low, high) <= reach:
        axes.locator_params(axis="x", nbins=5)
        return
    axes.set_xscale("symlog", linthresh=1)
    axes.set_xlabel(f"{axes.get_xlabel()} (log scale)".strip())
    axes.set_xlim(min(low * 2, -1), max(high * 2, 1))
    decades = math.log10(max(-low, 1)) + math.log10(max(high, 1))
    step = math.ceil(decades / 5)
    powers = range(0 if decades <= 3 else step, 300, step)  # ±1 fits beside 0 on a short axis only
    ticks = [0, *(sign * 10.0**power for sign in (-1, 1) for power in powers)]
    left, right = axes.get_xlim()
    axes.set_xticks([tick for tick in ticks if left <= tick <= right])
    axes.set_xticks([], minor=True)
    plain_log_ticks(axes.xaxis)
