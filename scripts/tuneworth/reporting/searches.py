"""Which search: the second paper's question, for the first paper's algorithms."""

import pandas as pd

from tuneworth.analysis.intervals import MIN_FAMILIES
from tuneworth.analysis.ranks import MIN_BLOCKS
from tuneworth.analysis.searches import SearchComparison, compare_searches
from tuneworth.core.spaces import parse_space, space_size
from tuneworth.reporting import style, wording
from tuneworth.reporting.critical_difference import critical_difference
from tuneworth.reporting.section import Block, Picture, Section, Table
from tuneworth.reporting.study import Study
from tuneworth.reporting.tables import Layout, number
from tuneworth.reporting.wording import counted, gain_unit, listed, signed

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


def advise_searches(study: Study) -> Section:
    searches = study.settings["searches"]
    exhausted = [
        name
        for name, entry in study.plan["algorithms"].items()
        if space_size(parse_space(entry["space"])) <= study.settings["trials"]
    ]
    rows = study.all_searches[~study.all_searches["algorithm"].isin(exhausted)]
    comparisons, findings = {}, []
    blocks: list[Block] = [_terms(searches, exhausted)]
    for task in study.tasks:
        metric, name = study.main_metric(task), f"searches_{task}"
        own = rows[rows["metric"] == metric]
        result = compare_searches(own, searches, study.families, study.confidence)
        if result is None:
            lacking = NO_COMMON_GROUND.format(task=task) if len(searches) > 1 else ONE_SEARCH
            study.save_figure(name, style.placeholder(lacking))
            blocks.append(lacking)
            continue
        comparisons[task] = result
        title = f"Mean rank by {gain_unit(metric)} over {_sample(result)} (1 is best)"
        study.save_figure(name, critical_difference(result.ranking, title))
        caption = f"Searches on {study.subject(task)}. A bar joins those not shown to differ."
        blocks.append(Picture(name, caption))
        findings.append(_finding(study, task, result))
    _write_means(study, comparisons)
    _write_pairs(study, comparisons)
    blocks += [Table("searches"), Table("search_pairs", folded=True)] if comparisons else []
    return Section("Which search?", findings, blocks if len(searches) > 1 else [ONE_SEARCH])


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


def _finding(study: Study, task: str, result: SearchComparison) -> str:
    ranking = result.ranking
    gains = listed(
        f"{name} {signed(result.means.loc[name, 'gain'])}" for name in ranking.ranks.index
    )
    opening = f"On {study.subject(task)}, the mean gains are {gains}."
    if ranking.blocks < MIN_BLOCKS:
        needs = f"{MIN_FAMILIES} families of datasets, or {MIN_BLOCKS} algorithms"
        return f"{opening} Testing the differences needs {needs}."
    apart = ranking.pairs[ranking.pairs["differ"]].groupby("first", sort=False)["second"]
    wins = "; ".join(f"{first} ranks above {listed(others)}" for first, others in apart)
    scope = " That holds for these data and splits only." if result.unit == "algorithms" else ""
    if not wins:
        return f"{opening} Over {_sample(result)}, no search is shown to beat another."
    return f"{opening} Tested over {_sample(result)}, {wins}.{scope}"


def _write_means(study: Study, comparisons: dict[str, SearchComparison]) -> None:
    rows = [
        (
            *(task, study.main_metric(task), search, rank),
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
    study.write_table("searches", tidy, Layout("Searches compared", header, cells, [note]))


def _write_pairs(study: Study, comparisons: dict[str, SearchComparison]) -> None:
    rows = [
        (task, study.main_metric(task), *pair)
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
    study.write_table("search_pairs", tidy, Layout("Searches in pairs", header, cells, [note]))
