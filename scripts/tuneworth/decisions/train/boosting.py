"""A tuned booster is fitted once a fold, and scored after each of several numbers of rounds."""

import time
from dataclasses import replace
from typing import NamedTuple

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.splits import Split
from tuneworth.decisions.blending import residuals_of
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.train.fitted import Fitted
from tuneworth.decisions.train.fitting import fit_configuration

STAGES = [25, 50, 100, 200, 400, 800, 1600]
_FIRST_TRY = 8  # rounds times the learning rate
_USUAL_RATE = 0.1
_STILL_IMPROVING = 0.99  # the last stage's error, over that of the one before
_LONGER = 2  # stages that another try adds


class Staged(NamedTuple):
    fitted: Fitted
    rounds: list[int]
    outputs: list[Array]  # after each of those


def fit_stages(
    configuration: Configuration, dataset: Dataset, split: Split, rounds: list[int]
) -> Staged:
    fitted = fit_configuration(replace(configuration, rounds=rounds[-1]), dataset, split[0])
    outputs = fitted.outputs_after(rounds, configuration.library, dataset, split[1])
    return Staged(fitted, rounds, outputs)


def find_stages(
    configuration: Configuration, dataset: Dataset, split: Split, time_limit: float
) -> Staged:
    """On a trial's first fold. They reach one stage past its best, and the other folds follow."""
    rate = float(configuration.arguments(dataset).get("learning_rate") or _USUAL_RATE)
    count = min(1 + sum(rounds * rate < _FIRST_TRY for rounds in STAGES), len(STAGES))
    count, began = max(count, 2), time.monotonic()
    while True:
        fit_began = time.monotonic()
        staged = fit_stages(configuration, dataset, split, STAGES[:count])
        errors = [(residuals_of(dataset, split[1], output) ** 2).sum() for output in staged.outputs]
        now = time.monotonic()
        # Each stage doubles the time. Half of the limit is kept for a fit that is slower.
        longer = [
            more
            for more in range(1, min(_LONGER, len(STAGES) - count) + 1)
            if now - began + (now - fit_began) * 2**more < time_limit / 2
        ]
        if errors[-1] >= _STILL_IMPROVING * errors[-2] or not longer:
            kept = errors.index(min(errors)) + 2
            return Staged(staged.fitted, staged.rounds[:kept], staged.outputs[:kept])
        count += longer[-1]
