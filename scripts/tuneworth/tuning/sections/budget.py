"""This section of the report shows how the gain from tuning grows with trials and time."""

import math
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tuneworth.core import wording
from tuneworth.core.wording import counted, duration, listed, number, signed
from tuneworth.report import style
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Picture, Section, Table
from tuneworth.report.terms import gain_unit, label
from tuneworth.tuning.analysis.budget import (
    SPLIT_KEYS,
    budget_curves,
    replicates_with_incumbents,
    summarise_budget,
)
from tuneworth.tuning.analysis.results import TuningResults

# A budget is measured in either of these units. Each is given with its column and its axis label.
BUDGET_AXES = {
    "trials": ("trial", "Trials"),
    "seconds": ("seconds", "Seconds in the plain library"),
}
PANELS_PER_ROW = 4
_MAX_NAMED_ALGORITHMS = 3  # The finding names at most this many algorithms.
NOTE = (
    "“Break-even” is the trial from which the mean test gain stays above zero, and “90%” is the "
    "first trial that reaches 90% of the final gain. A dash means that the search ends with no "
    "gain. Both are read off a noisy curve, and have no interval of their own. Seconds are the "
    "median over datasets."
)


@report_section(
    position=30,
    rule="write_advice",
    tables=["budget"],
    csv=["budget_curves"],
    figures=["budget_trials_{task}", "budget_seconds_{task}"],
)
def advise_budget(results: TuningResults) -> Section:
    """Return the section “For how long?”, with each algorithm's curve of gain against budget."""
    replicates = results.for_headlines(results.replicates)
    curves = budget_curves(replicates, results.incumbents, results.families, results.confidence)
    summary = summarise_budget(curves)
    findings = []
    blocks: list[Block] = [
        "After each trial, the best configuration so far is scored on the test rows, which the "
        "search never sees. The distance between the two curves is the optimistic bias of the "
        "validation score. The band is the test gain's interval, where the sample gives one. Each "
        "panel has its own scale. Over several datasets, the curves are plain means."
    ]
    for task in results.tasks:
        metric = results.main_metric(task)
        task_curves = curves[curves["metric"] == metric].dropna(subset="test_gain")
        has_curves = not task_curves.empty
        no_curves = f"No {task} search has its trials' scores, so there is no curve against budget."
        for axis in BUDGET_AXES:
            figure = _plot_curves(task_curves, axis) if has_curves else style.placeholder(no_curves)
            name = f"budget_{axis}_{task}"
            caption = f"Gain against {axis} on {_subject(results, task)}."
            blocks.append(
                Picture(name, figure, caption, folded=axis == "seconds", shown=has_curves)
            )
        if has_curves:
            findings.append(_finding(results, task, summary[summary["metric"] == metric]))
        else:
            blocks.append(no_curves)
    blocks.append(
        Table("budget", summary, [_summary_layout(summary)], folded=True, shown=not summary.empty)
    )
    blocks.append(Table("budget_curves", curves, []))
    return Section("For how long?", findings, blocks)


def _subject(results: TuningResults, task: str) -> str:
    """Return a phrase for the datasets, or the splits, on which the task's curves are based."""
    rows = results.for_headlines(results.replicates).dropna(subset="gain")
    rows = rows[rows["task"] == task]
    traced = replicates_with_incumbents(rows, results.incumbents)
    if len(traced) == len(rows):
        return results.headline_phrase(task)
    splits = counted(len(traced.drop_duplicates(SPLIT_KEYS)), f"{task} split")
    return f"the {splits} whose trials are stored"


def _finding(results: TuningResults, task: str, rows: pd.DataFrame) -> str:
    """Return sentences on how many trials reach 90% of the gain, and on the mean final gain."""
    gaining = rows[rows["test_gain"] > results.min_gain]
    trials = counted(results.settings.trials, "trial")
    sentence = f"no estimated gain exceeds {results.min_gain:g} after {trials}"
    if len(gaining):
        costs = (
            f"{math.ceil(row.trials_to_90)} of {trials} ({duration(row.seconds_to_90)}) for "
            f"{row.algorithm}"
            for row in gaining.nlargest(_MAX_NAMED_ALGORITHMS, "test_gain").itertuples()
        )
        sentence = f"90% of the gain takes {listed(costs)}"
        if len(gaining) > _MAX_NAMED_ALGORITHMS:
            sentence += ", which gain the most"
    validation, test = rows[["validation_gain", "test_gain"]].mean()
    return (
        f"On {_subject(results, task)}, {sentence}. Over all algorithms, the mean gain is "
        f"{signed(validation)} on validation and {signed(test)} on the test rows."
    )


def _summary_layout(summary: pd.DataFrame) -> Layout:
    """Lay out the table of final gains, and of the budgets that reach them."""
    rows = [
        [
            row.algorithm,
            label(row.metric),
            *map(signed, (row.test_gain, row.validation_gain, row.not_carried_over)),
            number(row.break_even_trials, 0),
            wording.seconds(row.break_even_seconds),
            number(row.trials_to_90, 0),
            wording.seconds(row.seconds_to_90),
            number(row.trials, 0),
            wording.seconds(row.seconds),
        ]
        for row in summary.itertuples()
    ]
    costs = [
        f"{point}: {axis}" for point in ("Break-even", "90%", "In all") for axis in BUDGET_AXES
    ]
    header = ["Algorithm", "Metric", "Test gain", "Validation gain", "Optimistic bias", *costs]
    return Layout("Budget", header, rows, [NOTE])


def _plot_curves(curves: pd.DataFrame, axis: str) -> Figure:
    """Plot each algorithm's test and validation gains against `trials` or `seconds`."""
    column, axis_label = BUDGET_AXES[axis]
    algorithms = list(curves.groupby("algorithm", sort=False))
    n_columns = min(PANELS_PER_ROW, len(algorithms))
    n_rows = math.ceil(len(algorithms) / n_columns)
    figure = style.new_figure(max(5.5, 2.3 * n_columns), max(2.8, 0.8 + 1.35 * n_rows))
    for index, (algorithm, curve) in enumerate(algorithms, start=1):
        axes = figure.add_subplot(n_rows, n_columns, index)
        line_style: dict[str, Any] = {
            "drawstyle": "steps-post",
            "marker": "o" if len(curve) == 1 else "",
        }
        axes.plot(curve[column], curve["test_gain"], label="test", **line_style)
        axes.plot(curve[column], curve["validation_gain"], "--", label="validation", **line_style)
        axes.axhline(0, color=style.GREY, linewidth=0.7, zorder=0)
        axes.fill_between(curve[column], curve["low"], curve["high"], step="post", alpha=0.18, lw=0)
        low, high = axes.get_ylim()
        # The axis has a minimum range, so that a negligible gain is not magnified into a trend.
        axes.set_ylim(min(low, -0.005), max(high, 0.005))
        axes.set_title(style.shorten(algorithm, 28), fontsize=9)
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=axis == "trials"))
        axes.yaxis.set_major_locator(MaxNLocator(3))
        axes.tick_params(labelsize=8)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    figure.supxlabel(axis_label)
    figure.supylabel(f"Mean {gain_unit(curves['metric'].iloc[0])}")
    return figure
