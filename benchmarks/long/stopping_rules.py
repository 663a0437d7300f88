"""Replay rules for stopping on the long searches, to find after how many trials each stops."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from replays import Replay
from tuneworth.stats.forecast import Floats, ForecastModel
from tuneworth.stats.stopping import FEWEST_TRIALS, HORIZON, default_min_gain


class Outcome(NamedTuple):
    trials: float  # This is the mean number of trials.
    loss: float  # This is the mean test score that is lost against running all trials.


def outcome_of(replays: Sequence[Replay], stops: Iterable[int]) -> Outcome:
    pairs = [(stop, replay.test_gain(stop)) for replay, stop in zip(replays, stops, strict=True)]
    return Outcome(*map(float, np.mean(pairs, axis=0)))


def forecast_ratios(replay: Replay, model: ForecastModel) -> Floats:
    """Return, after each trial, the forecast as a multiple of the callback's default `min_gain`."""
    ratios, scores = np.full(len(replay), np.inf), replay.scores
    for trials in range(1, len(replay) + 1):
        seen = scores[:trials]
        if np.isfinite(seen).sum() >= FEWEST_TRIALS and (gain := model.predict(seen, HORIZON)):
            ratios[trials - 1] = gain.value / default_min_gain(seen)
    return ratios


def first_trial_where(should_stop: NDArray[np.bool_]) -> int:
    """Return the number of trials after which a rule first says stop, or else all of them."""
    return int(np.argmax(should_stop)) + 1 if should_stop.any() else len(should_stop)


def with_patience(replay: Replay, patience: int) -> int:
    """Return when the search has first gone so many trials without a new best score."""
    best = np.fmax.accumulate(replay.scores)
    return first_trial_where(np.r_[[False] * patience, best[patience:] == best[:-patience]])


def fewest_trials(outcomes: Iterable[Outcome], loss: float) -> float:
    """Return the mean trials of the cheapest setting that loses no more than `loss`."""
    return min((outcome.trials for outcome in outcomes if outcome.loss <= loss), default=np.nan)
