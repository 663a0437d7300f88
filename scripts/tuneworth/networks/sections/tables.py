"""The tables that compare the searches over their repeats, and the values across the grid."""

import math
from collections.abc import Callable
from functools import partial

from tuneworth.core.wording import MISSING, duration, number, p_value
from tuneworth.networks.analysis import repeats
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.sections.layout import Studies, TablePart, table_section
from tuneworth.networks.sections.notes import (
    IN_KERAS,
    NEEDS_GRID,
    PARAMETER_NAMES,
    objective_name,
    protocol_notes,
    search_name,
)
from tuneworth.networks.settings import GRID
from tuneworth.report.declarations import Makes
from tuneworth.report.layout import Layout
from tuneworth.report.section import Section

_FAILURES = {"diverged": "Diverged", "failed": "Raised an error", "collapsed": "Collapsed"}
_FAILURES_NOTE = (
    "A network has diverged when its predictions are not numbers, and has collapsed when it gives "
    "every validation row the same answer."
)


@Makes(position=40, rule="write_nn_tables", tables=["nn_repeats"])
def tabulate_repeats(studies: Studies) -> Section:
    section = table_section("nn_repeats", studies, repeats_table)
    return section.with_heading("The searches over their repeats")


@Makes(position=41, rule="write_nn_tables", tables=["nn_pairs"])
def tabulate_pairs(studies: Studies) -> Section:
    return table_section("nn_pairs", studies, pairs_table)


@Makes(position=51, rule="write_nn_tables", tables=["nn_values"])
def tabulate_values(studies: Studies) -> Section:
    shown = GRID in studies[0].nn.searches
    return table_section("nn_values", studies, values_table, folded=True, shown=shown)


def repeats_table(results: NetworkResults) -> TablePart:
    tidy, objective = repeats.summarise_searches(results), objective_name(results)
    score, count = partial(number, digits=4), partial(number, digits=0)
    lines: list[tuple[str, str, Callable[[float], str]]] = [
        ("Repeats with a result", "repeats", count),
        ("Median evaluations", "median_evaluations", count),
        (f"Median time {IN_KERAS}", "median_plain_seconds", duration),
        (f"Median validation {objective}", "median_validation", score),
        (f"Median test {objective}", "median_test", score),
        ("Mean regret", "mean_regret", score),
        ("Largest regret", "max_regret", score),
        ("Repeats with no regret", "reached_optimum", share),
        ("Repeats that reached the top 1%", "reached_top", share),
        ("Median evaluations to the top 1%", "median_evaluations_to_top", _evaluations_to_top),
        *((f"{text}, of the networks visited", key, share) for key, text in _FAILURES.items()),
    ]
    rows = [[text, *map(form, tidy[key])] for text, key, form in lines]
    regret = (
        f"Regret is the grid's best validation {objective} less the search's. The top 1% are the "
        "grid's best networks on validation, with ties broken by Brier score."
        if results.top_rank
        else f"Regret and the top 1% are not known. {NEEDS_GRID}"
    )
    notes = [regret, _FAILURES_NOTE, *protocol_notes(results)]
    header = ["", *(search_name(search) for search in tidy["search"])]
    return tidy, Layout(f"The searches over their repeats: {results.name}", header, rows, notes)


def pairs_table(results: NetworkResults) -> TablePart:
    tidy = repeats.compare_searches(results)
    rows = [
        [
            f"{search_name(pair['first'])} against {search_name(pair['second'])}",
            number(pair["difference"], 4, signed=True),
            share(pair["first_wins"]),
            p_value(pair["p_holm"]),
            MISSING if math.isnan(pair["p_holm"]) else "yes" if pair["differ"] else "not shown",
        ]
        for pair in tidy.to_dict("records")
    ]
    notes = [
        f"Differences in validation {objective_name(results)}, which are those in regret "
        "with the sign reversed. Ties count as half a win. Mann and Whitney's test with Holm's "
        f"correction; it needs {repeats.MIN_REPEATS} repeats each of two searches besides grid.",
        "Repeats share one split and the same trained networks, so they measure a search's luck "
        "alone. A difference holds for this dataset's validation rows, and no further.",
        *protocol_notes(results),
    ]
    header = ["Searches", "Mean difference", "First wins", "Adjusted p", "Differ"]
    return tidy, Layout(f"The searches in pairs: {results.name}", header, rows, notes)


def values_table(results: NetworkResults) -> TablePart:
    tidy = repeats.value_effects(results)
    rows = [
        [text, row["value"], number(row["median"], 4), number(row["best"], 4)]
        + [share(row[key]) for key in ("share_of_top", *_FAILURES)]
        for parameter, text in PARAMETER_NAMES.items()
        for row in tidy[tidy["parameter"] == parameter].to_dict("records")
    ]
    notes = [
        f"Validation {objective_name(results)} of the grid's networks with each value. "
        f"Median and best leave out those with no score. {_FAILURES_NOTE}",
        "A smaller validation split is a noisier yardstick, so it reaches the top more by luck.",
    ]
    notes = [*(notes if rows else [NEEDS_GRID]), *protocol_notes(results)]
    header = ["Parameter", "Value", "Median", "Best", "Share of the top 1%", *_FAILURES.values()]
    return tidy, Layout(f"Each value across the grid: {results.name}", header, rows, notes)


def share(value: float) -> str:
    """With a decimal, and never as nothing: one diverged network in 28,800 still shows."""
    if 0 < value < 0.0005:
        return "< 0.1%"
    return MISSING if math.isnan(value) else f"{100 * value:.1f}%"


def _evaluations_to_top(median: float) -> str:
    return "beyond the budget" if median == math.inf else number(median, 0)
