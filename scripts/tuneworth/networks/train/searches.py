"""This module runs one repeat of a search over the networks, and records its trials."""

import math
import time
from collections.abc import Callable
from typing import Protocol

import numpy as np

from tuneworth.core.seeds import derive_seed
from tuneworth.core.status import OK, Status, StatusKind
from tuneworth.core.struct import Params
from tuneworth.networks.ranking import as_trial, ranking_key
from tuneworth.networks.records import (
    Curve,
    NetworkResult,
    NetworkTrial,
    SearchRecord,
    SplitSummary,
)
from tuneworth.networks.settings import R2, Configuration, SearchSettings
from tuneworth.networks.train.split_data import SplitData
from tuneworth.search import Budget, load_search, run_search
from tuneworth.search.contract import Report, Resource
from tuneworth.search.spaces import parse_space

# The Brier score enters a search's objective with this tiny weight, so that it only breaks ties.
TIE_BREAK = 1e-10


class Evaluate(Protocol):
    """Such a function returns the result of a network, by training it or by looking it up."""

    def __call__(
        self, network: Configuration, should_stop: Callable[[Curve], bool] | None = None
    ) -> NetworkResult: ...


def describe_split(data: SplitData) -> SplitSummary:
    """Summarise the split, with the test scores of the best constant prediction."""
    train, test = slice(data.n_train), slice(data.n_train, None)
    n_test = len(data.y) - data.n_train
    mean = np.average(data.targets[train], axis=0, weights=data.weights_of(train))
    if not data.is_regression:
        mean = mean > 0.5 if data.n_outputs == 1 else np.eye(len(mean))[mean.argmax()]
    majority = data.score(test, data.as_predictions(np.tile(mean, (n_test, 1))))
    assert majority is not None  # Constant predictions are finite, so they have scores.
    labels, positive = data.dataset.labels, data.dataset.positive
    summary = SplitSummary(
        n_train=data.n_train,
        n_test=n_test,
        positive=None if positive is None else labels[positive],
        negative=None if positive is None else labels[1 - positive],
        majority=majority,
    )
    if data.n_outputs > 1:
        return summary.but(labels=labels, majority_class=int(mean.argmax()))
    return summary


def load_search_code(settings: SearchSettings) -> None:
    """Import a search, and raise a UserError if its sampler or its pruner cannot be built."""
    if settings.prunes:
        from tuneworth.search.pruning import make_components

        make_components(settings.options, seed=0, max_resource=_epochs(settings).maximum)
    else:
        load_search(settings.search, settings.options)


def search_networks(
    evaluate: Evaluate, settings: SearchSettings, repeat: int, split: SplitSummary
) -> SearchRecord:
    """Run one repeat of a search, and return its record."""
    seed = derive_seed(
        settings.seed, "network search", settings.dataset.name, settings.search, repeat
    )
    objective = _Objective(evaluate, settings)
    space = parse_space(settings.space)
    if settings.prunes:
        from tuneworth.search.pruning import run_pruned_search

        run_pruned_search(space, objective, _epochs(settings), seed, settings.options)
    else:
        budget = Budget(settings.budget, distinct=True)
        run_search(settings.search, space, objective, budget, seed, settings.options)
    trials = objective.trials
    overhead = objective.seconds_since_last_trial + sum(trial.overhead for trial in trials)
    best_index = max(range(len(trials)), key=lambda index: ranking_key(trials[index]))
    winner = objective.results[best_index]
    return SearchRecord(
        status=_status(trials[best_index], winner, settings.objective),
        repeat=repeat,
        search_seed=seed,
        seconds=round(overhead + sum(trial.seconds for trial in trials), 5),
        overhead_seconds=round(overhead, 5),
        trials=trials,
        best_trial=best_index,
        # The curve is left out, because what is known of it depends on the other searches.
        winner=NetworkResult(
            **{key: value for key, value in winner.given().items() if key != "curve"}
        ),
        split=split,
    )


def _epochs(settings: SearchSettings) -> Resource:
    """Return the resource of a search with a pruner.

    It gets as many epochs as a search without one spends on its budget of networks, on average.
    """
    epochs = settings.space.get("epochs", [settings.epochs])
    budget = settings.budget * sum(epochs) // len(epochs)
    return Resource(budget, maximum=max(epochs), needed_by=settings.epochs_of)


class _Objective:
    """This is the function that a search maximises. It keeps a trial for each of its calls.

    The CPU time between its calls, and that of the pruner, is recorded as the search's overhead.
    """

    def __init__(self, evaluate: Evaluate, settings: SearchSettings) -> None:
        self._evaluate = evaluate
        self._settings = settings
        self._resumed_at = time.process_time()
        self.trials: list[NetworkTrial] = []
        self.results: list[NetworkResult] = []

    @property
    def seconds_since_last_trial(self) -> float:
        return time.process_time() - self._resumed_at

    def __call__(self, params: Params, report: Report | None = None) -> float:
        overhead = self.seconds_since_last_trial
        network = self._settings.configuration(params)
        if report is None:
            result = self._evaluate(network)
            trial = as_trial(result, self._settings.objective, overhead)
        else:
            follower = _CurveFollower(report, self._settings.objective)
            result = self._evaluate(network, follower)
            trial = follower.trial(result, overhead)
        self.trials.append(trial)
        self.results.append(result)
        self._resumed_at = time.process_time()
        score, negative_brier, _ = ranking_key(trial)  # Both are −∞ if the network has no score.
        return score + TIE_BREAK * negative_brier


class _CurveFollower:
    """This class reports each epoch of a network to a pruner once, be it stored or new."""

    def __init__(self, report: Report, objective: str) -> None:
        self._report = report
        self._objective = objective
        self._epochs = 0
        self._score: float | None = None
        self._training_seconds = 0.0
        self._pruner_seconds = 0.0
        self._is_pruned = False

    def __call__(self, curve: Curve) -> bool:
        """Report the curve's new epochs, and return whether the pruner has stopped the network."""
        started = time.process_time()
        while self._epochs < curve.epochs and not self._is_pruned:
            score = self._score = curve.scores[self._objective][self._epochs]
            self._training_seconds += curve.seconds[self._epochs]
            self._epochs += 1
            self._is_pruned = self._report(self._epochs, math.nan if score is None else score)
        self._pruner_seconds += time.process_time() - started
        return self._is_pruned

    def trial(self, result: NetworkResult, overhead: float) -> NetworkTrial:
        """Return the trial of this network. A pruned one shows nothing of later epochs."""
        trial = as_trial(result, self._objective, overhead + self._pruner_seconds)
        seconds = round(self._training_seconds, 5)
        if not self._is_pruned:
            return trial.but(seconds=max(seconds, result.seconds))
        unknown = {"brier": None, "test": None, "one_class": False}
        return trial.but(
            status=OK, seconds=seconds, validation=self._score, pruned_at=self._epochs, **unknown
        )


def _status(best: NetworkTrial, winner: NetworkResult, objective: str) -> Status:
    """Return OK if the best trial has validation and test scores, and otherwise the cause."""
    if best.pruned_at:
        return Status(StatusKind.UNDEFINED, "every network failed or was pruned")
    if best.validation is None:
        constant = "one value" if objective == R2 else "one class"
        cause = f"the validation rows hold {constant}" if best.status == OK else best.status
        return Status(StatusKind.UNDEFINED, f"no network has a validation score ({cause})")
    if winner.test is None:
        return Status(StatusKind.UNDEFINED, "the chosen network's test predictions are not numbers")
    return OK
