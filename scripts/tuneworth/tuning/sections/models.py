"""Which model: the choice on each dataset, and the ranks across datasets."""

from dataclasses import replace
from typing import Any

import pandas as pd

from tuneworth.core import wording
from tuneworth.core.wording import MISSING, counted, listed, number
from tuneworth.report import style
from tuneworth.report.critical_difference import critical_difference
from tuneworth.report.declarations import Makes
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Picture, Section, Table
from tuneworth.report.terms import in_sentence, label
from tuneworth.stats.ranks import blocks_needed
from tuneworth.tuning.analysis.models import (
    BEST,
    BETTER,
    INCOMPLETE,
    SELECTION_RULE,
    TIED,
    USELESS,
    rank_across_datasets,
)
from tuneworth.tuning.analysis.results import TuningResults

RANK_COLUMNS = [
    *("task", "metric", "model"),
    *("mean_rank", "datasets", "families", "differs_from_first"),
]
NOTE = (
    f"{SELECTION_RULE} One that lacks half the splits comes last. Test scores, paired and with "
    "Holm's correction, decide which are worse than the first. The winner's score is optimistic "
    "when many compete. The constant predictor ignores the features."
)


@Makes(position=20, rule="write_advice", tables=["models", "ranks"], figures=["ranks_{task}"])
def advise_models(results: TuningResults) -> Section:
    models = results.models
    main = models[models["metric"].isin(list(map(results.main_metric, results.tasks)))]
    datasets = dict(list(main.groupby("dataset", sort=False)))
    ordered = [datasets[name] for name in results.settings.datasets if name in datasets]
    few = bool(ordered) and results.has_few_datasets
    layouts = [_leaderboard(rows) for rows in ordered] if few else [_winners(ordered)]
    layouts[-1] = replace(layouts[-1], notes=[NOTE])
    findings = [_recommendation(rows) for rows in ordered] if few else []
    blocks: list[Block] = [Table("models", models, layouts, folded=not few, shown=bool(ordered))]
    blocks += [] if ordered else ["No replicate has a score, so no model can be recommended."]
    ranks = []
    for task in results.tasks:
        rows, sentence, picture = _across_datasets(results, task)
        ranks += rows
        findings += [sentence] if rows and not few else []
        blocks += [picture] if rows or sentence in blocks else [picture, sentence]
    blocks.append(_ranks_table(pd.DataFrame(ranks, columns=RANK_COLUMNS)))
    blocks.append("The target “models” saves each dataset's first model as a fitted pipeline.")
    return Section("Which model?", findings, blocks)


def _name(row: Any) -> str:
    return f"{row.algorithm} ({row.arm})"


def _recommendation(rows: pd.DataFrame) -> str:
    best, tied = next(rows.itertuples()), rows[rows["standing"] == TIED]
    sentence = (
        f"On {best.dataset}, {_name(best)} "
        f"{'comes first' if len(rows) > 1 else 'is the only algorithm with results'}. "
        f"Its test {in_sentence(best.metric)} is {number(best.test)}, against "
        f"{number(best.baseline)} for a constant predictor."
    )
    if best.standing == USELESS:
        return f"{sentence} That is no better, so it cannot be recommended."
    if len(rows) == 1:
        return sentence
    if best.replicates < 2:
        return f"{sentence} One replicate cannot tell it from the others."
    if not (better := rows.loc[rows["standing"] == BETTER, "algorithm"]).empty:
        return f"{sentence} On the test parts, though, it loses to {listed(better, 4)}."
    others = "any of the others" if len(tied) == len(rows) - 1 > 1 else listed(tied["algorithm"], 4)
    sentences = [sentence, *[f"The sample cannot tell it from {others}."] * (not tied.empty)]
    if not (incomplete := rows.loc[rows["standing"] == INCOMPLETE, "algorithm"]).empty:
        sentences.append(f"Too few splits have a score to compare it with {listed(incomplete, 4)}.")
    elif tied.empty:
        sentences.append("Every other algorithm with results scores worse.")
    return " ".join(sentences)


def _leaderboard(rows: pd.DataFrame) -> Layout:
    best = next(rows.itertuples())
    cells = [
        [
            *(str(row.rank), _name(row), row.standing),
            *(number(row.validation), number(row.test)),
            *(number(row.default), number(row.tuned), str(row.replicates)),
        ]
        for row in rows.itertuples()
    ]
    cells.append(["", "Constant predictor", "", MISSING, number(best.baseline), *[MISSING] * 3])
    header = ["Rank", "Model", "Standing", "Validation", "Test", "Test, default", "Test, tuned"]
    title = f"Models on {best.dataset}, by {in_sentence(best.metric)}"
    return Layout(title, [*header, "Replicates"], cells, part=best.dataset)


def _winners(datasets: list[pd.DataFrame]) -> Layout:
    cells = []
    for rows in datasets:
        best, tied = next(rows.itertuples()), rows.loc[rows["standing"] == TIED, "algorithm"]
        scores = map(number, (best.validation, best.test, best.baseline))
        others = "any other" if len(tied) == len(rows) - 1 > 1 else listed(tied, 4)
        choice = _name(best) if best.standing == BEST else f"none: {_name(best)} is {USELESS}"
        cells.append([best.dataset, label(best.metric), choice, *scores, others])
    header = [
        "Dataset",
        "Metric",
        "Model to use",
        "Validation",
        "Test",
        "Constant predictor",
    ]
    return Layout("The first model on each dataset", [*header, "Cannot be told from"], cells)


def _across_datasets(
    results: TuningResults, task: str
) -> tuple[list[tuple[Any, ...]], str, Picture]:
    metric, name = results.main_metric(task), f"ranks_{task}"
    result = rank_across_datasets(results.replicates, metric, results.families, results.confidence)
    if result is None:
        lacking = "Ranking algorithms across datasets needs results on two or more of one task."
        return [], lacking, Picture(name, style.placeholder(lacking), lacking, shown=False)
    ranking, datasets = result
    models, first = list(ranking.ranks.index), ranking.ranks.index[0]
    differs = {model: model != first and ranking.differ(first, model) for model in models}
    sample = f"{counted(datasets, 'dataset')} in {counted(ranking.blocks, 'family', 'families')}"
    title = f"Mean rank by test {in_sentence(metric)} over {sample} (1 is best)"

    tied = [model for model in models[1:] if not differs[model]]
    caption = (
        "A bar joins models that Wilcoxon's test, with Holm's correction, cannot tell apart. "
        f"Overall p: {wording.p_value(ranking.friedman_p)}."
    )
    others = "any of the others" if len(tied) == len(models) - 1 else listed(tied, 3)
    doubt = f"It cannot be told from {others}." if tied else "It differs from every other model."
    if ranking.blocks < (needed := blocks_needed(len(models), 1 - results.confidence)):
        caption = doubt = (
            f"The sample is too small to test the differences: that needs {needed} families of "
            "datasets."
        )
    absent = [a for a in results.plan.algorithms_of(task) if f"{a} (tuned)" not in models]
    if absent:
        caption += f" Left out for lack of results: {listed(absent)}."
    if datasets < len(results.plan.datasets_of(task)):
        caption += " Datasets on which some algorithm has no score are left out."
    rows = [
        (task, metric, model, rank, datasets, ranking.blocks, differs[model])
        for model, rank in ranking.ranks.items()
    ]
    sentence = f"In {task}, {first} has the best mean rank over {sample}. {doubt}"
    return rows, sentence, Picture(name, critical_difference(ranking, title), caption)


def _ranks_table(ranks: pd.DataFrame) -> Table:
    rows = [
        [row.task, row.model, number(row.mean_rank, 2), "yes" if row.differs_from_first else "no"]
        for row in ranks.itertuples()
    ]
    header = ["Task", "Model", "Mean rank", "Shown to differ from the first"]
    notes = ["Ranks need two or more datasets of a task. Each family counts once."]
    layout = Layout("Mean ranks across datasets", header, rows, notes)
    return Table("ranks", ranks, [layout], folded=True, shown=bool(rows))
