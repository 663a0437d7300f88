"""Run a search over the networks, and record what it visited and what it chose."""

import time
from collections.abc import Callable

import numpy as np

from tuneworth.core.seeds import derive_seed
from tuneworth.core.status import OK, Kind, Status
from tuneworth.core.struct import Params
from tuneworth.networks.ranking import as_trial, rank
from tuneworth.networks.records import NetworkResult, NetworkTrial, SearchRecord, SplitFacts
from tuneworth.networks.settings import Configuration, SearchSettings
from tuneworth.networks.train.problem import NetworkProblem
from tuneworth.networks.train.scores import score_probabilities
from tuneworth.search import Budget, run_search
from tuneworth.search.spaces import parse_space

# So small that the Brier score only orders networks that tie on the objective.
TIE_BREAK = 1e-10


def describe_split(problem: NetworkProblem) -> SplitFacts:
    train, test = np.split(problem.y, [problem.n_train])
    majority = score_probabilities(test, np.full(len(test), float(train.mean() > 0.5)))
    assert majority is not None  # a constant is a number
    return SplitFacts(
        n_train=len(train),
        n_test=len(test),
        positive=problem.positive,
        negative=problem.negative,
        majority=majority,
    )


def search_networks(
    result_of: Callable[[Configuration], NetworkResult],
    settings: SearchSettings,
    repeat: int,
    split: SplitFacts,
) -> SearchRecord:
    seed = derive_seed(
        settings.seed, "network search", settings.dataset.name, settings.search, repeat
    )
    trials: list[NetworkTrial] = []
    resumed = time.perf_counter()

    def objective(params: Params) -> float:
        nonlocal resumed
        overhead = time.perf_counter() - resumed
        trials.append(as_trial(result_of(Configuration(**params)), settings.objective, overhead))
        resumed = time.perf_counter()
        score, negative_brier, _ = rank(trials[-1])  # both are −∞ for a network without a score
        return score + TIE_BREAK * negative_brier

    space, budget = parse_space(settings.space), Budget(settings.budget, distinct=True)
    run_search(settings.search, space, objective, budget, seed, settings.options)
    overhead = time.perf_counter() - resumed + sum(trial.overhead for trial in trials)
    best = max(range(len(trials)), key=lambda number: rank(trials[number]))
    winner = result_of(Configuration(**trials[best].params))
    return SearchRecord(
        status=_status(trials[best], winner),
        repeat=repeat,
        search_seed=seed,
        seconds=round(overhead + sum(trial.seconds for trial in trials), 5),
        overhead_seconds=round(overhead, 5),
        trials=trials,
        best_trial=best,
        winner=winner,
        split=split,
    )


def _status(best: NetworkTrial, winner: NetworkResult) -> Status:
    if best.validation is None:
        cause = "the validation rows hold one class" if best.status == OK else best.status
        return Status(Kind.UNDEFINED, f"no network has a validation score ({cause})")
    if winner.test is None:
        return Status(Kind.UNDEFINED, "the chosen network's test predictions are not numbers")
    return OK
