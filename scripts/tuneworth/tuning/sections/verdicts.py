"""Is tuning worth it? The verdict tables, their figure and their sentences."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from tuneworth.core import wording
from tuneworth.core.wording import counted, listed, signed
from tuneworth.report import style
from tuneworth.report.declarations import Makes
from tuneworth.report.layout import Layout
from tuneworth.report.section import LIMITS, Block, Picture, Section, Table
from tuneworth.report.terms import UNDECIDED_MEANS, gain_unit, label
from tuneworth.stats.intervals import MIN_FAMILIES
from tuneworth.stats.verdict import Verdict, as_percent, whether_it_pays
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.analysis.verdicts import NO_RESULT
from tuneworth.tuning.sections.actions import FEW_REPLICATES, count_verdicts, recommended_action

TITLE = "Is tuning worth it?"
COLUMNS = [
    *("task", "algorithm", "metric", "gain", "low", "high", "verdict", "dataset", "unit", "n"),
    *("missing", "median", "wins", "ties", "losses", "harm_rate", "p_value", "p_holm", "fits"),
    *("seconds", "replicates_to_settle", "action", "beats_constant", "chance"),
]
MARKS = {
    Verdict.TUNE: (style.BLUE, "o"),
    Verdict.KEEP: (style.RED, "s"),
    Verdict.UNDECIDED: (style.GREY, "D"),
}
MOST_ROWS = 400  # beyond this, the per-dataset layout shows the main metric alone


@Makes(
    position=10,
    rule="write_advice",
    tables=["verdict", "verdict_by_dataset"],
    figures=["verdict_{task}"],
)
def advise_verdicts(results: TuningResults) -> Section:
    by_dataset, overall = results.dataset_verdicts.copy(), results.verdicts.copy()
    for table in (by_dataset, overall):
        table["action"] = [
            recommended_action(row, results.min_gain, by_dataset) for row in table.itertuples()
        ]
    findings: list[str] = []
    blocks: list[Block] = [_explanation(results)]
    for task in results.tasks:
        main = overall[overall["metric"] == results.main_metric(task)]
        rows = main.dropna(subset="gain").sort_values("gain", ascending=False, kind="stable")
        findings.append(" ".join([_finding(results, task, rows, by_dataset), *_unusable(main)]))
        figure = _forest(results, task, rows) if len(rows) else style.placeholder(findings[-1])
        caption = (
            f"What tuning gains on {results.subject(task)}, and the chance that the true gain is "
            "worth having."
        )
        look = {"shown": not rows.empty, "opens": True}
        blocks.append(Picture(f"verdict_{task}", figure, caption, **look))
    layouts, several = [_by_dataset(results, by_dataset)], len(by_dataset) > len(overall)
    blocks += [
        Table(
            "verdict", overall[COLUMNS], [_layout(results, overall, task) for task in results.tasks]
        ),
        Table("verdict_by_dataset", by_dataset[COLUMNS], layouts, folded=True, shown=several),
    ]
    return Section(TITLE, findings, blocks)


@Makes(position=91, rule="write_advice")
def list_limits(results: TuningResults) -> Section:
    return Section(LIMITS, [_scope(results)], [UNDECIDED_MEANS])


def _explanation(results: TuningResults) -> str:
    return (
        "The gain is the tuned model's test score minus the default model's, on the same split. "
        "An R² below 0 counts as 0, since a constant guess does about that well. So a gain can be "
        "smaller than the difference between the two scores that a table shows. "
        f"The verdict is “tune” when the gain is {results.min_gain:g} or more, the smallest worth "
        "having (analysis.min_gain), and “keep defaults” when it is less. The chance is the "
        "probability that the true gain is worth having. A family is a group of related datasets, "
        "such as those from one generator, and counts once in a mean over datasets."
    )


def _scope(results: TuningResults) -> str:
    papers = all(map(results.has_paper_space, results.plan.algorithms))
    rough = results.settings.replicates < FEW_REPLICATES and any(
        len(results.plan.datasets_of(task)) < MIN_FAMILIES for task in results.tasks
    )
    source = "Sipper (2022)" if papers else "the config"
    caution = " So few replicates leave the verdicts rough: raise tuning.replicates." * rough
    return (
        f"The verdicts hold for {counted(results.settings.trials, 'trial')} of {results.search} "
        f"search, within the ranges of values that {source} gives each parameter (the search "
        f"spaces, in Table 1), and with {results.min_gain:g} as the smallest gain worth having."
        f"{caution}"
    )


def _finding(
    results: TuningResults, task: str, rows: pd.DataFrame, by_dataset: pd.DataFrame
) -> str:
    metric = results.main_metric(task)
    opening = f"On {results.subject(task)} ({gain_unit(metric)})"
    if rows.empty:
        return f"{opening}, no replicate has a score, so there is no verdict."
    if rows["low"].isna().all():
        return f"{opening}, {_without_intervals(rows, by_dataset[by_dataset['metric'] == metric])}"
    return " ".join([f"{opening}:", *_by_chance(rows[rows["beats_constant"].astype(bool)])])


def _by_chance(rows: pd.DataFrame) -> Iterator[str]:
    """A sentence for each wording, from “pays” down to “does not pay”."""
    rows = rows.sort_values("chance", ascending=False, kind="stable")
    is_open = rows["verdict"] == Verdict.UNDECIDED
    wordings = [whether_it_pays("Tuning", chance) for chance in rows.loc[~is_open, "chance"]]
    for pays, alike in rows[~is_open].groupby(pd.Index(wordings), sort=False):
        yield f"{pays} for {listed(map(_with_gain, alike.itertuples()))}."
    if is_open.any():
        names = listed(map(_with_gain, rows[is_open].itertuples()), 4)
        yield f"The sample is too small for a verdict on {names}."


def _unusable(verdicts: pd.DataFrame) -> Iterator[str]:
    """The algorithms that are no close call."""
    lacking = verdicts["verdict"] == NO_RESULT
    if lacking.any() and not lacking.all():
        yield (
            f"No replicate has a score for {listed(verdicts.loc[lacking, 'algorithm'])}: see the "
            "failures."
        )
    if (useless := verdicts["beats_constant"].eq(False)).any():
        names = listed(verdicts.loc[useless, "algorithm"])
        yield f"Tuned or not, these are not shown to beat a constant: {names}."


def _without_intervals(rows: pd.DataFrame, by_dataset: pd.DataFrame) -> str:
    highest = f"The highest estimate is for {_with_gain(next(rows.itertuples()))}."
    if (rows["unit"] == "replicates").all():
        if rows["n"].max() > 1:
            return f"every split gave the same gain, so a verdict takes more replicates. {highest}"
        return f"one replicate gives no verdict: it takes two or more. {highest}"
    paying = by_dataset[by_dataset["verdict"] == Verdict.TUNE].nlargest(len(by_dataset), "gain")
    cases = listed((f"{_with_gain(row)} on {row.dataset}" for row in paying.itertuples()), 4)
    ending = f"Tune {cases}." if cases else highest
    return (
        f"a general verdict needs {MIN_FAMILIES} unrelated datasets, and the results "
        f"have {rows['n'].max()}. "
        f"Verdicts for each dataset and algorithm: {count_verdicts(by_dataset)}. {ending}"
    )


def _with_gain(row: Any) -> str:
    return f"{row.algorithm} ({signed(row.gain)})"


def _chance(row: Any) -> str:
    return wording.MISSING if math.isnan(row.chance) else as_percent(row.chance)


def _cells(row: Any) -> list[str]:
    return [
        *(row.algorithm, label(row.metric), row.verdict, signed(row.gain)),
        *(wording.interval(row.low, row.high), _chance(row)),
        f"{row.wins} / {row.ties} / {row.losses}",
        *(wording.percent(row.harm_rate), wording.seconds(row.seconds)),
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


def _layout(results: TuningResults, overall: pd.DataFrame, task: str) -> Layout:
    rows = [
        [*_cells(row), wording.p_value(row.p_holm), row.action]
        for metric in results.settings.metrics.of(task)
        for row in overall[overall["metric"] == metric].itertuples()
    ]
    single = len(results.plan.datasets_of(task)) == 1
    notes = [
        "Intervals and p-values allow for the rows that the splits share; wins, ties and losses "
        "count replicates."
        if single
        else "Each family of related datasets counts once, in the gain, its t interval, the wins, "
        "ties and losses, and Wilcoxon's test.",
        "Harm is how often the tuned model scored below the default. Seconds are those of one "
        "search in the plain library. p tests for any gain or loss, with Holm's correction across "
        "algorithms; intervals are not corrected. R² is floored at 0. For errors, the gain is the "
        "share by which they fall, floored at −1.",
    ]
    header = [*_header(results), "p", "What to do"]
    return Layout(f"Verdicts on {results.subject(task)}", header, rows, notes, task)


def _by_dataset(results: TuningResults, verdicts: pd.DataFrame) -> Layout:
    notes = ["Intervals allow for the overlap between splits. One replicate gives no verdict."]
    if len(verdicts) > MOST_ROWS:
        verdicts = verdicts[verdicts["metric"].isin(list(map(results.main_metric, results.tasks)))]
        rows = [[row.dataset, *_cells(row)] for row in verdicts.itertuples()]
        header = ["Dataset", *_header(results)]
        notes.append("verdict_by_dataset.csv has every metric, and what to do in each case.")
    else:
        rows = [[row.dataset, *_cells(row), row.action] for row in verdicts.itertuples()]
        header = ["Dataset", *_header(results), "What to do"]
    return Layout("Verdicts on each dataset", header, sorted(rows, key=lambda row: row[0]), notes)


def _forest(results: TuningResults, task: str, rows: pd.DataFrame) -> Figure:
    figure = style.new_figure(8.5, 1.3 + 0.26 * len(rows))
    axes = figure.subplots()
    for position, row in enumerate(rows.itertuples()):
        colour, marker = MARKS[row.verdict]
        axes.plot([row.low, row.high], [position] * 2, color=colour, linewidth=1.6)
        axes.plot(row.gain, position, marker, color=colour, markersize=5)
    axes.axvline(0, color="black", linewidth=0.6, zorder=0)
    threshold = f"smallest gain worth having, {results.min_gain:g}"
    axes.axvline(results.min_gain, color=style.ORANGE, linestyle="--", label=threshold, zorder=0)
    unit = gain_unit(results.main_metric(task))
    shown = (
        "no intervals" if rows["low"].isna().all() else f"{100 * results.confidence:g}% intervals"
    )
    # A few very wide intervals would squeeze every estimate into one spot.
    reach = max(0.15, 3 * rows["gain"].abs().max(), 3 * results.min_gain)
    left, right = axes.get_xlim()
    if max(-left, right) > reach:
        axes.set_xlim(max(left, -reach), min(right, reach))
        shown += ", cut at the edges"
    axes.set_xlabel(f"{unit[0].upper()}{unit[1:]} ({shown})")
    axes.locator_params(axis="x", nbins=5)
    style.name_rows(axes, rows["algorithm"])
    style.annotate_rows(axes, map(_annotation, rows.itertuples()))
    figure.legend(loc="outside upper center")
    return figure


def _annotation(row: Any) -> str:
    chance = "" if math.isnan(row.chance) else f" ({as_percent(row.chance)} that it pays)"
    return f"{signed(row.gain)}  {row.verdict}{chance}"
