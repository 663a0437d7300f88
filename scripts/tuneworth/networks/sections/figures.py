"""These figures compare the searches over their repeats, and the values of each hyperparameter."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tuneworth.networks.analysis.equal_cost import COSTS
from tuneworth.networks.analysis.repeats import progress_band, summarise_parameter_values
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.sections.layout import figure_section, search_line_style, titled_figure
from tuneworth.networks.sections.notes import (
    NEEDS_GRID,
    objective_name,
    parameter_names,
    search_name,
)
from tuneworth.networks.settings import GRID
from tuneworth.report import style
from tuneworth.report.declarations import report_section
from tuneworth.report.section import Section
from tuneworth.report.ticks import plain_log_ticks

_BANDS_CAPTION = "Lines are medians over the repeats, and bands span their middle 80%."


@report_section(position=42, rule="plot_nn", figures=["nn_progress_{dataset}"])
def plot_progress(all_results: list[NetworkResults]) -> Section:
    caption = (
        f"{_BANDS_CAPTION} The grid runs once, in shuffled order. Test scores are those of the "
        "network with the best validation score so far. The poor scores of the first runs may lie "
        "below the axes."
    )
    return figure_section("progress", all_results, progress_figure, caption)


@report_section(position=43, rule="plot_nn", figures=["nn_regret_{dataset}"])
def plot_regret(all_results: list[NetworkResults]) -> Section:
    caption = (
        f"{_BANDS_CAPTION} On the right, the share of repeats that have found one of the grid's "
        "best networks."
    )
    return figure_section("regret", all_results, regret_figure, caption)


@report_section(position=50, rule="plot_nn", figures=["nn_values_{dataset}"])
def plot_values(all_results: list[NetworkResults]) -> Section:
    caption = (
        "For each parameter value, these are the validation scores of the grid's networks, and "
        "the share that failed."
    )
    shown = GRID in all_results[0].nn.searches
    section = figure_section("values", all_results, values_figure, caption, shown=shown)
    return section.with_heading("What matters in the space") if shown else section


def progress_figure(results: NetworkResults) -> Figure:
    """Plot each search's best validation score so far, and that network's test score.

    The three columns show them against the number of trials, the epochs and the time.
    """
    figure = titled_figure(results, "The best network so far", 9, 6)
    panels = figure.subplots(2, len(COSTS), sharex="col", sharey="row")
    time_label = f"Seconds, {results.nn.engine} engine"
    for row, part in zip(panels, ("validation", "test"), strict=True):
        for axes, cost in zip(row, COSTS.values(), strict=True):
            for search in results.median_repeats:
                band = progress_band(results.trials_of(search), cost, f"best_{part}")
                _draw_band(axes, results, search, band)
        row[0].set_ylabel(f"{part.capitalize()} {objective_name(results)}")
        _limit_y_axis(row[0], results.trials, f"best_{part}")
    for axes, label in zip(panels[1], ("Evaluations", "Epochs", time_label), strict=True):
        axes.set_xlabel(label)
    _add_legend(figure, panels[0, 0])
    return figure


def regret_figure(results: NetworkResults) -> Figure:
    """Plot each search's regret, and the share of its repeats that have reached the top 1%."""
    searches = [search for search in results.median_repeats if search != GRID]
    if GRID not in results.median_repeats or not searches:
        return style.placeholder("Regret needs a finished grid and one other search.")
    figure = titled_figure(results, "Against the grid's best", 9, 3.6)
    regret_axes, top_axes = figure.subplots(1, 2)
    optimum = results.optimum
    trials = results.trials[results.trials["search"] != GRID]
    trials = trials.assign(regret=optimum - trials["best_validation"])
    for search in searches:
        search_trials = trials[trials["search"] == search]
        _draw_band(
            regret_axes,
            results,
            search,
            optimum - progress_band(search_trials, "evaluation", "best_validation"),
        )
        trials_to_top = results.successful_runs(search)["evaluations_to_top"].to_numpy(float)
        evaluations = np.arange(1, search_trials["evaluation"].max() + 1)
        percent_reached = 100 * (trials_to_top <= evaluations[:, None]).mean(axis=1)
        top_axes.step(
            evaluations, percent_reached, where="post", **search_line_style(results, search)
        )
    highest = _early_trials(trials)["regret"].quantile(0.98)
    if highest > 0:
        regret_axes.set_ylim(-0.06 * highest, 1.5 * highest)
    objective = objective_name(results)
    regret_axes.set(xlabel="Evaluations", ylabel=f"Regret in validation {objective}")
    top_axes.set(xlabel="Evaluations", ylabel="Repeats that reached the top 1% (%)", ylim=(-3, 103))
    top_axes.grid()
    _add_legend(figure, regret_axes)
    return figure


def values_figure(results: NetworkResults) -> Figure:
    """Plot the grid's validation scores and failure rates for each value of each hyperparameter."""
    effects = summarise_parameter_values(results)
    if effects.empty:
        return style.placeholder(NEEDS_GRID)
    names = parameter_names(results)
    row_heights = [len(results.levels[name]) + 0.4 for name in names]
    height = 1.4 + 0.2 * sum(row_heights) + 0.25 * len(names)
    figure = titled_figure(results, "Each value across the grid", 9, height)
    panels = figure.subplots(
        len(names),
        2,
        sharex="col",
        sharey="row",
        height_ratios=row_heights,
        width_ratios=[2, 1],
        squeeze=False,
    )
    for (score_axes, failure_axes), name in zip(panels, names, strict=True):
        rows = effects[effects["parameter"] == name]
        positions = np.arange(len(rows))
        quartiles = rows["lower_quartile"], rows["upper_quartile"]
        score_axes.hlines(positions, *quartiles, color=style.SKY, linewidth=5, label="middle half")
        score_axes.plot(
            rows["median"], positions, "o", color=style.BLUE, markersize=5, label="median"
        )
        score_axes.plot(rows["best"], positions, "|", color="black", label="best")
        score_axes.set_yticks(positions, [style.shorten(value) for value in rows["value"]])
        score_axes.set_ylim(len(rows) - 0.4, -0.6)
        score_axes.set_title(
            style.shorten(names[name]), loc="left", fontsize=9, fontweight="bold", pad=2
        )
        collapsed = 100 * rows["collapsed"]
        unscored = 100 * (rows["diverged"] + rows["failed"])
        if not results.is_regression:
            failure_axes.barh(
                positions, collapsed, 0.6, color=style.ORANGE, label="collapsed to one class"
            )
        failure_axes.barh(
            positions, unscored, 0.6, collapsed, color=style.GREY, label="diverged or failed"
        )
        score_axes.grid(axis="x")
        failure_axes.grid(axis="x")
    if effects["lower_quartile"].min() < -1 < effects["best"].max():
        # R² has no lower bound, and the worst networks would squeeze all others into one point.
        panels[-1, 0].set_xlim(-1, 1)
    panels[-1, 0].set_xlabel(f"Validation {objective_name(results)}")
    panels[-1, 1].set(xlabel="Share of the networks (%)", xlim=(0, 100))
    _add_legend(figure, *panels[0])
    return figure


def _draw_band(axes: Any, results: NetworkResults, search: str, band: Any) -> None:
    """Draw a search's median as a step line, with its quantile band, on a logarithmic x axis."""
    line_style = search_line_style(results, search)
    marker = "o" if len(band) == 1 else ""
    axes.step(
        band.index,
        band["median"],
        marker=marker,
        where="post",
        label=search_name(search),
        **line_style,
    )
    edges = band["low"], band["high"]
    axes.fill_between(
        band.index, *edges, step="post", color=line_style["color"], alpha=0.15, linewidth=0
    )
    axes.set_xscale("log")
    plain_log_ticks(axes.xaxis)
    axes.grid(True)


def _early_trials(trials: Any) -> Any:
    """Return trials 5 to 50 of each repeat, from which the limits of the y axis are taken.

    The first few trials are often failed networks, whose scores would flatten the rest of the plot.
    """
    return trials[trials["evaluation"].between(5, 50)]


def _limit_y_axis(axes: Any, trials: Any, score: str) -> None:
    """Limit the y axis so that it leaves out the poor scores of the first few trials."""
    low = min(_early_trials(trials)[score].quantile(0.02), _last_trials(trials)[score].min())
    high = trials[score].max()
    if low < high:
        axes.set_ylim(low - 0.3 * (high - low), high + 0.1 * (high - low))


def _last_trials(trials: Any) -> Any:
    """Return the last trial of each repeat."""
    return trials.groupby(["search", "repeat"]).tail(1)


def _add_legend(figure: Figure, *panels: Any) -> None:
    handles = [handle for axes in panels for handle in axes.get_legend_handles_labels()[0]]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
