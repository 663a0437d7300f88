"""The critical-difference diagram (Demšar 2006), with bars from pairwise tests."""

from collections.abc import Collection

from matplotlib.figure import Figure

from tuneworth.report import style
from tuneworth.stats.ranks import Ranking

LINE = 0.2  # inches between labels
BAR = 0.45  # lines between bars


def critical_difference(ranking: Ranking, title: str, marked: Collection[str] = ()) -> Figure:
    ranks, cliques = ranking.ranks, ranking.cliques()
    count, left_count = len(ranks), (len(ranks) + 1) // 2
    top = 1 + BAR * len(cliques)
    figure = style.new_figure(9 if count > 4 else 6.5, 1.1 + LINE * (top + left_count))
    axes = figure.subplots()
    margin = 0.03 * (count - 1)
    for index, (name, rank) in enumerate(ranks.items()):
        left = index < left_count
        edge, depth = (1 - margin, index) if left else (count + margin, count - 1 - index)
        colour = style.GREY if name.endswith("(default)") else "black"
        colour = style.RED if name in marked else colour
        axes.plot([rank, rank, edge], [0, top + depth, top + depth], color=colour, linewidth=0.7)
        text = f" {style.shorten(name, 42)}  {rank:.1f} "
        axes.text(edge, top + depth, text, ha="right" if left else "left", va="center", c=colour)
    for level, (first, last) in enumerate(cliques):
        ends = [ranks.iloc[first] - margin / 4, ranks.iloc[last] + margin / 4]
        axes.plot(ends, [0.5 + BAR * level] * 2, color=style.BLUE, linewidth=3)
    axes.set(xlim=(1 - margin, count + margin), ylim=(top + left_count - 0.5, 0), yticks=[])
    axes.set_xticks(range(1, count + 1, 1 + count // 14))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    figure.suptitle(title)
    return figure
