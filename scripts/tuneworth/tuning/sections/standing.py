"""Where a new algorithm or search stands, under `tuning.compare_with`."""

from collections.abc import Iterator

import pandas as pd

from tuneworth.core.wording import counted, duration, listed, number
from tuneworth.report import style
from tuneworth.report.critical_difference import critical_difference
from tuneworth.report.declarations import Makes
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
    *("task", "metric", "algorithm", "arm", "mean_rank", "datasets", "families"),
    *("own", "beats", "loses_to"),
]
LEAD_COLUMNS = [
    *("task", "metric", "search", "rival", "algorithms"),
    *("validation", "validation_low", "validation_high", "test", "test_low", "test_high"),
]
NOTE = (
    "Rank 1 is the best test score on a family of datasets. The last two columns count the others "
    "that Wilcoxon's test, with Holm's correction over all pairs, tells it from."
)
CAPTION = "What is new is in red. A bar joins those that are not shown to differ."
_TOLD = 3  # of the user's entrants, in sentences


@Makes(
    position=5,
    rule="write_advice",
    tables=["standing", "search_leads"],
    figures=["standing_{task}"],
    only_with="joined",
)
def rank_newcomers(results: TuningResults) -> Section:
    joined = results.plan.joined
    assert joined is not None
    theirs, leads = results.compared, []
    rows: list[Row] = []
    findings: list[str] = []
    instructions: list[Instruction] = []
    blocks: list[Block] = [f"The others are those of {joined.title}, on the same splits."]
    for task in results.tasks:
        standings = {
            metric: rank_jointly(
                results.all_searches, theirs, metric, results.families, results.confidence
            )
            for metric in results.settings.metrics.of(task)
        }
        for metric, standing in standings.items():
            rows += [{"task": task, "metric": metric} | row for row in _rows(standing)]
        main = standings[results.main_metric(task)]
        metric = results.main_metric(task)
        found = list(
            search_differences(
                results.all_searches, theirs, metric, results.families, results.confidence
            )
        )
        leads += [(task, metric, lead) for lead in found]
        first, *others = _sentences(results, task, main)
        others[:0] = map(_lead, found)
        findings += [first, *others]
        instructions.append(
            Instruction(
                f"Where yours stands in {task}", first, others[: len(found)], others[len(found) :]
            )
        )
        blocks.append(_picture(results, task, main))
    tidy = pd.DataFrame(rows, columns=COLUMNS)
    blocks.append(Table("standing", tidy, [_layout(tidy)], shown=bool(rows)))
    blocks.append(_leads_table(leads))
    return Section("Where does yours stand?", findings, blocks, instructions=instructions)


def _rows(standing: JointRanking | None) -> Iterator[Row]:
    if standing is None:
        return
    ranking = standing.ranking
    for name, rank in ranking.ranks.items():
        entrant = standing.models[name]
        yield {
            **{"algorithm": entrant.algorithm, "arm": entrant.search, "own": entrant.is_own},
            **{"mean_rank": rank, "datasets": standing.datasets, "families": ranking.blocks},
            **{"beats": len(ranking.beaten_by(name)), "loses_to": len(ranking.ahead_of(name))},
        }


def _sentences(results: TuningResults, task: str, standing: JointRanking | None) -> Iterator[str]:
    if standing is None:
        yield f"In {task}, too few splits have a score in both studies to rank yours."
        return
    ranks = standing.ranking.ranks
    own = standing.new or [name for name, entrant in standing.models.items() if entrant.is_own]
    if not (ranked := [name for name in ranks.index if name in own]):
        yield f"Too few splits have a score to rank {listed(own, _TOLD)}."
        return
    best, *others = ranked
    metric = in_sentence(results.main_metric(task))
    yield (
        f"{best} takes {_place(standing, best)} of {len(ranks)} by test {metric}, over "
        f"{_sample(standing)}."
    )
    yield _differences(results, standing, best)
    yield _cost(results, standing, best)
    if others:
        places = listed((f"{name} takes {_place(standing, name)}" for name in others), _TOLD)
        yield f"Of your others, {places}."
    if lost := len(results.plan.datasets_of(task)) - standing.datasets:
        yield f"The ranks leave out {counted(lost, 'dataset')} where some algorithm has no score."
    if standing.unranked:
        yield f"Too few splits have a score to rank {listed(standing.unranked, _TOLD)}."


def _lead(lead: SearchDifference) -> str:
    return (
        f"On the same {counted(len(lead.algorithms), 'algorithm')}, {lead.search} scores "
        f"{lead.validation.as_gain()} over {lead.rival} on validation, and {lead.test.as_gain()} "
        "on the test rows."
    )


def _leads_table(leads: list[tuple[str, str, SearchDifference]]) -> Table:
    rows = [
        (
            *(task, metric, one.search, one.rival, len(one.algorithms)),
            *(one.validation.value, *one.validation.ends, one.test.value, *one.test.ends),
        )
        for task, metric, one in leads
    ]
    cells = [
        [
            *(one.search, one.rival, label(metric), listed(one.algorithms)),
            *(one.validation.as_gain(), one.test.as_gain()),
        ]
        for _, metric, one in leads
    ]
    header = ["Yours", "Rival", "Metric", "Algorithms"]
    header += ["Lead on validation", "Lead on the test rows"]
    note = "Means over the algorithms that both tuned, with intervals over families of datasets."
    layout = Layout("Your search against each rival", header, cells, [note])
    return Table(
        "search_leads", pd.DataFrame(rows, columns=LEAD_COLUMNS), [layout], shown=bool(rows)
    )


def _place(standing: JointRanking, name: str) -> str:
    return f"place {standing.ranking.ranks.rank(method='min')[name]:.0f}"


def _sample(standing: JointRanking) -> str:
    families = counted(standing.ranking.blocks, "family", "families")
    return f"{counted(standing.datasets, 'dataset')} in {families}"


def _differences(results: TuningResults, standing: JointRanking, name: str) -> str:
    ranking = standing.ranking
    if ranking.blocks < (needed := blocks_needed(len(ranking.ranks), 1 - results.confidence)):
        return f"That is too few to test the differences, which takes {needed} families."
    beaten, ahead = ranking.beaten_by(name), ranking.ahead_of(name)
    return (
        f"It is shown to beat {len(beaten) or 'none'} of the others, and to lose to "
        f"{listed(ahead, 2) or 'none'}."
    )


def _cost(results: TuningResults, standing: JointRanking, name: str) -> str:
    entrant, rows = standing.models[name], results.all_searches
    own = rows[rows["algorithm"] == entrant.algorithm]
    if entrant.search == DEFAULT_ARM:
        return f"Its fit takes a median of {duration(own['default_plain_seconds'].median())}."
    seconds = own.loc[own["search"] == entrant.search, "tuned_plain_seconds"]
    return f"Its search takes a median of {duration(seconds.median())}."


def _picture(results: TuningResults, task: str, standing: JointRanking | None) -> Picture:
    name = f"standing_{task}"
    if standing is None:
        return Picture(name, style.placeholder("There is nothing to rank."), "", shown=False)
    metric = in_sentence(results.main_metric(task))
    title = f"Mean rank by test {metric} over {_sample(standing)} (1 is best)"
    figure = critical_difference(standing.ranking, title, marked=standing.new)
    return Picture(name, figure, CAPTION, opens=True)


def _layout(tidy: pd.DataFrame) -> Layout:
    rows = [
        [
            *(row.algorithm, row.arm, "yours" if row.own else "", label(row.metric)),
            *(number(row.mean_rank, 2), str(row.beats), str(row.loses_to)),
        ]
        for row in tidy.itertuples()
    ]
    header = ["Algorithm", "Search", "Whose", "Metric", "Mean rank", "Beats", "Loses to"]
    return Layout("The standing", header, rows, [NOTE])
