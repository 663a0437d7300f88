"""Score a trial on its validation folds, and prune one whose first folds are far behind."""

import math

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.decisions.ensembling import residuals_of
from tuneworth.decisions.problem import CVProblem
from tuneworth.decisions.records import (
    NO_POSTPROCESSING,
    FoldResult,
    Postprocessing,
    ValidationScores,
)
from tuneworth.decisions.selection import CandidateModel

PRUNING_FOLDS = 2  # A trial may be pruned after each of its first folds, up to this many.
# Only a clear loser is pruned. Keeping just what did well on the first folds would bias the rest.
_STANDARD_ERRORS, _LEAST_EXCESS = 2, 0.02


def validation_scores(
    problem: CVProblem, algorithm: str, fits: list[FoldResult], stage: int
) -> ValidationScores:
    """Return the score on each validation fold. `fits` must be in the order of their folds."""
    scoring, folds = problem.scoring, problem.folds
    outputs = [problem.decode_outputs([fits[fold].outputs[stage]]) for fold in folds.validating]

    def by_fold(rule: Postprocessing) -> list[float | None]:
        scores = (
            scoring.validation_score(folds.rows_of([fold]), output, rule)
            for fold, output in enumerate(outputs)
        )
        return [score if math.isfinite(score) else None for score in scores]

    rows = folds.rows_of(folds.validating)
    rule = problem.postprocessor.fit([algorithm], rows, np.concatenate(outputs))
    if rule == NO_POSTPROCESSING:
        return ValidationScores(merits=by_fold(rule))
    return ValidationScores(merits=by_fold(rule), plain_merits=by_fold(NO_POSTPROCESSING))


def score_if_pruned(
    problem: CVProblem, fits: list[FoldResult], incumbent: CandidateModel
) -> float | None:
    """Return the score to expect of a trial that should be pruned, or None if it should go on.

    It is pruned if it trails the incumbent by the metric and, clearly, by squared error.
    """
    folds, stages = [fit.fold for fit in fits], range(len(fits[0].outputs))
    rows, theirs = problem.folds.rows_of(folds), incumbent.output(problem, folds)
    by_stage = [problem.decode_outputs(fit.outputs[stage] for fit in fits) for stage in stages]

    def losses(output: Array) -> Array:
        return np.asarray((residuals_of(problem.dataset, rows, output) ** 2).sum(axis=1))

    def score(output: Array) -> float:
        rule = problem.postprocessor.fit([incumbent.algorithm], rows, output)
        return problem.scoring.validation_score(rows, output, rule)

    ours = min(by_stage, key=lambda output: losses(output).sum())
    excess = losses(ours) - losses(theirs)
    noise = _STANDARD_ERRORS * excess.std() / math.sqrt(len(rows))
    if excess.mean() <= max(noise, _LEAST_EXCESS * losses(theirs).mean()):
        return None
    behind = score(theirs) - score(ours)
    return incumbent.validation_score() - behind if 0 < behind < math.inf else None
