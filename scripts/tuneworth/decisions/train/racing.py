"""A trial's validation: its merits by fold, and whether its first folds show it to be hopeless."""

import math

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.decisions.blending import residuals_of
from tuneworth.decisions.choices import Candidate
from tuneworth.decisions.problem import Problem
from tuneworth.decisions.records import Fit, Validation

RACED_FOLDS = 2  # after each of which a trial may be dropped
# Only a clear loser goes. To keep whatever did well on the first folds would flatter the rest.
_STANDARD_ERRORS, _LEAST_EXCESS = 2, 0.02


def validate(problem: Problem, fits: list[Fit], stage: int) -> Validation:
    """`fits` are in the order of their folds."""
    scoring, folds = problem.scoring, problem.folds
    outputs = [problem.unpack([fits[fold].outputs[stage]]) for fold in folds.validating]

    def merits(threshold: float | None) -> list[float | None]:
        found = (scoring.merit(folds.rows_of([n]), one, threshold) for n, one in enumerate(outputs))
        return [merit if math.isfinite(merit) else None for merit in found]

    if not scoring.fits_threshold:
        return Validation(merits=merits(None))
    threshold = scoring.best_threshold(folds.rows_of(folds.validating), np.concatenate(outputs))
    return Validation(merits=merits(threshold), plain_merits=merits(None))


def hopeless_merit(
    problem: Problem, fits: list[Fit], stages: int, rival: Candidate
) -> float | None:
    """The merit to expect of it, if it loses both by the metric and, clearly, by squared error."""
    folds = [fit.fold for fit in fits]
    rows, theirs = problem.folds.rows_of(folds), rival.output(problem, folds)
    by_stage = [problem.unpack(fit.outputs[stage] for fit in fits) for stage in range(stages)]

    def losses(output: Array) -> Array:
        return np.asarray((residuals_of(problem.dataset, rows, output) ** 2).sum(axis=1))

    def merit(output: Array) -> float:
        return problem.scoring.merit(rows, output, problem.scoring.best_threshold(rows, output))

    ours = min(by_stage, key=lambda output: losses(output).sum())
    excess = losses(ours) - losses(theirs)
    noise = _STANDARD_ERRORS * excess.std() / math.sqrt(len(rows))
    if excess.mean() <= max(noise, _LEAST_EXCESS * losses(theirs).mean()):
        return None
    behind = merit(theirs) - merit(ours)
    return rival.merit() - behind if 0 < behind < math.inf else None
