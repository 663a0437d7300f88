"""The figures that compare the searches over their repeats, and the values across the grid."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tuneworth.networks.analysis.repeats import progress_band, value_effects
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.sections.layout import Studies, figure_section, search_look, titled_figure
from tuneworth.networks.sections.notes import (
    NEEDS_GRID,
    PARAMETER_NAMES,
    objective_name,
    search_name,
)
from tuneworth.networks.settings import GRID
from tuneworth.report import style
from tuneworth.report.declarations import Makes
from tuneworth.report.section import Section

_BANDS = "Lines are medians over the repeats, and bands span their middle 80%."


@Makes(position=42, rule="plot_nn", figures=["nn_progress_{dataset}"])
def plot_progress(studies: Studies) -> Section:
    caption = (
        f"{_BANDS} The grid runs once, in shuffled order. Test scores are those of the leader on "
        "validation. The poor scores of the first runs may lie below the axes."
    )
    return figure_section("progress", studies, progress_figure, caption)


@Makes(position=43, rule="plot_nn", figures=["nn_regret_{dataset}"])
def plot_regret(studies: Studies) -> Section:
    caption = f"{_BANDS} On the right, the share of repeats that have met one of the grid's best."
    return figure_section("regret", studies, regret_figure, caption)


@Makes(position=50, rule="plot_nn", figures=["nn_values_{dataset}"])
def plot_values(studies: Studies) -> Section:
    caption = "Validation scores of all the grid's networks that have a value, and how many failed."
    shown = GRID in studies[0].nn.searches
    section = figure_section("values", studies, values_figure, caption, shown=shown)
    return section.with_heading("What matters in the space") if shown else section


def progress_figure(results: NetworkResults) -> Figure:
    figure = titled_figure(results, "The best network so far", 9, 6)
    grid = figure.subplots(2, 2, sharex="col", sharey="row")
    seconds = f"Seconds, {results.nn.engine} engine"
    for row, part in zip(grid, ("validation", "test"), strict=True):
        for axes, cost in zip(row, ("evaluation", "elapsed_seconds"), strict=True):
            for search in results.medians:
                band = progress_band(results.trials_of(search), cost, f"best_{part}")
                _draw_band(axes, results, search, band)
        row[0].set_ylabel(f"{part.capitalize()} {objective_name(results)}")
        _zoom_past_the_start(row[0], results.trials, f"best_{part}")
    for axes, label in zip(grid[1], ("Evaluations", seconds), strict=True):
        axes.set_xlabel(label)
    _add_legend(figure, grid[0, 0])
    return figure


def regret_figure(results: NetworkResults) -> Figure:
    searches = [search for search in results.medians if search != GRID]
    if GRID not in results.medians or not searches:
        return style.placeholder("Regret needs a finished grid and one other search.")
    figure = titled_figure(results, "Against the grid's best", 9, 3.6)
    regret, reached = figure.subplots(1, 2)
    optimum = results.optimum
    trials = results.trials[results.trials["search"] != GRID]
    trials = trials.assign(regret=optimum - trials["best_validation"])
    for search in searches:
        own = trials[trials["search"] == search]
        _draw_band(
            regret, results, search, optimum - progress_band(own, "evaluation", "best_validation")
        )
        needed = results.finished(search)["evaluations_to_top"].to_numpy(float)
        evaluations = np.arange(1, own["evaluation"].max() + 1)
        shares = 100 * (needed <= evaluations[:, None]).mean(axis=1)
        reached.step(evaluations, shares, where="post", **search_look(results, search))
    highest = _settled(trials)["regret"].quantile(0.98)
    if highest > 0:
        regret.set_ylim(-0.06 * highest, 1.5 * highest)
    objective = objective_name(results)
    regret.set(xlabel="Evaluations", ylabel=f"Regret in validation {objective}")
    reached.set(xlabel="Evaluations", ylabel="Repeats that reached the top 1% (%)", ylim=(-3, 103))
    reached.grid()
    _add_legend(figure, regret)
    return figure


def values_figure(results: NetworkResults) -> Figure:
    effects = value_effects(results)
    if effects.empty:
        return style.placeholder(NEEDS_GRID)
    names = [name for name in PARAMETER_NAMES if name in results.levels]
    sizes = [len(results.levels[name]) + 0.4 for name in names]
    height = 1.4 + 0.2 * sum(sizes) + 0.25 * len(names)
    figure = titled_figure(results, "Each value across the grid", 9, height)
    grid = figure.subplots(
        len(names), 2, sharex="col", sharey="row", height_ratios=sizes, width_ratios=[2, 1]
    )
    for (scores, failures), name in zip(grid, names, strict=True):
        rows = effects[effects["parameter"] == name]
        places = np.arange(len(rows))
        quartiles = rows["lower_quartile"], rows["upper_quartile"]
        scores.hlines(places, *quartiles, color=style.SKY, linewidth=5, label="middle half")
        scores.plot(rows["median"], places, "o", color=style.BLUE, markersize=5, label="median")
        scores.plot(rows["best"], places, "|", color="black", label="best")
        scores.set_yticks(places, [style.shorten(value) for value in rows["value"]])
        scores.set_ylim(len(rows) - 0.4, -0.6)
        scores.set_title(PARAMETER_NAMES[name], loc="left", fontsize=9, fontweight="bold", pad=2)
        collapsed, lost = 100 * rows["collapsed"], 100 * (rows["diverged"] + rows["failed"])
        failures.barh(places, collapsed, 0.6, color=style.ORANGE, label="collapsed to one class")
        failures.barh(places, lost, 0.6, collapsed, color=style.GREY, label="diverged or failed")
        scores.grid(axis="x")
        failures.grid(axis="x")
    grid[-1, 0].set_xlabel(f"Validation {objective_name(results)}")
    grid[-1, 1].set(xlabel="Share of the networks (%)", xlim=(0, 100))
    _add_legend(figure, *grid[0])
    return figure


def _draw_band(axes: Any, results: NetworkResults, search: str, band: Any) -> None:
    look = search_look(results, search)
    marker = "o" if len(band) == 1 else ""
    axes.step(
        band.index, band["median"], marker=marker, where="post", label=search_name(search), **look
    )
    edges = band["low"], band["high"]
    axes.fill_between(band.index, *edges, step="post", color=look["color"], alpha=0.15, linewidth=0)
    axes.set_xscale("log")
    style.plain_log_ticks(axes.xaxis)
    axes.grid(True)


def _settled(trials: Any) -> Any:
    """The first few leaders are often failed networks, and would squeeze the rest into a line."""
    return trials[trials["evaluation"].between(5, 50)]


def _zoom_past_the_start(axes: Any, trials: Any, score: str) -> None:
    low = min(_settled(trials)[score].quantile(0.02), _final(trials)[score].min())
    high = trials[score].max()
    if low < high:
        axes.set_ylim(low - 0.3 * (high - low), high + 0.1 * (high - low))


def _final(trials: Any) -> Any:
    return trials.groupby(["search", "repeat"]).tail(1)


def _add_legend(figure: Figure, *panels: Any) -> None:
    handles = [handle for axes in panels for handle in axes.get_legend_handles_labels()[0]]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
