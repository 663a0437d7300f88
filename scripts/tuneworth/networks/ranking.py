"""These functions rank networks and repeats of a search, by validation scores only."""

import math

from tuneworth.core.status import OK
from tuneworth.networks.records import NetworkResult, NetworkTrial, SearchRecord
from tuneworth.networks.settings import R2


def as_trial(result: NetworkResult, objective: str, overhead: float) -> NetworkTrial:
    """Turn a training result into a trial, which keeps the scores of the search's objective.

    `overhead` is the time in seconds that the search took to propose the trial.
    """
    validation = result.validation
    return NetworkTrial(
        params=result.params,
        seed=result.seed,
        status=result.status,
        seconds=result.seconds,
        overhead=round(overhead, 6),
        validation=getattr(validation, objective, None),
        brier=validation.mse if validation and objective != R2 else None,
        one_class=validation is not None and validation.one_class,
        test=getattr(result.test, objective, None),
    )


def ranking_key(trial: NetworkTrial) -> tuple[float, float, int]:
    """Return a sort key that is greater for a better trial.

    Trials are ordered by their validation score, then by a lower Brier score, and then by their
    seed, which is a hash of their hyperparameters. A trial that was pruned, or has no score, ranks
    lowest. A regression has no Brier score.
    """
    if trial.validation is None or trial.pruned_at:
        return -math.inf, -math.inf, trial.seed
    return trial.validation, -(trial.brier or 0), trial.seed


def median_repeat(repeats: list[SearchRecord]) -> SearchRecord | None:
    """Return the successful repeat whose best trial ranks in the middle, or None if there is none.

    With an even number of repeats, the worse of the two in the middle is returned.
    """
    finished = [record for record in repeats if record.status == OK]
    ranked = sorted(finished, key=lambda record: (ranking_key(record.best), record.repeat))
    return ranked[(len(ranked) - 1) // 2] if ranked else None
