"""This section of the report ranks the user's new algorithms and searches within another study.

It appears only if `tuning.compare_with` is set.
"""

from collections.abc import Iterator

import pandas as pd

from tuneworth.core.wording import counted, duration, listed, number
from tuneworth.report import style
from tuneworth.report.critical_difference import critical_difference
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Instruction, Picture, Section, Table
from tuneworth.report.terms import in_sentence, label
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.stats.ranks import blocks_needed
from tuneworth.store.files import Row
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.analysis.standing import (
    JointRanking,
    SearchDifference,
    rank_jointly,
    search_differences,
)

COLUMNS = [
    "task",
    "metric",
    "algorithm",
    "arm",
    "mean_rank",
    "datasets",
    "families",
    "own",
    "beats",
    "loses_to",
]
DIFFERENCE_COLUMNS = [
    "task",
    "metric",
    "search",
    "rival",
    "algorithms",
    "validation",
    "validation_low",
    "validation_high",
    "test",
    "test_low",
    "test_high",
]
NOTE = (
    "Rank 1 is the best test score on a family of datasets. The last two columns count the models "
    "that differ significantly from it, by Wilcoxon's test with Holm's correction over all pairs."
)
CAPTION = "What is new is in red. A bar joins those that are not shown to differ."
_MAX_NAMED_MODELS = 3  # A sentence names at most this many of the user's models.


@report_section(
    position=5,
    rule="write_advice",
    tables=["standing", "search_leads"],
    figures=["standing_{task}"],
    only_with="joined",
)
def rank_against_compared_study(results: TuningResults) -> Section:
    """Return the section “Where does yours stand?”."""
    compared_study = results.plan.joined
    assert compared_study is not None
    ours, theirs = results.all_searches, results.compared
    rank_rows: list[Row] = []
    all_differences: list[tuple[str, str, SearchDifference]] = []
    findings: list[str] = []
    instructions: list[Instruction] = []
    blocks: list[Block] = [f"The others are those of {compared_study.title}, on the same splits."]
    for task in results.tasks:
        standings = {
            metric: rank_jointly(ours, theirs, metric, results.families, results.confidence)
            for metric in results.settings.metrics.of(task)
        }
        for metric, standing in standings.items():
            rank_rows += [{"task": task, "metric": metric} | row for row in _rank_rows(standing)]
        main_metric = results.main_metric(task)
        differences = list(
            search_differences(ours, theirs, main_metric, results.families, results.confidence)
        )
        all_differences += [(task, main_metric, difference) for difference in differences]
        on_searches = [_difference_sentence(difference) for difference in differences]
        headline, *details = _sentences(results, task, standings[main_metric])
        findings += [headline, *on_searches, *details]
        instructions.append(
            Instruction(f"Where yours stands in {task}", headline, on_searches, details)
        )
        blocks.append(_picture(results, task, standings[main_metric]))
    tidy = pd.DataFrame(rank_rows, columns=COLUMNS)
    blocks.append(Table("standing", tidy, [_layout(tidy)], shown=bool(rank_rows)))
    blocks.append(_differences_table(all_differences))
    return Section("Where does yours stand?", findings, blocks, instructions=instructions)


def _rank_rows(standing: JointRanking | None) -> Iterator[Row]:
    """Yield a row of standing.csv for each ranked model."""
    if standing is None:
        return
    ranking = standing.ranking
    for name, rank in ranking.ranks.items():
        model = standing.models[name]
        yield {
            "algorithm": model.algorithm,
            "arm": model.search,
            "own": model.is_own,
            "mean_rank": rank,
            "datasets": standing.datasets,
            "families": ranking.blocks,
            "beats": len(ranking.beaten_by(name)),
            "loses_to": len(ranking.ahead_of(name)),
        }


def _sentences(results: TuningResults, task: str, standing: JointRanking | None) -> Iterator[str]:
    """Yield sentences on the user's models, starting with the rank of the best one."""
    if standing is None:
        yield f"In {task}, too few splits have a score in both studies to rank yours."
        return
    ranks = standing.ranking.ranks
    own_models = standing.new or [name for name, model in standing.models.items() if model.is_own]
    ranked = [name for name in ranks.index if name in own_models]
    if not ranked:
        yield f"Too few splits have a score to rank {listed(own_models, _MAX_NAMED_MODELS)}."
        return
    best, *others = ranked
    metric = in_sentence(results.main_metric(task))
    yield (
        f"{best} takes {_place(standing, best)} of {len(ranks)} by test {metric}, over "
        f"{_sample_phrase(standing)}."
    )
    yield _significance_sentence(results, standing, best)
    yield _cost_sentence(results, standing, best)
    if others:
        places = listed(
            (f"{name} takes {_place(standing, name)}" for name in others), _MAX_NAMED_MODELS
        )
        yield f"Of your others, {places}."
    n_lost = len(results.plan.datasets_of(task)) - standing.datasets
    if n_lost:
        yield f"The ranks leave out {counted(n_lost, 'dataset')} where some algorithm has no score."
    if standing.unranked:
        yield f"Too few splits have a score to rank {listed(standing.unranked, _MAX_NAMED_MODELS)}."


def _difference_sentence(difference: SearchDifference) -> str:
    return (
        f"On the same {counted(len(difference.algorithms), 'algorithm')}, {difference.search} "
        f"scores {difference.validation.as_gain()} over {difference.rival} on validation, and "
        f"{difference.test.as_gain()} on the test rows."
    )


def _differences_table(differences: list[tuple[str, str, SearchDifference]]) -> Table:
    """Return the table of differences between searches, each given with its task and metric."""
    rows = [
        (
            task,
            metric,
            difference.search,
            difference.rival,
            len(difference.algorithms),
            difference.validation.value,
            *difference.validation.ends,
            difference.test.value,
            *difference.test.ends,
        )
        for task, metric, difference in differences
    ]
    cells = [
        [
            difference.search,
            difference.rival,
            label(metric),
            listed(difference.algorithms),
            difference.validation.as_gain(),
            difference.test.as_gain(),
        ]
        for _, metric, difference in differences
    ]
    header = ["Yours", "Rival", "Metric", "Algorithms"]
    header += ["Validation difference", "Test difference"]
    note = (
        "These are means over the algorithms that both tuned, with intervals over families of "
        "datasets."
    )
    layout = Layout("Your search against each other search", header, cells, [note])
    return Table(
        "search_leads", pd.DataFrame(rows, columns=DIFFERENCE_COLUMNS), [layout], shown=bool(rows)
    )


def _place(standing: JointRanking, name: str) -> str:
    return f"place {standing.ranking.ranks.rank(method='min')[name]:.0f}"


def _sample_phrase(standing: JointRanking) -> str:
    families = counted(standing.ranking.blocks, "family", "families")
    return f"{counted(standing.datasets, 'dataset')} in {families}"


def _significance_sentence(results: TuningResults, standing: JointRanking, name: str) -> str:
    ranking = standing.ranking
    needed = blocks_needed(len(ranking.ranks), 1 - results.confidence)
    if ranking.blocks < needed:
        return f"A test of the differences would take {needed} families of datasets."
    beaten, ahead = ranking.beaten_by(name), ranking.ahead_of(name)
    return (
        f"It is shown to beat {len(beaten) or 'none'} of the others, and to lose to "
        f"{listed(ahead, 2) or 'none'}."
    )


def _cost_sentence(results: TuningResults, standing: JointRanking, name: str) -> str:
    model = standing.models[name]
    rows = results.all_searches
    algorithm_rows = rows[rows["algorithm"] == model.algorithm]
    if model.search == DEFAULT_ARM:
        seconds = algorithm_rows["default_plain_seconds"]
        return f"Its fit takes a median of {duration(seconds.median())}."
    seconds = algorithm_rows.loc[algorithm_rows["search"] == model.search, "tuned_plain_seconds"]
    return f"Its search takes a median of {duration(seconds.median())}."


def _picture(results: TuningResults, task: str, standing: JointRanking | None) -> Picture:
    name = f"standing_{task}"
    if standing is None:
        return Picture(name, style.placeholder("There is nothing to rank."), "", shown=False)
    metric = in_sentence(results.main_metric(task))
    title = f"Mean rank by test {metric} over {_sample_phrase(standing)} (1 is best)"
    figure = critical_difference(standing.ranking, title, marked=standing.new)
    return Picture(name, figure, CAPTION, opens=True)


def _layout(tidy: pd.DataFrame) -> Layout:
    rows = [
        [
            row.algorithm,
            row.arm,
            "yours" if row.own else "",
            label(row.metric),
            number(row.mean_rank, 2),
            str(row.beats),
            str(row.loses_to),
        ]
        for row in tidy.itertuples()
    ]
    header = ["Algorithm", "Search", "Whose", "Metric", "Mean rank", "Beats", "Loses to"]
    return Layout("Ranks in both studies", header, rows, [NOTE])
