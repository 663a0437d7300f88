"""These tables compare the searches over their repeats, and the values of each hyperparameter."""

import math
from collections.abc import Callable
from functools import partial

from tuneworth.core.wording import MISSING, duration, number, p_value
from tuneworth.networks.analysis import repeats
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.sections.layout import TablePart, table_section
from tuneworth.networks.sections.notes import (
    IN_KERAS,
    NEEDS_GRID,
    objective_name,
    parameter_names,
    reduced_space_notes,
    search_name,
)
from tuneworth.networks.settings import GRID
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Section


@report_section(position=40, rule="write_nn_tables", tables=["nn_repeats"])
def tabulate_repeats(all_results: list[NetworkResults]) -> Section:
    section = table_section("nn_repeats", all_results, repeats_table)
    return section.with_heading("The searches over their repeats")


@report_section(position=41, rule="write_nn_tables", tables=["nn_pairs"])
def tabulate_pairs(all_results: list[NetworkResults]) -> Section:
    return table_section("nn_pairs", all_results, pairs_table)


@report_section(position=51, rule="write_nn_tables", tables=["nn_values"])
def tabulate_values(all_results: list[NetworkResults]) -> Section:
    shown = GRID in all_results[0].nn.searches
    return table_section("nn_values", all_results, values_table, folded=True, shown=shown)


def repeats_table(results: NetworkResults) -> TablePart:
    """Build the table with a column for each search, and statistics over its repeats as rows."""
    frame = repeats.summarise_searches(results)
    objective = objective_name(results)
    format_score = partial(number, digits=4)
    format_count = partial(number, digits=0)
    pruned = {"pruned": "Pruned"} if results.pruned_searches else {}
    statistics: list[tuple[str, str, Callable[[float], str]]] = [
        ("Repeats with a result", "repeats", format_count),
        ("Median evaluations", "median_evaluations", format_count),
        ("Median epochs", "median_epochs", format_count),
        (f"Median time {IN_KERAS}", "median_plain_seconds", duration),
        (f"Median validation {objective}", "median_validation", format_score),
        (f"Median test {objective}", "median_test", format_score),
        ("Mean regret", "mean_regret", format_score),
        ("Largest regret", "max_regret", format_score),
        ("Repeats with no regret", "reached_optimum", format_percentage),
        ("Repeats that reached the top 1%", "reached_top", format_percentage),
        ("Median evaluations to the top 1%", "median_evaluations_to_top", _format_trials_to_top),
        *(
            (f"{text}, of the networks visited", key, format_percentage)
            for key, text in (_failures(results) | pruned).items()
        ),
    ]
    rows = [[text, *map(formatter, frame[key])] for text, key, formatter in statistics]
    ties = "" if results.is_regression else ", with ties broken by Brier score"
    regret_note = (
        f"Regret is the grid's best validation {objective} minus the search's. The top 1% are the "
        f"grid's best networks on validation{ties}."
        if results.top_threshold
        else f"Regret and the top 1% are not known. {NEEDS_GRID}"
    )
    notes = [regret_note, _failures_note(results), *reduced_space_notes(results)]
    header = ["", *(search_name(search) for search in frame["search"])]
    return frame, Layout(f"The searches over their repeats: {results.name}", header, rows, notes)


def pairs_table(results: NetworkResults) -> TablePart:
    """Build the table of significance tests, with a row for each pair of searches."""
    frame = repeats.compare_searches(results)
    rows = [
        [
            f"{search_name(pair['first'])} against {search_name(pair['second'])}",
            number(pair["difference"], 4, signed=True),
            format_percentage(pair["first_wins"]),
            p_value(pair["p_holm"]),
            _format_significance(pair["p_holm"], pair["differ"]),
        ]
        for pair in frame.to_dict("records")
    ]
    notes = [
        f"Differences in validation {objective_name(results)}, which are those in regret "
        "with the sign reversed. Ties count as half a win. Mann and Whitney's test with Holm's "
        f"correction; it needs {repeats.MIN_REPEATS} repeats each of two searches besides grid.",
        "Repeats share one split and the same trained networks, so they measure a search's luck "
        "alone. A difference holds for this dataset's validation rows, and no further.",
        *reduced_space_notes(results),
    ]
    header = ["Searches", "Mean difference", "First wins", "Adjusted p", "Differ"]
    return frame, Layout(f"The searches in pairs: {results.name}", header, rows, notes)


def values_table(results: NetworkResults) -> TablePart:
    """Build the table with a row for each value of each hyperparameter in the grid."""
    frame = repeats.summarise_parameter_values(results)
    rows = [
        [text, row["value"], number(row["median"], 4), number(row["best"], 4)]
        + [format_percentage(row[key]) for key in ("share_of_top", *_failures(results))]
        for parameter, text in parameter_names(results).items()
        for row in frame[frame["parameter"] == parameter].to_dict("records")
    ]
    notes = [
        f"Validation {objective_name(results)} of the grid's networks with each value. "
        f"Median and best leave out those with no score. {_failures_note(results)}",
    ]
    if len(results.levels.get("validation_split", [])) > 1:
        notes.append(
            "A smaller validation split gives noisier scores, so its networks reach the top more "
            "often by luck."
        )
    notes = [*(notes if rows else [NEEDS_GRID]), *reduced_space_notes(results)]
    header = [
        "Parameter",
        "Value",
        "Median",
        "Best",
        "Share of the top 1%",
        *_failures(results).values(),
    ]
    return frame, Layout(f"Each value across the grid: {results.name}", header, rows, notes)


def _failures(results: NetworkResults) -> dict[str, str]:
    """Return the label of each way in which a network can go wrong on this dataset."""
    collapsed = {} if results.is_regression else {"collapsed": "Collapsed"}
    return {"diverged": "Diverged", "failed": "Raised an error"} | collapsed


def _failures_note(results: NetworkResults) -> str:
    diverged = "A network has diverged when its predictions are not numbers"
    collapsed = ", and has collapsed when it predicts a single class for all validation rows"
    return f"{diverged}{'' if results.is_regression else collapsed}."


def format_percentage(value: float) -> str:
    """Format a fraction as a percentage with one decimal, without rounding a small one to 0.

    One diverged network among 28,800 is therefore still visible.
    """
    if 0 < value < 0.0005:
        return "< 0.1%"
    return MISSING if math.isnan(value) else f"{100 * value:.1f}%"


def _format_significance(adjusted_p: float, is_significant: bool) -> str:
    if math.isnan(adjusted_p):
        return MISSING
    return "yes" if is_significant else "not shown"


def _format_trials_to_top(median: float) -> str:
    return "beyond the budget" if median == math.inf else number(median, 0)
