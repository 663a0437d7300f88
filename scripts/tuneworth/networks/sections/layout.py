"""These helpers build the network study's tables and figures, with one part for each dataset."""

import itertools
from collections.abc import Callable
from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from tuneworth.networks.analysis.gather import concat_datasets
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.sections.notes import TITLE
from tuneworth.report import style
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Picture, Section, Table

# A table has one part for each dataset: its rows for the CSV file, and its formatted text.
TablePart = tuple[pd.DataFrame, Layout]
_FIXED_LINE_STYLES = {
    "grid": (style.ORANGE, "-."),
    "bayesian": (style.BLUE, "-"),
    "genetic": (style.GREEN, "--"),
    "random": (style.PINK, ":"),
    "hyperband": ("black", "-"),
}


def table_section(
    name: str,
    all_results: list[NetworkResults],
    make_part: Callable[[NetworkResults], TablePart],
    *,
    folded: bool = False,
    shown: bool = True,
) -> Section:
    """Return a section with one table, whose part for each dataset comes from `make_part`."""
    frames = []
    parts = []
    for results in all_results:
        frame, formatted = make_part(results)
        frames.append(frame)
        parts.append(replace(formatted, part=results.name))
    return Section(
        TITLE, blocks=[Table(name, concat_datasets(frames), parts, folded=folded, shown=shown)]
    )


def figure_section(
    kind: str,
    all_results: list[NetworkResults],
    draw: Callable[[NetworkResults], Figure],
    caption: str,
    *,
    shown: bool = True,
) -> Section:
    """Return a section with one figure for each dataset, named `nn_<kind>_<dataset>`."""
    blocks: list[Block] = []
    for results in all_results:
        if results.median_repeats:
            figure = draw(results)
        else:
            figure = style.placeholder(f"No search has a result on {results.name}.")
        name = f"nn_{kind}_{results.dataset_plan.dataset.slug}"
        blocks.append(Picture(name, figure, caption, shown=shown))
    return Section(TITLE, blocks=blocks)


def titled_figure(results: NetworkResults, title: str, width: float, height: float) -> Figure:
    """Return an empty figure whose title ends with the dataset's name."""
    figure = style.new_figure(width, height)
    figure.suptitle(f"{title}: {style.shorten(results.name)}")
    return figure


def search_line_style(results: NetworkResults, search: str) -> dict[str, str]:
    """Return the colour and line style of a search, as keyword arguments for matplotlib.

    The built-in searches look the same in every report. Other searches get the
    remaining colours in the order of the config.
    """
    if search in _FIXED_LINE_STYLES:
        colour, linestyle = _FIXED_LINE_STYLES[search]
    else:
        others = [name for name in results.nn.searches if name not in _FIXED_LINE_STYLES]
        spare = list(itertools.product(("-", "--", ":", "-."), (style.RED, style.SKY, style.GREY)))
        linestyle, colour = spare[others.index(search) % len(spare)]
    return {"color": colour, "linestyle": linestyle}
