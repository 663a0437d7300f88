"""Write the network study's tables: the paper's, and those that compare repeats."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tuneworth.analysis import nn_repeats
from tuneworth.analysis.nn_results import NetworkResults, load_results
from tuneworth.core.records import Record
from tuneworth.reporting import nn_notes, nn_paper_tables
from tuneworth.reporting.nn_files import stack
from tuneworth.reporting.nn_notes import PARAMETER_NAMES, SEARCH_NAMES
from tuneworth.reporting.nn_paper_tables import Table
from tuneworth.reporting.tables import MISSING, Layout, number, write_table
from tuneworth.reporting.wording import p_value

_WRECKAGE = {"diverged": "Diverged", "failed": "Raised an error", "collapsed": "Collapsed"}
_WRECKAGE_NOTE = (
    "A network has diverged when its predictions are not numbers, and has collapsed when it gives "
    "every validation row the same answer."
)


def write_nn_tables(plan: Record) -> None:
    tables: dict[str, Callable[[NetworkResults], Table]] = {
        "nn_parameters": nn_paper_tables.parameters_table,
        "nn_comparison": nn_paper_tables.comparison_table,
        "nn_undersampling": partial(nn_paper_tables.baselines_table, "undersampling"),
        "nn_oversampling": partial(nn_paper_tables.baselines_table, "oversampling"),
        "nn_repeats": repeats_table,
        "nn_pairs": pairs_table,
        "nn_values": values_table,
    }
    folder, studies = Path(plan["config"]["output_dir"], "tables"), load_results(plan)
    for name, make in tables.items():
        frames, layouts = zip(*map(make, studies), strict=True)
        write_table(folder / name, stack(list(frames)), *layouts)


def repeats_table(results: NetworkResults) -> Table:
    tidy, objective = nn_repeats.summarise_searches(results), nn_notes.objective_name(results)
    score, count = partial(number, digits=4), partial(number, digits=0)
    lines: list[tuple[str, str, Callable[[float], str]]] = [
        ("Repeats with a result", "repeats", count),
        ("Median evaluations", "median_evaluations", count),
        ("Median seconds", "median_seconds", partial(number, digits=1)),
        (f"Median validation {objective}", "median_validation", score),
        (f"Median test {objective}", "median_test", score),
        ("Mean regret", "mean_regret", score),
        ("Largest regret", "max_regret", score),
        ("Repeats with no regret", "reached_optimum", share),
        ("Repeats that reached the top 1%", "reached_top", share),
        ("Median evaluations to the top 1%", "median_evaluations_to_top", _evaluations_to_top),
        *((f"{text}, of the networks visited", key, share) for key, text in _WRECKAGE.items()),
    ]
    rows = [[text, *map(form, tidy[key])] for text, key, form in lines]
    regret = (
        f"Regret is the grid's best validation {objective} less the search's. The top 1% are the "
        "grid's best networks on validation, with ties broken by Brier score."
        if results.top_rank
        else f"Regret and the top 1% are not known. {nn_notes.NEEDS_GRID}"
    )
    notes = [regret, _WRECKAGE_NOTE, *nn_notes.protocol_notes(results)]
    header = ["", *(SEARCH_NAMES[search] for search in tidy["search"])]
    return tidy, Layout(f"The searches over their repeats: {results.name}", header, rows, notes)


def pairs_table(results: NetworkResults) -> Table:
    tidy = nn_repeats.compare_searches(results)
    rows = [
        [
            f"{SEARCH_NAMES[pair['first']]} against {SEARCH_NAMES[pair['second']]}",
            number(pair["difference"], 4, signed=True),
            share(pair["first_wins"]),
            p_value(pair["p_holm"]),
            MISSING if math.isnan(pair["p_holm"]) else "yes" if pair["differ"] else "not shown",
        ]
        for pair in tidy.to_dict("records")
    ]
    notes = [
        f"Differences in validation {nn_notes.objective_name(results)}, which are those in regret "
        "with the sign reversed. Ties count as half a win. Mann and Whitney's test with Holm's "
        f"correction; it needs {nn_repeats.MIN_REPEATS} repeats each of two searches besides grid.",
        "Repeats share one split and the same trained networks, so they measure a search's luck "
        "alone. A difference holds for this dataset's validation rows, and no further.",
        *nn_notes.protocol_notes(results),
    ]
    header = ["Searches", "Mean difference", "First wins", "Adjusted p", "Differ"]
    return tidy, Layout(f"The searches in pairs: {results.name}", header, rows, notes)


def values_table(results: NetworkResults) -> Table:
    tidy = nn_repeats.value_effects(results)
    rows = [
        [text, row["value"], number(row["median"], 4), number(row["best"], 4)]
        + [share(row[key]) for key in ("share_of_top", *_WRECKAGE)]
        for parameter, text in PARAMETER_NAMES.items()
        for row in tidy[tidy["parameter"] == parameter].to_dict("records")
    ]
    notes = [
        f"Validation {nn_notes.objective_name(results)} of the grid's networks with each value. "
        f"Median and best leave out those with no score. {_WRECKAGE_NOTE}",
        "A smaller validation split is a noisier yardstick, so it reaches the top more by luck.",
    ]
    notes = [*(notes if rows else [nn_notes.NEEDS_GRID]), *nn_notes.protocol_notes(results)]
    header = ["Parameter", "Value", "Median", "Best", "Share of the top 1%", *_WRECKAGE.values()]
    return tidy, Layout(f"Each value across the grid: {results.name}", header, rows, notes)


def share(value: float) -> str:
    """With a decimal, and never as nothing: one diverged network in 28,800 still shows."""
    if 0 < value < 0.0005:
        return "< 0.1%"
    return MISSING if math.isnan(value) else f"{100 * value:.1f}%"


def _evaluations_to_top(median: float) -> str:
    return "beyond the budget" if median == math.inf else number(median, 0)
