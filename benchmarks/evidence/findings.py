"""This module computes the findings of the shipped studies from their scores."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from tuneworth.evidence import load_scores, shipped
from tuneworth.evidence.records import (
    AlgorithmFinding,
    BestModelFinding,
    SearchSetup,
    ShippedFindings,
)
from tuneworth.evidence.shipped import MIN_GAIN
from tuneworth.pipeline.evidence_plans import plan_of_study
from tuneworth.stats.gains import with_gains
from tuneworth.stats.settings import AnalysisSettings
from tuneworth.stats.table_sizes import HEADLINE_SIZE, SIZE_RANGES
from tuneworth.tuning.analysis.summaries import summarise_best_models, summarise_verdict
from tuneworth.tuning.analysis.verdicts import dataset_verdicts, family_verdicts, of_size

CONFIDENCE = 0.95
# The algorithms of the study of searches have their findings in the practical study.
STUDIES = (shipped.PRACTICAL, shipped.CATBOOST, shipped.LONG, shipped.PAPER)
# Only these studies have several algorithms on the same splits, scored by the same metric.
STUDIES_OF_SEVERAL = (shipped.PRACTICAL, shipped.PAPER)
SIZES = (HEADLINE_SIZE, *SIZE_RANGES)


@cache
def shipped_gains(study: str) -> pd.DataFrame:
    """Return a study's scores and gains in each task's first metric, with the column `rows`.

    In the study `long`, each search has its own metric, and the test rows lie outside the table.
    """
    scores = load_scores(study)
    if study == shipped.LONG:
        return with_gains(scores).assign(metric="mixed", rows=scores["n_train"])
    main_metrics = [metrics[0] for metrics in shipped.shipped_study(study).metrics.values()]
    scores = scores[scores["metric"].isin(main_metrics)].reset_index(drop=True)
    return with_gains(scores).assign(rows=scores["n_train"] + scores["n_test"])


def by_dataset(scores: pd.DataFrame, column: str) -> dict[str, Any]:
    """Return a column that is the same in all rows of a dataset, such as its family."""
    return dict(scores.groupby("dataset")[column].first())


def compute_findings() -> ShippedFindings:
    return ShippedFindings(
        best_models=[finding for study in STUDIES_OF_SEVERAL for finding in _best_models(study)],
        algorithms=[finding for study in STUDIES for finding in _algorithm_findings(study)],
    )


def _setup(study: str) -> SearchSetup:
    if study == shipped.LONG:
        trials = shipped_gains(study)["trials"]
        return SearchSetup(
            spaces=study, search="bayesian or random", trials=trials.min(), most_trials=trials.max()
        )
    finished = shipped.shipped_study(study)
    return SearchSetup(
        spaces=finished.spaces,
        search=finished.searches[0],
        trials=finished.protocol.trials,
        default_trials=finished.protocol.default_trials,
    )


def _algorithm_findings(study: str) -> Iterator[AlgorithmFinding]:
    scores = shipped_gains(study)
    families, rows = by_dataset(scores, "family"), by_dataset(scores, "rows")
    spaces = {}
    if study != shipped.LONG:
        plan = plan_of_study(shipped.shipped_study(study), Path("unused")).tuning
        spaces = {name: algorithm.space for name, algorithm in plan.algorithms.items()}
    verdicts = dataset_verdicts(scores, MIN_GAIN, CONFIDENCE)
    for (task, algorithm, metric), own in verdicts.groupby(["task", "algorithm", "metric"]):
        summaries = [
            summarise_verdict(row, size)
            for size in SIZES
            for row in family_verdicts(
                of_size(own, rows, size), families, MIN_GAIN, CONFIDENCE
            ).itertuples()
        ]
        yield AlgorithmFinding(
            study=study,
            setup=_setup(study),
            task=task,
            algorithm=algorithm,
            metric=None if study == shipped.LONG else metric,
            space=spaces.get(algorithm),
            most_rows=own["dataset"].map(rows).max(),
            summaries=summaries,
        )


def _best_models(study: str) -> Iterator[BestModelFinding]:
    scores = shipped_gains(study)
    families, rows = by_dataset(scores, "family"), by_dataset(scores, "rows")
    analysis = AnalysisSettings(min_gain=MIN_GAIN, confidence=CONFIDENCE)
    for size, (_, of_task) in product(SIZES, scores.groupby("task")):
        sized = of_size(of_task, rows, size)
        if finding := summarise_best_models(sized, families, size, _setup(study), analysis):
            yield finding
