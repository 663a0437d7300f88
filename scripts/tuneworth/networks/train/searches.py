"""This module runs one repeat of a search over the networks, and records its trials."""

import time
from collections.abc import Callable

import numpy as np

from tuneworth.core.seeds import derive_seed
from tuneworth.core.status import OK, Status, StatusKind
from tuneworth.core.struct import Params
from tuneworth.networks.ranking import as_trial, ranking_key
from tuneworth.networks.records import NetworkResult, NetworkTrial, SearchRecord, SplitSummary
from tuneworth.networks.settings import NetworkParams, SearchSettings
from tuneworth.networks.train.scores import score_probabilities
from tuneworth.networks.train.split_data import SplitData
from tuneworth.search import Budget, run_search
from tuneworth.search.spaces import parse_space

# The Brier score enters a search's objective with this tiny weight, so that it only breaks ties.
TIE_BREAK = 1e-10


def describe_split(data: SplitData) -> SplitSummary:
    """Summarise the split, with the test scores of always predicting the majority class."""
    train, test = np.split(data.y, [data.n_train])
    majority = score_probabilities(test, np.full(len(test), float(train.mean() > 0.5)))
    assert majority is not None  # Constant probabilities are finite, so they have scores.
    return SplitSummary(
        n_train=len(train),
        n_test=len(test),
        positive=data.positive,
        negative=data.negative,
        majority=majority,
    )


def search_networks(
    evaluate: Callable[[NetworkParams], NetworkResult],
    settings: SearchSettings,
    repeat: int,
    split: SplitSummary,
) -> SearchRecord:
    """Run one repeat of a search, and return its record.

    `evaluate` returns the result of a network, by training it or by looking it up. The time between
    its calls is recorded as the search's own overhead.
    """
    seed = derive_seed(
        settings.seed, "network search", settings.dataset.name, settings.search, repeat
    )
    trials: list[NetworkTrial] = []
    resumed_at = time.perf_counter()

    def objective(params: Params) -> float:
        nonlocal resumed_at
        overhead = time.perf_counter() - resumed_at
        trials.append(as_trial(evaluate(NetworkParams(**params)), settings.objective, overhead))
        resumed_at = time.perf_counter()
        # Both are −∞ if the network has no score.
        score, negative_brier, _ = ranking_key(trials[-1])
        return score + TIE_BREAK * negative_brier

    space = parse_space(settings.space)
    budget = Budget(settings.budget, distinct=True)
    run_search(settings.search, space, objective, budget, seed, settings.options)
    overhead = time.perf_counter() - resumed_at + sum(trial.overhead for trial in trials)
    best_index = max(range(len(trials)), key=lambda index: ranking_key(trials[index]))
    winner = evaluate(NetworkParams(**trials[best_index].params))
    return SearchRecord(
        status=_status(trials[best_index], winner),
        repeat=repeat,
        search_seed=seed,
        seconds=round(overhead + sum(trial.seconds for trial in trials), 5),
        overhead_seconds=round(overhead, 5),
        trials=trials,
        best_trial=best_index,
        winner=winner,
        split=split,
    )


def _status(best: NetworkTrial, winner: NetworkResult) -> Status:
    """Return OK if the best trial has validation and test scores, and otherwise the cause."""
    if best.validation is None:
        cause = "the validation rows hold one class" if best.status == OK else best.status
        return Status(StatusKind.UNDEFINED, f"no network has a validation score ({cause})")
    if winner.test is None:
        return Status(StatusKind.UNDEFINED, "the chosen network's test predictions are not numbers")
    return OK
