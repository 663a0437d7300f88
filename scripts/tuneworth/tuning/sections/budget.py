"""For how long: the gain against trials and against seconds."""

import math
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tuneworth.core import wording
from tuneworth.core.wording import counted, duration, listed, number, signed
from tuneworth.report import style
from tuneworth.report.declarations import Makes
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

AXES = {"trials": ("trial", "Trials"), "seconds": ("seconds", "Seconds in the plain library")}
PANELS_A_ROW = 4
_NAMED = 3  # algorithms, in the finding
NOTE = (
    "Break-even is the trial from which the mean test gain stays above zero, and 90% the first to "
    "reach that share of the final gain; a dash means that the search ends with no gain. Both are "
    "read off a noisy curve, and have no interval of their own. Seconds are the median over "
    "datasets."
)


@Makes(
    position=30,
    rule="write_advice",
    tables=["budget"],
    csv=["budget_curves"],
    figures=["budget_trials_{task}", "budget_seconds_{task}"],
)
def advise_budget(results: TuningResults) -> Section:
    curves = budget_curves(
        results.replicates, results.incumbents, results.families, results.confidence
    )
    summary, findings = summarise_budget(curves), []
    blocks: list[Block] = [
        "After each trial, the configuration that leads on validation is scored on the test rows, "
        "which the search never sees. The gap between the two curves is gain that did not carry "
        "over. The band is the test gain's interval, where the sample gives one. Each panel has "
        "its own scale."
    ]
    for task in results.tasks:
        metric = results.main_metric(task)
        own = curves[curves["metric"] == metric].dropna(subset="test_gain")
        lacking = f"No {task} search has its trials' scores, so there is no curve against budget."
        for axis in AXES:
            figure = _plot(own, axis) if len(own) else style.placeholder(lacking)
            name, caption = (
                f"budget_{axis}_{task}",
                f"Gain against {axis} on {_subject(results, task)}.",
            )
            blocks.append(
                Picture(name, figure, caption, folded=axis == "seconds", shown=not own.empty)
            )
        if len(own):
            findings.append(_finding(results, task, summary[summary["metric"] == metric]))
        else:
            blocks.append(lacking)
    blocks.append(
        Table("budget", summary, [_layout(summary)], folded=True, shown=not summary.empty)
    )
    blocks.append(Table("budget_curves", curves, []))
    return Section("For how long?", findings, blocks)


def _subject(results: TuningResults, task: str) -> str:
    rows = results.replicates[results.replicates["task"] == task].dropna(subset="gain")
    traced = replicates_with_incumbents(rows, results.incumbents)
    if len(traced) == len(rows):
        return results.subject(task)
    splits = counted(len(traced.drop_duplicates(SPLIT_KEYS)), f"{task} split")
    return f"the {splits} whose trials are stored"


def _finding(results: TuningResults, task: str, rows: pd.DataFrame) -> str:
    gaining = rows[rows["test_gain"] > results.min_gain]
    trials = counted(results.settings.trials, "trial")
    sentence = f"no estimated gain exceeds {results.min_gain:g} after {trials}"
    if len(gaining):
        costs = (
            f"{math.ceil(row.trials_to_90)} of {trials} ({duration(row.seconds_to_90)}) for "
            f"{row.algorithm}"
            for row in gaining.nlargest(_NAMED, "test_gain").itertuples()
        )
        sentence = f"90% of the gain takes {listed(costs)}"
        sentence += ", which gain the most" * (len(gaining) > _NAMED)
    validation, test = rows[["validation_gain", "test_gain"]].mean()
    return (
        f"On {_subject(results, task)}, {sentence}. Over all algorithms, the mean gain is "
        f"{signed(validation)} on validation and {signed(test)} on the test rows."
    )


def _layout(summary: pd.DataFrame) -> Layout:
    rows = [
        [
            *(row.algorithm, label(row.metric)),
            *map(signed, (row.test_gain, row.validation_gain, row.not_carried_over)),
            *(number(row.break_even_trials, 0), wording.seconds(row.break_even_seconds)),
            *(number(row.trials_to_90, 0), wording.seconds(row.seconds_to_90)),
            *(number(row.trials, 0), wording.seconds(row.seconds)),
        ]
        for row in summary.itertuples()
    ]
    costs = [f"{point}: {axis}" for point in ("Break-even", "90%", "In all") for axis in AXES]
    header = ["Algorithm", "Metric", "Test gain", "Validation gain", "Not carried over", *costs]
    return Layout("Budget", header, rows, [NOTE])


def _plot(curves: pd.DataFrame, axis: str) -> Figure:
    column, axis_label = AXES[axis]
    algorithms = list(curves.groupby("algorithm", sort=False))
    across = min(PANELS_A_ROW, len(algorithms))
    down = math.ceil(len(algorithms) / across)
    figure = style.new_figure(max(5.5, 2.3 * across), max(2.8, 0.8 + 1.35 * down))
    for index, (algorithm, curve) in enumerate(algorithms, start=1):
        axes = figure.add_subplot(down, across, index)
        steps: dict[str, Any] = {
            "drawstyle": "steps-post",
            "marker": "o" if len(curve) == 1 else "",
        }
        axes.plot(curve[column], curve["test_gain"], label="test", **steps)
        axes.plot(curve[column], curve["validation_gain"], "--", label="validation", **steps)
        axes.axhline(0, color=style.GREY, linewidth=0.7, zorder=0)
        axes.fill_between(curve[column], curve["low"], curve["high"], step="post", alpha=0.18, lw=0)
        low, high = axes.get_ylim()
        axes.set_ylim(min(low, -0.005), max(high, 0.005))  # so that noise looks like noise
        axes.set_title(style.shorten(algorithm, 28), fontsize=9)
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=axis == "trials"))
        axes.yaxis.set_major_locator(MaxNLocator(3))
        axes.tick_params(labelsize=8)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    figure.supxlabel(axis_label)
    figure.supylabel(f"Mean {gain_unit(curves['metric'].iloc[0])}")
    return figure
