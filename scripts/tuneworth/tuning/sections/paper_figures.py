"""The figures of the first paper's study: datasets, improvements and hp_scores."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tuneworth.core.wording import number
from tuneworth.data.summary import as_prepared
from tuneworth.report import style
from tuneworth.report.declarations import Makes
from tuneworth.report.section import Block, Picture, Section
from tuneworth.report.terms import label
from tuneworth.tuning.analysis.improvement import hp_scores
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.sections.paper_tables import PAPER_TITLE

FEW = 12  # datasets that are drawn by name, and replicates that are drawn as points


@Makes(position=71, rule="plot_tuning", figures=["improvement_{task}", "hp_scores"])
def plot_improvements(results: TuningResults) -> Section:
    blocks: list[Block] = [
        Picture(
            f"improvement_{task}",
            _improvements(results, task),
            f"Percent improvement: {task}.",
            folded=True,
        )
        for task in results.tasks
    ]
    figure = _hp_scores(hp_scores(results.table2))
    caption = "The hp_score of each algorithm, relative to the others shown."
    return Section(PAPER_TITLE, [], [*blocks, Picture("hp_scores", figure, caption)])


@Makes(position=74, rule="plot_tuning", figures=["datasets"])
def plot_datasets(results: TuningResults) -> Section:
    picture = Picture("datasets", _datasets(results), "The size of the datasets.", folded=True)
    return Section(PAPER_TITLE, [], [picture])


def _datasets(results: TuningResults) -> Figure:
    names = list(results.plan.datasets)
    facts = pd.DataFrame([dict(as_prepared(one)) for one in results.plan.datasets.values()], names)
    facts["classes"] = facts["classes"].where(facts["task"] == "classification")
    measures = ["rows", "features", "classes"][: 2 + ("classification" in results.tasks)]
    few = len(names) <= FEW
    figure = style.new_figure(8, 1 + 0.28 * len(names) if few else 3)
    for axes, measure in zip(figure.subplots(1, len(measures), sharey=few), measures, strict=True):
        (_sizes_by_name if few else _size_histogram)(axes, facts, measure)
        axes.set_xlabel(measure.capitalize())
    if not few:
        figure.axes[0].set_ylabel("Datasets")
        figure.legend(
            *figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2
        )
    return figure


def _sizes_by_name(axes: Axes, facts: pd.DataFrame, measure: str) -> None:
    sizes = facts[measure].astype(float)
    bars = axes.barh(range(len(facts)), sizes.fillna(0), 0.6)
    axes.bar_label(bars, [number(size, 0) for size in sizes], padding=3)
    style.name_rows(axes, facts.index)
    axes.margins(x=0.3)
    axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))


def _size_histogram(axes: Axes, facts: pd.DataFrame, measure: str) -> None:
    known = facts[facts[measure] > 0]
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
        style.plain_log_ticks(axes.xaxis)


def _improvements(results: TuningResults, task: str) -> Figure:
    scored = results.replicates[results.replicates["task"] == task].dropna(subset="improvement_pct")
    if scored.empty:
        return style.placeholder(f"No {task} replicate has a score.")
    algorithms, metrics = results.plan.algorithms_of(task), results.settings.metrics.of(task)
    groups = {
        key: rows.to_numpy()
        for key, rows in scored.groupby(["metric", "algorithm"])["improvement_pct"]
    }
    few = max(map(len, groups.values())) <= FEW
    figure = style.new_figure(max(9, 2 + 2.2 * len(metrics)), 1.4 + 0.27 * len(algorithms))
    panels = figure.subplots(1, len(metrics), sharey=True, squeeze=False)[0]
    for axes, metric in zip(panels, metrics, strict=True):
        for row, algorithm in enumerate(algorithms):
            values = groups.get((metric, algorithm), np.array([]))
            if few:
                axes.plot(
                    values, np.full(len(values), row), "o", color=style.BLUE, alpha=0.55, ms=5
                )
            elif len(values):
                ends = np.percentile(values, [5, 95, 25, 75, 50])
                axes.plot(ends[:2], [row, row], color=style.GREY, linewidth=1)
                axes.plot(ends[2:4], [row, row], color=style.SKY, lw=7, solid_capstyle="butt")
                axes.plot(ends[4], row, "|", color="black", markersize=9, markeredgewidth=1.5)
        axes.axvline(0, color=style.GREY, linewidth=0.8, zorder=0)
        axes.set_title(label(metric))
        style.name_rows(axes, algorithms)
        style.tame_outliers(axes)
        axes.grid(axis="y")
    marks = "a point for each replicate" if few else "median, quartiles, 5th and 95th percentiles"
    figure.supxlabel(f"Improvement from tuning, % ({marks})")
    return figure


def _hp_scores(table3: pd.DataFrame) -> Figure:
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
