"""This section of the report compares the search methods on the tuning study's algorithms."""

import pandas as pd

from tuneworth.core import wording
from tuneworth.core.wording import counted, listed, number, signed
from tuneworth.report import style
from tuneworth.report.critical_difference import critical_difference
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Picture, Section, Table
from tuneworth.report.terms import gain_unit
from tuneworth.search.spaces import parse_space, space_size
from tuneworth.stats.ranks import blocks_needed
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.analysis.searches import SearchComparison, compare_searches

COLUMNS = [
    "task",
    "metric",
    "search",
    "mean_rank",
    "gain",
    "trials",
    "seconds",
    "unit",
    "n",
    "friedman_p",
]
PAIR_COLUMNS = ["task", "metric", "first", "second", "difference", "p_value", "p_holm", "differ"]
ONE_SEARCH = (
    "Comparing searches needs two or more in tuning.searches, such as [bayesian, random, genetic, "
    "grid]."
)
NO_SHARED_RESULTS = "No space larger than the budget has {task} results from every search."
MEANS_NOTE = (
    "These are means over the splits that every search finished. p tests whether any searches "
    "differ: Friedman's test, or Wilcoxon's for two."
)
GRID_NOTE = (
    "The grid takes every value of a choice. Ranges get one more level in turn while the grid fits "
    "the budget, at the centres of equal cells on their own scale, so it may use fewer trials."
)


@report_section(
    position=40,
    rule="write_advice",
    tables=["searches", "search_pairs"],
    figures=["searches_{task}"],
)
def advise_searches(reported: TuningResults) -> Section:
    """Return the section “Which search?”.

    An algorithm is left out if the budget covers its whole space, since any search can then try
    every configuration.
    """
    results = reported.search_study
    searches = results.settings.searches
    exhausted = [
        name
        for name, algorithm in results.plan.algorithms.items()
        if space_size(parse_space(algorithm.space)) <= results.settings.trials
    ]
    rows = results.all_searches[~results.all_searches["algorithm"].isin(exhausted)]
    comparisons = {}
    findings = []
    blocks: list[Block] = [_introduction(searches, exhausted) if len(searches) > 1 else ONE_SEARCH]
    origin = [] if results is reported else [_describe_study(results)]
    for task in reported.tasks:
        metric = results.main_metric(task)
        name = f"searches_{task}"
        task_rows = rows[rows["metric"] == metric]
        result = compare_searches(task_rows, searches, results.families, results.confidence)
        if result is None:
            reason = NO_SHARED_RESULTS.format(task=task) if len(searches) > 1 else ONE_SEARCH
            blocks.append(Picture(name, style.placeholder(reason), reason, shown=False))
            if reason not in blocks:
                blocks.append(reason)
            continue
        comparisons[task] = result
        title = f"Mean rank by {gain_unit(metric)} over {_sample_phrase(result)} (1 is best)"
        caption = (
            f"Searches on {results.datasets_phrase(task)}. A bar joins those not shown to differ."
        )
        blocks.append(Picture(name, critical_difference(result.ranking, title), caption))
        findings.append(_finding(results, task, result))
    blocks += [_means_table(results, comparisons, origin), _pairs_table(results, comparisons)]
    return Section("Which search?", [*origin, *findings], blocks)


def _describe_study(results: TuningResults) -> str:
    """Say what was run, when the searches come from another study than the rest of the report."""
    rows = results.dataset_rows.values()
    return (
        f"This comparison is a study of its own. It tuned {listed(results.plan.algorithms)} "
        f"for {counted(results.settings.trials, 'trial')} in the {results.settings.spaces} search "
        f"spaces, on tables of only {min(rows):,.0f} to {max(rows):,.0f} rows."
    )


def _introduction(searches: list[str], exhausted: list[str]) -> str:
    sentences = ["Every search has the same spaces, splits and budget."]
    if "random" not in searches:
        sentences.append("Random search, the natural control, is not among them.")
    if "grid" in searches:
        sentences.append(GRID_NOTE)
    if exhausted:
        sentences.append(f"Left out, since the budget covers the whole space: {listed(exhausted)}.")
    return " ".join(sentences)


def _sample_phrase(result: SearchComparison) -> str:
    """Return a phrase for the sample behind the tests, such as “12 families”."""
    singular = "family" if result.unit == "families" else "algorithm"
    return counted(result.ranking.blocks, singular, result.unit)


def _finding(results: TuningResults, task: str, result: SearchComparison) -> str:
    """Return sentences on each search's mean gain, and on which differences are significant."""
    ranking = result.ranking
    gains = listed(
        f"{name} {signed(result.means.loc[name, 'gain'])}" for name in ranking.ranks.index
    )
    opening = f"On {results.datasets_phrase(task)}, the mean gains are {gains}."
    needed = blocks_needed(len(ranking.ranks), 1 - results.confidence)
    if ranking.blocks < needed:
        return (
            f"{opening} The sample of {_sample_phrase(result)} is too small to test the "
            f"differences: {len(ranking.ranks)} searches need {needed}."
        )
    significant = ranking.pairs[ranking.pairs["differ"]].groupby("first", sort=False)["second"]
    wins = "; ".join(f"{first} ranks above {listed(others)}" for first, others in significant)
    scope = " That holds for these data and splits only." if result.unit == "algorithms" else ""
    if not wins:
        return f"{opening} Over {_sample_phrase(result)}, no search is shown to beat another."
    return f"{opening} Tested over {_sample_phrase(result)}, {wins}.{scope}"


def _means_table(
    results: TuningResults, comparisons: dict[str, SearchComparison], notes: list[str]
) -> Table:
    """Return the table of each search's mean rank, gain and cost, by task."""
    rows = [
        (
            task,
            results.main_metric(task),
            search,
            rank,
            *result.means.loc[search, ["gain", "trials", "tuned_plain_seconds"]],
            result.unit,
            result.ranking.blocks,
            result.ranking.friedman_p,
        )
        for task, result in comparisons.items()
        for search, rank in result.ranking.ranks.items()
    ]
    tidy = pd.DataFrame(rows, columns=COLUMNS)
    cells = [
        [
            row.task,
            row.search,
            number(row.mean_rank, 2),
            signed(row.gain),
            number(row.trials, 1),
            wording.seconds(row.seconds),
            wording.p_value(row.friedman_p),
        ]
        for row in tidy.itertuples()
    ]
    header = ["Task", "Search", "Mean rank", "Test gain", "Trials", "Seconds", "p"]
    note = MEANS_NOTE if rows else ONE_SEARCH
    return Table(
        "searches",
        tidy,
        [Layout("Searches compared", header, cells, [note, *notes])],
        shown=bool(rows),
    )


def _pairs_table(results: TuningResults, comparisons: dict[str, SearchComparison]) -> Table:
    """Return the table of the significance tests between each pair of searches."""
    rows = [
        (task, results.main_metric(task), *pair)
        for task, result in comparisons.items()
        for pair in result.ranking.pairs.itertuples(index=False)
    ]
    tidy = pd.DataFrame(rows, columns=PAIR_COLUMNS)
    cells = [
        [row.task, row.first, row.second, signed(row.difference), wording.p_value(row.p_holm)]
        for row in tidy.itertuples()
    ]
    header = ["Task", "First", "Second", "First − second", "p"]
    note = "Wilcoxon's test, with Holm's correction." if rows else ONE_SEARCH
    layout = Layout("Searches in pairs", header, cells, [note])
    return Table("search_pairs", tidy, [layout], folded=True, shown=bool(rows))
