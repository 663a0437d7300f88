"""What the network study's tables and figures share: one part, or one figure, for each dataset."""

import itertools
from collections.abc import Callable
from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from tuneworth.networks.analysis.gather import stack
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.sections.notes import TITLE
from tuneworth.report import style
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Picture, Section, Table

Studies = list[NetworkResults]
TablePart = tuple[pd.DataFrame, Layout]
_KNOWN_LOOKS = {
    "grid": (style.ORANGE, "-."),
    "bayesian": (style.BLUE, "-"),
    "genetic": (style.GREEN, "--"),
    "random": (style.PINK, ":"),
}


def table_section(
    name: str, studies: Studies, make: Callable[[NetworkResults], TablePart], **look: bool
) -> Section:
    frames, layouts = zip(*map(make, studies), strict=True)
    parts = [replace(one, part=results.name) for one, results in zip(layouts, studies, strict=True)]
    return Section(TITLE, [], [Table(name, stack(list(frames)), parts, **look)])


def figure_section(
    kind: str,
    studies: Studies,
    draw: Callable[[NetworkResults], Figure],
    caption: str,
    **look: bool,
) -> Section:
    blocks: list[Block] = []
    for results in studies:
        nothing = f"No search has a result on {results.name}."
        figure = draw(results) if results.medians else style.placeholder(nothing)
        blocks.append(Picture(f"nn_{kind}_{results.part.dataset.slug}", figure, caption, **look))
    return Section(TITLE, [], blocks)


def titled_figure(results: NetworkResults, title: str, width: float, height: float) -> Figure:
    figure = style.new_figure(width, height)
    figure.suptitle(f"{title}: {style.shorten(results.name)}")
    return figure


def search_look(results: NetworkResults, search: str) -> dict[str, str]:
    """The paper's searches look the same in every report, and any others differ from them."""
    others = [name for name in results.nn.searches if name not in _KNOWN_LOOKS]
    spare = itertools.product(("-", "--", ":", "-."), (style.RED, style.SKY, "black"))
    looks = {name: look[::-1] for name, look in zip(others, itertools.cycle(spare))}
    colour, line = (_KNOWN_LOOKS | looks)[search]
    return {"color": colour, "linestyle": line}
