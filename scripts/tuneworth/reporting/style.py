"""One look for every figure. Importing this module applies it."""

import textwrap
import warnings
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from tuneworth.core.files import atomic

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
SEARCH_STYLES: dict[str, dict[str, Any]] = {
    "grid": {"color": ORANGE, "linestyle": "-."},
    "bayesian": {"color": BLUE, "linestyle": "-"},
    "genetic": {"color": GREEN, "linestyle": "--"},
    "random": {"color": PINK, "linestyle": ":"},
}

mpl.rcParams.update(
    {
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
        "text.parse_math": False,
    }
)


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


def save_figure(figure: Figure, stem: Path) -> None:
    """Write `stem` with the suffixes .png and .pdf."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        with atomic(Path(f"{stem}.png")) as draft:
            figure.savefig(draft)
        figure.set_layout_engine("none")  # laying it out again would double the cost
        with atomic(Path(f"{stem}.pdf")) as draft:
            figure.savefig(draft, metadata={"CreationDate": None})
