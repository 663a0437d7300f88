"""This part of the report shows, beside Tables 2 and 3, how far single datasets decide them."""

from collections.abc import Iterator

import pandas as pd

from tuneworth.core.wording import counted, number
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Section, Table
from tuneworth.report.terms import in_sentence, label
from tuneworth.tuning.analysis.influence import (
    compare_rankings,
    influence_on_means,
    largest_shifts,
)
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.sections.paper_tables import PAPER_TITLE


@report_section(position=71, rule="write_tuning_tables", tables=["table2_influence"])
def tabulate_influence(results: TuningResults) -> Section:
    """Return the table that follows Table 2, with each mean's most influential dataset."""
    influence = influence_on_means(results.replicates)
    main = influence[influence["metric"].isin(list(map(results.main_metric, results.tasks)))]
    is_shown = not results.has_few_datasets and not main.empty
    table = Table("table2_influence", influence, [_influence_layout(main)], shown=is_shown)
    return Section(PAPER_TITLE, list(influence_sentences(main)) if is_shown else [], [table])


@report_section(position=73, rule="write_tuning_tables", tables=["table3_stability"])
def tabulate_stability(results: TuningResults) -> Section:
    """Return the table that follows Table 3, with a ranking that no single family decides."""
    rankings = pd.concat(
        [
            compare_rankings(rows, results.main_metric(task), results.families)
            for task, rows in results.replicates.groupby("task")
        ]
    )
    findings = [stability_sentence(rows) for _, rows in rankings.groupby("task")]
    blocks: list[Block] = [
        Table("table3_stability", rankings, [_ranking_layout(rankings)], shown=bool(findings))
    ]
    return Section(PAPER_TITLE, findings, blocks)


def influence_sentences(influence: pd.DataFrame) -> Iterator[str]:
    """Yield for each task a sentence on the mean that one dataset moves the most."""
    for _, rows in influence.groupby("task"):
        row = rows.loc[(rows["mean"] - rows["mean_without_it"]).abs().idxmax()]
        yield (
            f"{row['algorithm']}'s mean improvement in {in_sentence(row['metric'])} is "
            f"{number(row['mean'], 1)}%, and {number(row['mean_without_it'], 1)}% without "
            f"{row['dataset']}, where its default scores {number(row['default'])} and its tuned "
            f"model {number(row['tuned'])}."
        )


def stability_sentence(ranking: pd.DataFrame) -> str:
    """Say how far leaving out one family moves an algorithm in each of a task's two rankings."""
    by_gain, by_hp_score = largest_shifts(ranking)
    return (
        f"Leaving out one group of related datasets moves a {ranking['task'].iloc[0]} algorithm by "
        f"up to {counted(by_hp_score, 'place')} in the order by hp_score, and by up to "
        f"{counted(by_gain, 'place')} in the order by the mean rank of its gain."
    )


def _influence_layout(influence: pd.DataFrame) -> Layout:
    rows = [
        [
            row.algorithm,
            label(row.metric),
            number(row.mean, 1),
            number(row.mean_without_it, 1),
            number(row.median, 1),
            number(row.median_without_it, 1),
            row.dataset,
            number(row.default),
            number(row.tuned),
        ]
        for row in influence.itertuples()
    ]
    header = ["Algorithm", "Metric", "Mean", "Mean without it", "Median", "Median without it"]
    header += ["Most influential dataset", "Its default score", "Its tuned score"]
    note = (
        "The means and medians are percent improvements. The two scores are those "
        "of the dataset's most extreme split. The default score is the divisor, and 0.001 stands "
        "in for 0. table2_influence.csv has every metric."
    )
    return Layout("Improvements without their most influential dataset", header, rows, [note])


def _ranking_layout(rankings: pd.DataFrame) -> Layout:
    rows = [
        [
            row.task,
            row.algorithm,
            number(row.mean_rank, 2),
            number(row.place, 0),
            _places(row.best_place, row.worst_place),
            number(row.hp_place, 0),
            _places(row.best_hp_place, row.worst_hp_place),
        ]
        for row in rankings.itertuples()
    ]
    header = ["Task", "Algorithm", "Mean rank of its gain", "Place", "Without one family"]
    header += ["Place by hp_score", "By hp_score, without one family"]
    note = (
        "In each family of datasets, the algorithms are ranked by what tuning gained in the task's "
        "first metric, so that no family can weigh more than another. Like hp_score, this covers "
        "tables of every size, and says which algorithm gains most, not which scores best."
    )
    return Layout("A stable ranking, beside that by hp_score", header, rows, [note])


def _places(best: float, worst: float) -> str:
    return " to ".join(dict.fromkeys([number(best, 0), number(worst, 0)]))
