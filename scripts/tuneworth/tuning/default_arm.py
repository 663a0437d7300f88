"""The default arm: the library's default model under several seeds, and a constant as the floor."""

import numpy as np

from tuneworth.core.protocol import Settings
from tuneworth.core.records import Record
from tuneworth.data.dataset import Array
from tuneworth.tuning.contest import Contest
from tuneworth.tuning.estimators import Predictor
from tuneworth.tuning.problem import Part, model_seed


def evaluate_defaults(contest: Contest, settings: Settings, replicate: int) -> Record:
    for index in range(settings["trials"]):
        contest.enter({}, model_seed(settings, replicate, index))
    return contest.record(test_every_leader=False) | {"baseline": _baseline(contest)}


def _baseline(contest: Contest) -> float | None:
    """The test score of always answering the training part's mean, or its class shares."""
    problem = contest.engine.problem

    def fit(part: Part) -> Predictor:
        def predict(needs: str) -> Array:
            rows = len(part.y_new)
            if not problem.classes:
                return np.full(rows, part.y.mean())
            shares = np.bincount(part.y, minlength=problem.classes) / len(part.y)
            return (
                np.full(rows, shares.argmax()) if needs == "labels" else np.tile(shares, (rows, 1))
            )

        return predict

    return contest.engine.measure(fit, [contest.metric], [problem.final])[contest.metric].score
