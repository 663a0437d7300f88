"""How networks and repeats are ranked. Only validation scores take part."""

import math

from tuneworth.core.status import OK
from tuneworth.networks.records import NetworkResult, NetworkTrial, SearchRecord


def as_trial(result: NetworkResult, objective: str, overhead: float) -> NetworkTrial:
    validation = result.validation
    return NetworkTrial(
        params=result.params,
        seed=result.seed,
        status=result.status,
        seconds=result.seconds,
        overhead=round(overhead, 6),
        validation=getattr(validation, objective, None),
        brier=validation.mse if validation else None,
        one_class=validation is not None and validation.one_class,
        test=getattr(result.test, objective, None),
    )


def rank(trial: NetworkTrial) -> tuple[float, float, int]:
    """Higher is better: the objective, then a lower Brier score, then the seed (a seeded hash)."""
    if trial.validation is None or trial.brier is None:
        return -math.inf, -math.inf, trial.seed
    return trial.validation, -trial.brier, trial.seed


def median_repeat(searches: list[SearchRecord]) -> SearchRecord | None:
    """The repeat whose winner ranks in the middle; of two in the middle, the worse."""
    finished = [search for search in searches if search.status == OK]
    ranked = sorted(finished, key=lambda search: (rank(search.best), search.repeat))
    return ranked[(len(ranked) - 1) // 2] if ranked else None
