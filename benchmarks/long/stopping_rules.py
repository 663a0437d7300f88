"""Replay rules for stopping on the long searches, to find after how many trials each stops."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from replays import Replay
from tuneworth.stats.forecast import Floats, ForecastModel
from tuneworth.stats.stopping import FEWEST_TRIALS, HORIZON, default_min_gain, gain_at_current_pace


class Outcome(NamedTuple):
    trials: float  # This is the mean number of trials.
    loss: float  # This is the mean test score that is lost against running all trials.


def outcome_of(replays: Sequence[Replay], stops: Iterable[int]) -> Outcome:
    pairs = [(stop, replay.test_gain(stop)) for replay, stop in zip(replays, stops, strict=True)]
    return Outcome(*map(float, np.mean(pairs, axis=0)))


def paces(replay: Replay, model: ForecastModel) -> Floats:
    """Return, after each trial, the gain that the callback compares with its `min_gain`."""
    gains, scores = np.full(len(replay), np.inf), replay.scores
    for trials in range(1, len(replay) + 1):
        if np.isfinite(scores[:trials]).sum() >= FEWEST_TRIALS:
            gains[trials - 1] = gain_at_current_pace(scores[:trials], HORIZON, model)
    return gains


def with_default_min_gain(replay: Replay, gains: Floats) -> int:
    """Return when the callback stops if it is given no `min_gain`."""
    best = np.fmax.accumulate(replay.scores)
    return first_trial_where(gains < [default_min_gain([score]) for score in best])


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
