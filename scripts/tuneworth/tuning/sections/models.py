"""This section of the report ranks the models, on each dataset and across datasets."""

from dataclasses import replace
from typing import Any

import pandas as pd

from tuneworth.core import wording
from tuneworth.core.wording import MISSING, counted, listed, number
from tuneworth.report import style
from tuneworth.report.critical_difference import critical_difference
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Picture, Section, Table
from tuneworth.report.terms import in_sentence, label
from tuneworth.stats.ranks import blocks_needed
from tuneworth.stats.table_sizes import ANY_SIZE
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
    "task",
    "metric",
    "model",
    "mean_rank",
    "datasets",
    "families",
    "differs_from_first",
]
NOTE = (
    f"{SELECTION_RULE} One that has no score on half the splits comes last. Paired tests of the "
    "test scores, with Holm's correction, decide which are worse than the first. The winner's "
    "score is optimistic when many compete. The constant predictor ignores the features."
)


@report_section(
    position=20, rule="write_advice", tables=["models", "ranks"], figures=["ranks_{task}"]
)
def advise_models(results: TuningResults) -> Section:
    """Return the section “Which model?”.

    With few datasets, it has a leaderboard and a finding for each. With many, it lists only each
    dataset's best model, and its findings come from the mean ranks across datasets.
    """
    models = results.models
    main_metrics = [results.main_metric(task) for task in results.tasks]
    by_dataset = dict(list(models[models["metric"].isin(main_metrics)].groupby("dataset")))
    rankings = [by_dataset[name] for name in results.settings.datasets if name in by_dataset]
    is_detailed = bool(rankings) and results.has_few_datasets
    if is_detailed:
        layouts = [_leaderboard(ranking) for ranking in rankings]
        findings = [_recommendation(ranking) for ranking in rankings]
    else:
        layouts = [_best_models_layout(rankings)]
        findings = []
    layouts[-1] = replace(layouts[-1], notes=[NOTE])
    blocks: list[Block] = [
        Table("models", models, layouts, folded=not is_detailed, shown=bool(rankings))
    ]
    if not rankings:
        blocks.append("No replicate has a score, so no model can be recommended.")
    ranks = []
    for task in results.tasks:
        rows, sentence, picture = _ranks_across_datasets(results, task)
        ranks += rows
        blocks.append(picture)
        if rows and not is_detailed:
            findings.append(sentence)
        if not rows and sentence not in blocks:
            blocks.append(sentence)
    blocks.append(_ranks_table(pd.DataFrame(ranks, columns=RANK_COLUMNS)))
    blocks.append("The target “models” saves each dataset's first model as a fitted pipeline.")
    return Section("Which model?", findings, blocks)


def _model_name(row: Any) -> str:
    return f"{row.algorithm} ({row.arm})"


def _recommendation(rows: pd.DataFrame) -> str:
    """Return sentences on one dataset's best model, and on how the other models compare."""
    best = next(rows.itertuples())
    place = "comes first" if len(rows) > 1 else "is the only algorithm with results"
    opening = (
        f"On {best.dataset}, {_model_name(best)} {place}. "
        f"Its test {in_sentence(best.metric)} is {number(best.test)}, against "
        f"{number(best.baseline)} for a constant predictor."
    )
    if best.standing == USELESS:
        return f"{opening} That is no better, so it cannot be recommended."
    if len(rows) == 1:
        return opening
    if best.replicates < 2:
        return f"{opening} One replicate is too few to distinguish it from the others."
    if better := _algorithms_with_standing(rows, BETTER):
        return f"{opening} On the test rows, though, it loses to {listed(better, 4)}."
    sentences = [opening]
    if tied := _algorithms_with_standing(rows, TIED):
        others = "any of the others" if _ties_with_all(tied, rows) else listed(tied, 4)
        sentences.append(f"It is not significantly different from {others}.")
    if incomplete := _algorithms_with_standing(rows, INCOMPLETE):
        sentences.append(f"Too few splits have a score to compare it with {listed(incomplete, 4)}.")
    elif not tied:
        sentences.append("Every other algorithm with results scores worse.")
    return " ".join(sentences)


def _algorithms_with_standing(rows: pd.DataFrame, standing: str) -> list[str]:
    return list(rows.loc[rows["standing"] == standing, "algorithm"])


def _ties_with_all(tied: list[str], rows: pd.DataFrame) -> bool:
    """Return whether there are several other models, and the best one is tied with all of them."""
    return len(tied) > 1 and len(tied) == len(rows) - 1


def _leaderboard(rows: pd.DataFrame) -> Layout:
    """Return the table of one dataset's ranked models, followed by the constant predictor."""
    best = next(rows.itertuples())
    cells = [
        [
            str(row.rank),
            _model_name(row),
            row.standing,
            number(row.validation),
            number(row.test),
            number(row.default),
            number(row.tuned),
            str(row.replicates),
        ]
        for row in rows.itertuples()
    ]
    cells.append(["", "Constant predictor", "", MISSING, number(best.baseline), *[MISSING] * 3])
    header = ["Rank", "Model", "Standing", "Validation", "Test", "Test, default", "Test, tuned"]
    title = f"Models on {best.dataset}, by {in_sentence(best.metric)}"
    return Layout(title, [*header, "Replicates"], cells, part=best.dataset)


def _best_models_layout(datasets: list[pd.DataFrame]) -> Layout:
    """Return a table with the best model of each dataset, from each dataset's ranked models."""
    cells = []
    for rows in datasets:
        best = next(rows.itertuples())
        tied = _algorithms_with_standing(rows, TIED)
        scores = map(number, (best.validation, best.test, best.baseline))
        others = "any other" if _ties_with_all(tied, rows) else listed(tied, 4)
        choice = (
            _model_name(best)
            if best.standing == BEST
            else f"none: {_model_name(best)} is {USELESS}"
        )
        cells.append([best.dataset, label(best.metric), choice, *scores, others])
    header = [
        "Dataset",
        "Metric",
        "Model to use",
        "Validation",
        "Test",
        "Constant predictor",
    ]
    return Layout(
        "The first model on each dataset", [*header, ("Not significantly different from")], cells
    )


def _ranks_across_datasets(
    results: TuningResults, task: str
) -> tuple[list[tuple[Any, ...]], str, Picture]:
    """Return a task's mean ranks as table rows, a sentence and a critical difference diagram.

    If the models cannot be ranked, there are no rows, and the sentence says why.
    """
    metric = results.main_metric(task)
    name = f"ranks_{task}"
    replicates = results.for_headlines(results.replicates)
    result = rank_across_datasets(replicates, metric, results.families, results.confidence)
    if result is None:
        reason = "Ranking algorithms across datasets needs results on two or more of one task."
        return [], reason, Picture(name, style.placeholder(reason), reason, shown=False)
    ranking, n_datasets = result
    models = list(ranking.ranks.index)
    first = models[0]
    differs = {model: model != first and ranking.differ(first, model) for model in models}
    sample = f"{counted(n_datasets, 'dataset')} in {counted(ranking.blocks, 'family', 'families')}"
    if (size := results.headline_size(task)) != ANY_SIZE:
        sample += f", of {size.phrase}"
    title = f"Mean rank by test {in_sentence(metric)} over {sample} (1 is best)"

    tied = [model for model in models[1:] if not differs[model]]
    caption = (
        "A bar joins models that Wilcoxon's test, with Holm's correction, cannot tell apart. "
        f"Overall p: {wording.p_value(ranking.friedman_p)}."
    )
    others = "any of the others" if len(tied) == len(models) - 1 else listed(tied, 3)
    significance = (
        f"It is not significantly different from {others}."
        if tied
        else "It differs from every other model."
    )
    needed = blocks_needed(len(models), 1 - results.confidence)
    if ranking.blocks < needed:
        significance = (
            f"The sample is too small to test the differences: that needs {needed} families of "
            "datasets."
        )
        caption = significance
    absent = [
        algorithm
        for algorithm in results.plan.algorithms_of(task)
        if f"{algorithm} (tuned)" not in models
    ]
    if absent:
        caption += f" Left out for lack of results: {listed(absent)}."
    if n_datasets < replicates.loc[replicates["task"] == task, "dataset"].nunique():
        caption += " Datasets on which some algorithm has no score are left out."
    rows = [
        (task, metric, model, rank, n_datasets, ranking.blocks, differs[model])
        for model, rank in ranking.ranks.items()
    ]
    sentence = f"In {task}, {first} has the best mean rank over {sample}. {significance}"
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
