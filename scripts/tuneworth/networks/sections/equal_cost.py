"""These tables compare the searches after each has spent the same networks, epochs or seconds."""

from collections.abc import Iterator

import pandas as pd

from tuneworth.core.wording import MISSING, counted, number
from tuneworth.networks.analysis.equal_cost import (
    PARTS,
    differences_at_equal_cost,
    means_at_equal_cost,
)
from tuneworth.networks.analysis.repeats import MIN_REPEATS
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.sections.layout import TablePart, table_section
from tuneworth.networks.sections.notes import join_search_names, objective_name, search_name
from tuneworth.networks.settings import GRID
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Section
from tuneworth.store.files import Row

_ONE_SPLIT = (
    "The intervals cover the luck of a search alone. All repeats share one split and the same "
    "trained networks, so other rows could give another order."
)


@report_section(position=44, rule="write_nn_tables", tables=["nn_equal_cost"])
def tabulate_equal_cost(all_results: list[NetworkResults]) -> Section:
    folded = not all_results[0].pruned_searches
    section = table_section("nn_equal_cost", all_results, means_table, folded=folded)
    return section.with_heading("The searches at equal cost")


@report_section(position=45, rule="write_nn_tables", tables=["nn_pruning"], only_with="has_pruner")
def tabulate_pruning(all_results: list[NetworkResults]) -> Section:
    section = table_section("nn_pruning", all_results, differences_table)
    findings = [" ".join(_pruning_finding(results)) for results in all_results]
    return Section(section.title, list(filter(None, findings)), section.blocks)


def means_table(results: NetworkResults) -> TablePart:
    """Build the table with a column for each search, and its mean scores within each limit."""
    frame = means_at_equal_cost(results)
    rows = []
    for _, group in frame.groupby(["cost", "share"], sort=False):
        means = group.to_dict("records")
        rows += [
            [f"{_limit(means[0])}: {part}", *(_format_mean(row, part) for row in means)]
            for part in PARTS
        ]
    notes = [
        f"Each cell is the mean {objective_name(results)} of the network that had the best "
        "validation score within that cost. The larger limit is the most that every repeat spent, "
        "and the smaller is a quarter of it. Brackets count the repeats that had finished a "
        "network, unless all had.",
        f"± gives a {100 * results.confidence:g}% interval, which needs {MIN_REPEATS} repeats.",
        _ONE_SPLIT,
    ]
    if GRID in results.median_repeats:
        notes.append("The grid runs once, in shuffled order, and is cut off like the others.")
    header = ["Within", *map(search_name, frame["search"].unique())]
    return frame, Layout(f"The searches at equal cost: {results.name}", header, rows, notes)


def differences_table(results: NetworkResults) -> TablePart:
    """Build the table of what each search with a pruner gains over each search without one."""
    frame = differences_at_equal_cost(results)
    rows = []
    for _, group in frame.groupby(["cost", "share", "first", "second"], sort=False):
        parts = group.to_dict("records")
        pair = f"{search_name(parts[0]['first'])} against {search_name(parts[0]['second'])}"
        rows.append([_limit(parts[0]), pair, *map(_format_difference, parts)])
    notes = [
        f"These are differences in mean {objective_name(results)}, with Welch's "
        f"{100 * results.confidence:g}% interval, which needs {MIN_REPEATS} repeats. A star marks "
        "one that is significant after Holm's correction over the pairs. A difference is "
        "missing if a repeat had finished no network.",
        _ONE_SPLIT,
    ]
    if not rows:
        notes = ["This needs results of a search with a pruner, and of one without besides grid."]
    header = ["Within", "Searches", *(part.capitalize() for part in PARTS)]
    return frame, Layout(f"What pruning gains: {results.name}", header, rows, notes)


def _pruning_finding(results: NetworkResults) -> Iterator[str]:
    """Yield a sentence for each search with a pruner, on its test scores within equal epochs."""
    frame = differences_at_equal_cost(results).dropna(subset="p_holm")
    frame = frame.query("cost == 'epochs' and share == 1 and part == 'test'")
    for search, pairs in frame.groupby("first", sort=False):
        outcomes = {
            "higher than that of": pairs["differ"] & (pairs["difference"] > 0),
            "lower than that of": pairs["differ"] & (pairs["difference"] < 0),
            "not shown to differ from that of": ~pairs["differ"],
        }
        clauses = [
            f"{outcome} {join_search_names(list(pairs.loc[holds, 'second']))}"
            for outcome, holds in outcomes.items()
            if holds.any()
        ]
        yield (
            f"Within {_limit(dict(pairs.iloc[0]))} on {results.name}, the mean test "
            f"{objective_name(results)} of {join_search_names([str(search)])} is "
            f"{', and '.join(clauses)}."
        )


def _limit(row: Row) -> str:
    if row["cost"] == "seconds":
        return f"{number(row['limit'], 1 if row['limit'] >= 1 else 3)} seconds"
    return counted(int(row["limit"]), row["cost"].removesuffix("s"))


def _format_mean(row: Row, part: str) -> str:
    text = number(row[part], 4) + _margin(row[f"{part}_low"], row[f"{part}_high"])
    if row["repeats_with_result"] < row["repeats"]:
        return f"{text} ({row['repeats_with_result']} of {row['repeats']})"
    return text


def _format_difference(row: Row) -> str:
    if pd.isna(row["difference"]):
        return MISSING
    star = " *" if row["differ"] else ""
    return number(row["difference"], 4, signed=True) + _margin(row["low"], row["high"]) + star


def _margin(low: float, high: float) -> str:
    return "" if pd.isna(low) else f" ± {number((high - low) / 2, 4)}"
