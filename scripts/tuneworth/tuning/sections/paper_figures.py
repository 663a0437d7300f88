"""This module plots the dataset sizes, and the improvements and hp_scores of Sipper (2022)."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tuneworth.core.wording import number
from tuneworth.report import style
from tuneworth.report.declarations import report_section
from tuneworth.report.section import Block, Picture, Section
from tuneworth.report.terms import label
from tuneworth.report.ticks import plain_log_ticks
from tuneworth.sources.summaries import as_prepared
from tuneworth.tuning.analysis.improvement import hp_scores
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.sections.paper_tables import PAPER_TITLE

# Up to this many datasets or replicates are drawn individually. Of more, a distribution is drawn.
MAX_DRAWN_INDIVIDUALLY = 12


@report_section(position=71, rule="plot_tuning", figures=["improvement_{task}", "hp_scores"])
def plot_improvements(results: TuningResults) -> Section:
    """Return the section with the figures of percent improvements and hp_scores."""
    blocks: list[Block] = [
        Picture(
            f"improvement_{task}",
            _plot_task_improvements(results, task),
            f"Percent improvement: {task}.",
            folded=True,
        )
        for task in results.tasks
    ]
    figure = _plot_hp_scores(hp_scores(results.table2))
    caption = "The hp_score of each algorithm, relative to the others shown."
    return Section(PAPER_TITLE, [], [*blocks, Picture("hp_scores", figure, caption)])


@report_section(position=74, rule="plot_tuning", figures=["datasets"])
def plot_datasets(results: TuningResults) -> Section:
    picture = Picture(
        "datasets", _plot_dataset_sizes(results), "The size of the datasets.", folded=True
    )
    return Section(PAPER_TITLE, [], [picture])


def _plot_dataset_sizes(results: TuningResults) -> Figure:
    """Plot the numbers of rows, features and classes, as bars for few datasets or as histograms."""
    names = list(results.plan.datasets)
    summaries = pd.DataFrame(
        [dict(as_prepared(dataset)) for dataset in results.plan.datasets.values()], names
    )
    summaries["classes"] = summaries["classes"].where(summaries["task"] == "classification")
    measures = ["rows", "features"]
    if "classification" in results.tasks:
        measures.append("classes")
    is_few = len(names) <= MAX_DRAWN_INDIVIDUALLY
    figure = style.new_figure(8, 1 + 0.28 * len(names) if is_few else 3)
    for axes, measure in zip(
        figure.subplots(1, len(measures), sharey=is_few), measures, strict=True
    ):
        if is_few:
            _sizes_by_name(axes, summaries, measure)
        else:
            _size_histogram(axes, summaries, measure)
        axes.set_xlabel(measure.capitalize())
    if not is_few:
        figure.axes[0].set_ylabel("Datasets")
        figure.legend(
            *figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2
        )
    return figure


def _sizes_by_name(axes: Axes, summaries: pd.DataFrame, measure: str) -> None:
    sizes = summaries[measure].astype(float)
    bars = axes.barh(range(len(summaries)), sizes.fillna(0), 0.6)
    axes.bar_label(bars, [number(size, 0) for size in sizes], padding=3)
    style.name_rows(axes, summaries.index)
    axes.margins(x=0.3)
    axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))


def _size_histogram(axes: Axes, summaries: pd.DataFrame, measure: str) -> None:
    """Draw a histogram of the datasets' rows, features or classes, stacked by task."""
    known = summaries[summaries[measure] > 0]
    low, high = known[measure].min(), known[measure].max()
    edges = np.geomspace(low, high + 1, 16) if measure != "classes" else np.arange(1.5, high + 1)
    tasks = sorted(known["task"].unique())
    sizes = [known.loc[known["task"] == task, measure] for task in tasks]
    axes.hist(sizes, edges.tolist(), stacked=True, label=tasks, edgecolor="white", linewidth=0.4)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    if measure == "classes":
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    else:
        axes.set_xscale("log")
        plain_log_ticks(axes.xaxis)


def _plot_task_improvements(results: TuningResults, task: str) -> Figure:
    """Plot each algorithm's percent improvements from tuning, in a panel for each metric."""
    scored = results.replicates[results.replicates["task"] == task].dropna(subset="improvement_pct")
    if scored.empty:
        return style.placeholder(f"No {task} replicate has a score.")
    algorithms = results.plan.algorithms_of(task)
    metrics = results.settings.metrics.of(task)
    groups = {
        key: rows.to_numpy()
        for key, rows in scored.groupby(["metric", "algorithm"])["improvement_pct"]
    }
    is_few = max(map(len, groups.values())) <= MAX_DRAWN_INDIVIDUALLY
    figure = style.new_figure(max(9, 2 + 2.2 * len(metrics)), 1.4 + 0.27 * len(algorithms))
    panels = figure.subplots(1, len(metrics), sharey=True, squeeze=False)[0]
    for axes, metric in zip(panels, metrics, strict=True):
        for row, algorithm in enumerate(algorithms):
            values = groups.get((metric, algorithm), np.array([]))
            if is_few:
                axes.plot(
                    values, np.full(len(values), row), "o", color=style.BLUE, alpha=0.55, ms=5
                )
            elif len(values):
                low, q1, median, q3, high = np.percentile(values, [5, 25, 50, 75, 95])
                axes.plot([low, high], [row, row], color=style.GREY, linewidth=1)
                axes.plot([q1, q3], [row, row], color=style.SKY, lw=7, solid_capstyle="butt")
                axes.plot(median, row, "|", color="black", markersize=9, markeredgewidth=1.5)
        axes.axvline(0, color=style.GREY, linewidth=0.8, zorder=0)
        axes.set_title(label(metric))
        style.name_rows(axes, algorithms)
        style.tame_outliers(axes)
        axes.grid(axis="y")
    marks = (
        "a point for each replicate" if is_few else "median, quartiles, 5th and 95th percentiles"
    )
    figure.supxlabel(f"Improvement from tuning, % ({marks})")
    return figure


def _plot_hp_scores(table3: pd.DataFrame) -> Figure:
    """Plot each algorithm's hp_score as a bar, in a panel for each task."""
    tasks = list(table3.dropna().groupby("task", sort=False))
    if not tasks:
        return style.placeholder("The hp_score needs two or more algorithms with results.")
    figure = style.new_figure(4.7 * len(tasks), 1.1 + 0.27 * max(len(rows) for _, rows in tasks))
    panels = figure.subplots(1, len(tasks), squeeze=False, gridspec_kw={"wspace": 0.1})[0]
    for axes, (task, rows) in zip(panels, tasks, strict=True):
        axes.barh(range(len(rows)), rows["hp_score"], 0.65)
        axes.axvline(0, color=style.GREY, linewidth=0.8)
        style.name_rows(axes, rows["algorithm"])
        axes.set(title=task.capitalize(), xlabel="hp_score")
        style.tame_outliers(axes)
        style.annotate_rows(axes, [number(score, 2) for score in rows["hp_score"]])
    return figure
