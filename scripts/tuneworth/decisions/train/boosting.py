"""Fit a tuned booster once on each fold, and score it after several numbers of rounds."""

import time
from dataclasses import replace
from typing import NamedTuple

from tuneworth.data.dataset import Array, Dataset, Split
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.ensembling import residuals_of
from tuneworth.decisions.train.fitted import FittedModel
from tuneworth.decisions.train.fitting import fit_configuration

STAGES = [25, 50, 100, 200, 400, 800, 1600]
_FIRST_TRY = 8  # The first try runs until the rounds times the learning rate reach this.
_USUAL_RATE = 0.1
_STILL_IMPROVING = 0.99  # It goes on while the last stage lowers the error by this factor.
_STAGES_ADDED = 2  # Each further try adds up to this many stages.


class StagedFit(NamedTuple):
    fitted: FittedModel
    rounds: list[int]
    outputs: list[Array]  # There is one after each of `rounds`, or a single one.


def fit_stages(
    configuration: ModelConfiguration, dataset: Dataset, split: Split, rounds: list[int]
) -> StagedFit:
    fitted = fit_configuration(replace(configuration, rounds=rounds[-1]), dataset, split[0])
    outputs = fitted.outputs_after(rounds, configuration.library, dataset, split[1])
    return StagedFit(fitted, rounds, outputs)


def find_stages(
    configuration: ModelConfiguration, dataset: Dataset, split: Split, time_limit: float
) -> StagedFit:
    """Fit a trial's first fold up to one stage past its best. The other folds use those stages."""
    rate = float(configuration.arguments(dataset).get("learning_rate") or _USUAL_RATE)
    count = min(1 + sum(rounds * rate < _FIRST_TRY for rounds in STAGES), len(STAGES))
    count, began = max(count, 2), time.monotonic()
    while True:
        fit_began = time.monotonic()
        staged = fit_stages(configuration, dataset, split, STAGES[:count])
        errors = [(residuals_of(dataset, split[1], output) ** 2).sum() for output in staged.outputs]
        now = time.monotonic()
        # Each stage doubles the time. Half of the limit is kept for a fit that is slower.
        affordable = [
            more
            for more in range(1, min(_STAGES_ADDED, len(STAGES) - count) + 1)
            if now - began + (now - fit_began) * 2**more < time_limit / 2
        ]
        if errors[-1] >= _STILL_IMPROVING * errors[-2] or not affordable:
            kept = errors.index(min(errors)) + 2
            return StagedFit(staged.fitted, staged.rounds[:kept], staged.outputs[:kept])
        count += affordable[-1]
