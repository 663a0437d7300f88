"""This section of the report answers “Is tuning worth it?” in tables, a figure and sentences."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from tuneworth.core import wording
from tuneworth.core.wording import listed, signed, upper_first
from tuneworth.evidence.gain_wording import GAIN_MEANS, setup_phrase
from tuneworth.report import style
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import LIMITS, Block, Picture, Section, Table
from tuneworth.report.terms import UNDECIDED_MEANS, gain_unit, label
from tuneworth.stats.intervals import MIN_FAMILIES
from tuneworth.stats.verdict import Verdict
from tuneworth.stats.verdict_wording import (
    NamedVerdict,
    as_percent,
    grouped_clauses,
    why_undecided,
)
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.analysis.verdicts import COLUMNS as VERDICT_COLUMNS
from tuneworth.tuning.analysis.verdicts import NO_RESULT
from tuneworth.tuning.sections.actions import FEW_REPLICATES, count_verdicts, recommended_action

TITLE = "Is tuning worth it?"
_ACTION_POSITION = VERDICT_COLUMNS.index("beats_constant")
COLUMNS = [*VERDICT_COLUMNS[:_ACTION_POSITION], "action", *VERDICT_COLUMNS[_ACTION_POSITION:]]
VERDICT_MARKERS = {
    Verdict.TUNE: (style.BLUE, "o"),
    Verdict.KEEP: (style.RED, "s"),
    Verdict.UNDECIDED: (style.GREY, "D"),
}
# With more rows than this, the table by dataset shows only the main metric, and no advice.
MAX_DETAILED_ROWS = 400


@report_section(
    position=10,
    rule="write_advice",
    tables=["verdict", "verdict_by_dataset"],
    figures=["verdict_{task}"],
)
def advise_verdicts(results: TuningResults) -> Section:
    """Return the section with the verdicts, over all datasets and on each one."""
    by_dataset = results.dataset_verdicts.copy()
    overall = results.verdicts.copy()
    for table in (by_dataset, overall):
        table["action"] = [
            recommended_action(row, results.min_gain, by_dataset) for row in table.itertuples()
        ]
    findings: list[str] = []
    blocks: list[Block] = [_explanation(results)]
    for task in results.tasks:
        main = overall[overall["metric"] == results.main_metric(task)]
        rows = main.dropna(subset="gain").sort_values("gain", ascending=False, kind="stable")
        findings.append(
            " ".join([_finding(results, task, rows, by_dataset), *_unusable_algorithms(main)])
        )
        figure = _forest_plot(results, task, rows) if len(rows) else style.placeholder(findings[-1])
        caption = (
            f"What tuning gains over each algorithm's own defaults on "
            f"{results.headline_phrase(task)}, with {setup_phrase(results.setup)}, and the chance "
            f"that the true gain is {results.min_gain:g} or more."
        )
        blocks.append(Picture(f"verdict_{task}", figure, caption, shown=not rows.empty, opens=True))
    overall_layouts = [_overall_layout(results, overall, task) for task in results.tasks]
    overall_layouts += [
        _spread_layout(results, overall, task)
        for task in results.tasks
        if len(results.plan.datasets_of(task)) > 1
    ]
    dataset_layouts = [_by_dataset_layout(results, by_dataset)]
    has_several_datasets = len(by_dataset) > len(overall)
    blocks += [
        Table("verdict", overall[COLUMNS], overall_layouts),
        Table(
            "verdict_by_dataset",
            by_dataset[COLUMNS],
            dataset_layouts,
            folded=True,
            shown=has_several_datasets,
        ),
    ]
    return Section(TITLE, findings, blocks)


@report_section(position=91, rule="write_advice")
def list_limits(results: TuningResults) -> Section:
    """Return the tuning study's part of the section on the limits of the results."""
    return Section(LIMITS, [_scope_sentence(results)], [UNDECIDED_MEANS])


def _explanation(results: TuningResults) -> str:
    return (
        "The gain is the tuned model's test score minus the default model's, on the same split. "
        "An R² below 0 counts as 0, since a constant prediction does about that well. So a gain "
        "can be smaller than the difference between the two scores that a table shows. The "
        f"verdict is “tune” when the gain is {results.min_gain:g} or more, which is the minimum "
        "useful gain (analysis.min_gain), and “keep defaults” when it is less. The chance is the "
        f"probability that the true gain reaches that minimum. {GAIN_MEANS}"
    )


def _scope_sentence(results: TuningResults) -> str:
    """Return a sentence on the budget, spaces and minimum useful gain that the verdicts assume."""
    text = (
        f"The verdicts hold for {setup_phrase(results.setup)}, which Table 1 lists, and with "
        f"{results.min_gain:g} as the minimum useful gain."
    )
    lacks_datasets = any(
        len(results.plan.datasets_of(task)) < MIN_FAMILIES for task in results.tasks
    )
    if lacks_datasets and results.settings.replicates < FEW_REPLICATES:
        text += " With so few replicates the verdicts are rough: raise tuning.replicates."
    return text


def _finding(
    results: TuningResults, task: str, rows: pd.DataFrame, by_dataset: pd.DataFrame
) -> str:
    """Return the sentences that sum up a task's verdicts, from its rows that have a gain."""
    metric = results.main_metric(task)
    opening = f"On {results.headline_phrase(task)} ({gain_unit(metric)})"
    if rows.empty:
        return f"{opening}, no replicate has a score, so there is no verdict."
    if rows["low"].isna().all():
        metric_rows = by_dataset[by_dataset["metric"] == metric]
        return f"{opening}, {_finding_without_intervals(rows, metric_rows)}"
    return " ".join([f"{opening}:", *_verdict_sentences(rows[rows["beats_constant"].astype(bool)])])


def _verdict_sentences(rows: pd.DataFrame) -> list[str]:
    """Return a sentence for each degree of certainty, from “pays” down to “does not pay”."""
    rows = rows.sort_values("chance", ascending=False, kind="stable")
    verdicts = (
        NamedVerdict(_name_with_gain(row), row.verdict, row.chance) for row in rows.itertuples()
    )
    sentences = [upper_first(clause) for clause in grouped_clauses(verdicts)]
    undecided = rows[rows["verdict"] == Verdict.UNDECIDED]
    if len(undecided):
        sentences[-1] += f": {why_undecided(undecided['rests_on_one_family'].all())}"
    return [f"{sentence}." for sentence in sentences]


def _unusable_algorithms(verdicts: pd.DataFrame) -> Iterator[str]:
    """Yield sentences on algorithms that have no score, or are not shown to beat a constant."""
    has_no_score = verdicts["verdict"] == NO_RESULT
    if has_no_score.any() and not has_no_score.all():
        yield (
            f"No replicate has a score for {listed(verdicts.loc[has_no_score, 'algorithm'])}: "
            "see the failures."
        )
    is_useless = verdicts["beats_constant"].eq(False)
    if is_useless.any():
        names = listed(verdicts.loc[is_useless, "algorithm"])
        yield f"Tuned or not, these are not shown to beat a constant prediction: {names}."


def _finding_without_intervals(rows: pd.DataFrame, by_dataset: pd.DataFrame) -> str:
    """Return the rest of the finding when no gain has an interval: why not, and what is known."""
    highest = f"The highest estimate is for {_name_with_gain(next(rows.itertuples()))}."
    if (rows["unit"] == "replicates").all():
        if rows["n"].max() > 1:
            return f"every split gave the same gain, so a verdict takes more replicates. {highest}"
        return f"one replicate gives no verdict: it takes two or more. {highest}"
    paying = by_dataset[by_dataset["verdict"] == Verdict.TUNE].nlargest(len(by_dataset), "gain")
    cases = listed((f"{_name_with_gain(row)} on {row.dataset}" for row in paying.itertuples()), 4)
    ending = f"Tune {cases}." if cases else highest
    return (
        f"a general verdict needs {MIN_FAMILIES} unrelated datasets, and the results "
        f"have {rows['n'].max()}. "
        f"Verdicts for each dataset and algorithm: {count_verdicts(by_dataset)}. {ending}"
    )


def _name_with_gain(row: Any) -> str:
    return f"{row.algorithm} ({signed(row.gain)})"


def _chance(row: Any) -> str:
    return wording.MISSING if math.isnan(row.chance) else as_percent(row.chance)


def _cells(row: Any) -> list[str]:
    """Return one verdict's formatted cells, in the order of `_header`."""
    return [
        row.algorithm,
        label(row.metric),
        row.verdict,
        signed(row.gain),
        wording.interval(row.low, row.high),
        _chance(row),
        f"{row.wins} / {row.ties} / {row.losses}",
        wording.percent(row.harm_rate),
        wording.seconds(row.seconds),
    ]


def _header(results: TuningResults) -> list[str]:
    interval = f"{100 * results.confidence:g}% interval"
    counts = "Wins / ties / losses"
    return [
        "Algorithm",
        "Metric",
        "Verdict",
        "Gain",
        interval,
        "Chance it pays",
        counts,
        "Harm",
        "Seconds",
    ]


def _overall_layout(results: TuningResults, overall: pd.DataFrame, task: str) -> Layout:
    """Lay out a task's verdicts over all datasets, with a row per metric and algorithm."""
    has_one_dataset = len(results.plan.datasets_of(task)) == 1
    rows = [
        [
            *_cells(row),
            wording.p_value(row.p_holm),
            row.action,
        ]
        for metric in results.settings.metrics.of(task)
        for row in overall[overall["metric"] == metric].itertuples()
    ]
    notes = [
        "Intervals and p-values allow for the rows that the splits share; wins, ties and losses "
        "count replicates."
        if has_one_dataset
        else "Each family of related datasets counts once, in the gain, its t interval, the wins, "
        "ties and losses, and Wilcoxon's test.",
        "Harm is how often the tuned model scored below the default. Seconds are those of one "
        "search in the plain library. p tests for any gain or loss, with Holm's correction across "
        "algorithms; intervals are not corrected. R² is floored at 0. For errors, the gain is "
        "their relative reduction, floored at −1.",
    ]
    header = [*_header(results), "p", "What to do"]
    title = f"Verdicts on {results.headline_phrase(task)}, with {setup_phrase(results.setup)}"
    return Layout(title, header, rows, notes, task)


def _spread_layout(results: TuningResults, overall: pd.DataFrame, task: str) -> Layout:
    """Lay out how each gain of a task is spread over the datasets."""
    rows = [
        [
            *_cells(row)[:2],
            *map(signed, (row.gain, row.mean, row.median, row.gain_without_it)),
            wording.percent(row.share_paid),
        ]
        for metric in results.settings.metrics.of(task)
        for row in overall[overall["metric"] == metric].itertuples()
    ]
    gains = ["Gain", "Plain mean", "Median", "Without one family"]
    note = (
        "“Without one family” leaves out the one that most favours the verdict. “Paid on” is the "
        "share of datasets that gained the minimum useful gain."
    )
    title = f"The typical gain on {results.headline_phrase(task)}"
    return Layout(
        title, ["Algorithm", "Metric", *gains, "Paid on"], rows, [note], f"{task}-typical"
    )


def _by_dataset_layout(results: TuningResults, verdicts: pd.DataFrame) -> Layout:
    """Lay out the verdicts on each dataset, in a shorter form if there are many."""
    notes = ["Intervals allow for the overlap between splits. One replicate gives no verdict."]
    if len(verdicts) > MAX_DETAILED_ROWS:
        verdicts = verdicts[verdicts["metric"].isin(list(map(results.main_metric, results.tasks)))]
        rows = [[row.dataset, *_cells(row)] for row in verdicts.itertuples()]
        header = ["Dataset", *_header(results)]
        notes.append("verdict_by_dataset.csv has every metric, and what to do in each case.")
    else:
        rows = [[row.dataset, *_cells(row), row.action] for row in verdicts.itertuples()]
        header = ["Dataset", *_header(results), "What to do"]
    return Layout("Verdicts on each dataset", header, sorted(rows, key=lambda row: row[0]), notes)


def _forest_plot(results: TuningResults, task: str, rows: pd.DataFrame) -> Figure:
    """Plot each algorithm's gain and its interval, beside a line at the minimum useful gain."""
    figure = style.new_figure(8.5, 1.3 + 0.26 * len(rows))
    axes = figure.subplots()
    for position, row in enumerate(rows.itertuples()):
        colour, marker = VERDICT_MARKERS[row.verdict]
        axes.plot([row.low, row.high], [position] * 2, color=colour, linewidth=1.6)
        axes.plot(row.gain, position, marker, color=colour, markersize=5)
    axes.axvline(0, color="black", linewidth=0.6, zorder=0)
    threshold = f"minimum useful gain, {results.min_gain:g}"
    axes.axvline(results.min_gain, color=style.ORANGE, linestyle="--", label=threshold, zorder=0)
    unit = gain_unit(results.main_metric(task))
    interval_note = (
        "no intervals" if rows["low"].isna().all() else f"{100 * results.confidence:g}% intervals"
    )
    # The axis is limited, since a few very wide intervals would squeeze all estimates into one
    # spot.
    limit = max(0.15, 3 * rows["gain"].abs().max(), 3 * results.min_gain)
    left, right = axes.get_xlim()
    if max(-left, right) > limit:
        axes.set_xlim(max(left, -limit), min(right, limit))
        interval_note += ", cut at the edges"
    axes.set_xlabel(f"{upper_first(unit)} ({interval_note})")
    axes.locator_params(axis="x", nbins=5)
    style.name_rows(axes, rows["algorithm"])
    style.annotate_rows(axes, map(_annotation, rows.itertuples()))
    scope = f"On {results.headline_phrase(task)}, with {setup_phrase(results.setup)}"
    figure.legend(loc="outside upper center", title=style.shorten(scope, 120))
    return figure


def _annotation(row: Any) -> str:
    chance = "" if math.isnan(row.chance) else f" ({as_percent(row.chance)} that it pays)"
    return f"{signed(row.gain)}  {row.verdict}{chance}"
