"""This module draws the critical-difference diagram of Demšar (2006)."""

from collections.abc import Collection

from matplotlib.figure import Figure

from tuneworth.report import style
from tuneworth.stats.ranks import Ranking

LABEL_SPACING_INCHES = 0.2
BAR_SPACING = 0.45  # The bars are this fraction of the label spacing apart.


def critical_difference(ranking: Ranking, title: str, marked: Collection[str] = ()) -> Figure:
    """Draw each model's mean rank, with bars that join models that do not differ significantly.

    The bars come from pairwise tests. The models named in `marked` are drawn in red, and other
    models with default parameters in grey.
    """
    ranks = ranking.ranks
    cliques = ranking.cliques()
    n_models = len(ranks)
    n_left = (n_models + 1) // 2  # The better half of the models is labelled on the left.
    first_label_y = 1 + BAR_SPACING * len(cliques)
    height = 1.1 + LABEL_SPACING_INCHES * (first_label_y + n_left)
    figure = style.new_figure(9 if n_models > 4 else 6.5, height)
    axes = figure.subplots()
    margin = 0.03 * (n_models - 1)
    for index, (name, rank) in enumerate(ranks.items()):
        if index < n_left:
            x, row, alignment = 1 - margin, index, "right"
        else:
            x, row, alignment = n_models + margin, n_models - 1 - index, "left"
        y = first_label_y + row
        colour = _colour(name, marked)
        axes.plot([rank, rank, x], [0, y, y], color=colour, linewidth=0.7)
        text = f" {style.shorten(name, 42)}  {rank:.1f} "
        axes.text(x, y, text, ha=alignment, va="center", c=colour)
    for level, (first, last) in enumerate(cliques):
        ends = [ranks.iloc[first] - margin / 4, ranks.iloc[last] + margin / 4]
        axes.plot(ends, [0.5 + BAR_SPACING * level] * 2, color=style.BLUE, linewidth=3)
    axes.set(
        xlim=(1 - margin, n_models + margin), ylim=(first_label_y + n_left - 0.5, 0), yticks=[]
    )
    step = 1 if n_models < 14 else 5
    axes.set_xticks(sorted({1, *range(step, n_models + 1, step)}))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    figure.suptitle(title)
    return figure


def _colour(name: str, marked: Collection[str]) -> str:
    if name in marked:
        return style.RED
    return style.GREY if name.endswith("(default)") else "black"
