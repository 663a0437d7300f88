"""Which search: the second paper's question, for the first paper's algorithms."""

import pandas as pd

from tuneworth.core import wording
from tuneworth.core.wording import counted, listed, number, signed
from tuneworth.report import style
from tuneworth.report.critical_difference import critical_difference
from tuneworth.report.declarations import Makes
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Picture, Section, Table
from tuneworth.report.terms import gain_unit
from tuneworth.search.spaces import parse_space, space_size
from tuneworth.stats.ranks import blocks_needed
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.analysis.searches import SearchComparison, compare_searches

COLUMNS = [
    *("task", "metric", "search", "mean_rank", "gain", "trials", "seconds"),
    *("unit", "n", "friedman_p"),
]
PAIR_COLUMNS = ["task", "metric", "first", "second", "difference", "p_value", "p_holm", "differ"]
ONE_SEARCH = (
    "Comparing searches needs two or more in tuning.searches, such as [bayesian, random, genetic, "
    "grid]."
)
NO_COMMON_GROUND = "No space larger than the budget has {task} results from every search."
MEANS = (
    "Means over the splits that every search finished. p tests whether any searches differ: "
    "Friedman's test, or Wilcoxon's for two."
)
GRID = (
    "The grid takes every value of a choice. Ranges get one more level in turn while the grid fits "
    "the budget, at the centres of equal cells on their own scale, so it may use fewer trials."
)


@Makes(
    position=40,
    rule="write_advice",
    tables=["searches", "search_pairs"],
    figures=["searches_{task}"],
)
def advise_searches(results: TuningResults) -> Section:
    searches = results.settings.searches
    exhausted = [
        name
        for name, entry in results.plan.algorithms.items()
        if space_size(parse_space(entry.space)) <= results.settings.trials
    ]
    rows = results.all_searches[~results.all_searches["algorithm"].isin(exhausted)]
    comparisons, findings = {}, []
    blocks: list[Block] = [_terms(searches, exhausted) if len(searches) > 1 else ONE_SEARCH]
    for task in results.tasks:
        metric, name = results.main_metric(task), f"searches_{task}"
        own = rows[rows["metric"] == metric]
        result = compare_searches(own, searches, results.families, results.confidence)
        if result is None:
            lacking = NO_COMMON_GROUND.format(task=task) if len(searches) > 1 else ONE_SEARCH
            blocks.append(Picture(name, style.placeholder(lacking), lacking, shown=False))
            blocks += [] if lacking in blocks else [lacking]
            continue
        comparisons[task] = result
        title = f"Mean rank by {gain_unit(metric)} over {_sample(result)} (1 is best)"
        caption = f"Searches on {results.subject(task)}. A bar joins those not shown to differ."
        blocks.append(Picture(name, critical_difference(result.ranking, title), caption))
        findings.append(_finding(results, task, result))
    blocks += [_means(results, comparisons), _pairs(results, comparisons)]
    return Section("Which search?", findings, blocks)


def _terms(searches: list[str], exhausted: list[str]) -> str:
    sentences = ["Every search has the same spaces, splits and budget."]
    if "random" not in searches:
        sentences.append("Random search, the natural control, is not among them.")
    if "grid" in searches:
        sentences.append(GRID)
    if exhausted:
        sentences.append(f"Left out, since the budget covers the whole space: {listed(exhausted)}.")
    return " ".join(sentences)


def _sample(result: SearchComparison) -> str:
    singular = "family" if result.unit == "families" else "algorithm"
    return counted(result.ranking.blocks, singular, result.unit)


def _finding(results: TuningResults, task: str, result: SearchComparison) -> str:
    ranking = result.ranking
    gains = listed(
        f"{name} {signed(result.means.loc[name, 'gain'])}" for name in ranking.ranks.index
    )
    opening = f"On {results.subject(task)}, the mean gains are {gains}."
    if ranking.blocks < (needed := blocks_needed(len(ranking.ranks), 1 - results.confidence)):
        return (
            f"{opening} The sample of {_sample(result)} is too small to test the differences: "
            f"{len(ranking.ranks)} searches need {needed}."
        )
    apart = ranking.pairs[ranking.pairs["differ"]].groupby("first", sort=False)["second"]
    wins = "; ".join(f"{first} ranks above {listed(others)}" for first, others in apart)
    scope = " That holds for these data and splits only." if result.unit == "algorithms" else ""
    if not wins:
        return f"{opening} Over {_sample(result)}, no search is shown to beat another."
    return f"{opening} Tested over {_sample(result)}, {wins}.{scope}"


def _means(results: TuningResults, comparisons: dict[str, SearchComparison]) -> Table:
    rows = [
        (
            *(task, results.main_metric(task), search, rank),
            *result.means.loc[search, ["gain", "trials", "tuned_plain_seconds"]],
            *(result.unit, result.ranking.blocks, result.ranking.friedman_p),
        )
        for task, result in comparisons.items()
        for search, rank in result.ranking.ranks.items()
    ]
    tidy = pd.DataFrame(rows, columns=COLUMNS)
    cells = [
        [
            *(row.task, row.search, number(row.mean_rank, 2), signed(row.gain)),
            *(number(row.trials, 1), wording.seconds(row.seconds), wording.p_value(row.friedman_p)),
        ]
        for row in tidy.itertuples()
    ]
    header = ["Task", "Search", "Mean rank", "Test gain", "Trials", "Seconds", "p"]
    note = MEANS if rows else ONE_SEARCH
    return Table(
        "searches", tidy, [Layout("Searches compared", header, cells, [note])], shown=bool(rows)
    )


def _pairs(results: TuningResults, comparisons: dict[str, SearchComparison]) -> Table:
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
