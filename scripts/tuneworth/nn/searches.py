"""Run a search over the networks, and record what it visited and what it chose."""

import time
from pathlib import Path

import numpy as np

from tuneworth.core.nn_ranking import rank
from tuneworth.core.records import OK, Record, write_record
from tuneworth.core.seeds import derive_seed
from tuneworth.core.spaces import Params, parse_space
from tuneworth.nn.job import stamp, unwritten
from tuneworth.nn.problem import load_problem
from tuneworth.nn.scores import score_probabilities
from tuneworth.nn.store import Store, open_store
from tuneworth.search import WORST, Budget, run_search

# So small that the Brier score only orders networks that tie on the objective.
TIE_BREAK = 1e-10


def run_searches(job: Record) -> Record:
    split = describe_split(Path(job["data"]), job["networks"]["settings"])
    to_search = list(unwritten(job["series"]))
    with open_store(job) as store:
        for series, repeat, path in to_search:
            outcome = stamp(series) | search_networks(store, series["settings"], repeat)
            store.flush()
            write_record(path, outcome | {"split": split})
    return {"searched": len(to_search), "trained": store.trained}


def describe_split(data: Path, settings: Record) -> Record:
    """Its sizes and classes, and the test scores of always answering the commoner class."""
    problem = load_problem(data, settings)
    train, test = np.split(problem.y, [problem.n_train])
    return {
        "n_train": len(train),
        "n_test": len(test),
        "positive": problem.positive,
        "negative": problem.negative,
        "majority": score_probabilities(test, np.full(len(test), float(train.mean() > 0.5))),
    }


def search_networks(store: Store, settings: Record, repeat: int) -> Record:
    name, space = settings["search"], parse_space(settings["space"])
    seed = derive_seed(
        settings["seed"], "network search", settings["dataset"]["name"], name, repeat
    )
    trials: list[Record] = []
    resumed = time.perf_counter()

    def objective(params: Params) -> float:
        nonlocal resumed
        overhead = time.perf_counter() - resumed
        trial = _trial(store.result(params), settings["objective"], overhead)
        trials.append(trial)
        resumed = time.perf_counter()
        if trial["validation"] is None:
            return WORST
        return float(trial["validation"] - TIE_BREAK * trial["brier"])

    budget = Budget(settings["budget"], distinct=True)
    run_search(name, space, objective, budget, seed, settings["options"])
    overhead = time.perf_counter() - resumed + sum(trial["overhead"] for trial in trials)
    best = max(range(len(trials)), key=lambda number: rank(trials[number]))
    winner = store.result(trials[best]["params"])
    return {
        "status": _status(trials[best], winner),
        "repeat": repeat,
        "search_seed": seed,
        "seconds": round(overhead + sum(trial["seconds"] for trial in trials), 5),
        "overhead_seconds": round(overhead, 5),
        "trials": trials,
        "best_trial": best,
        "winner": winner,
    }


def _trial(result: Record, objective: str, overhead: float) -> Record:
    validation, test = result["validation"] or {}, result["test"] or {}
    return {
        **{key: result[key] for key in ("params", "seed", "status", "seconds")},
        "overhead": round(overhead, 6),
        "validation": validation.get(objective),
        "brier": validation.get("mse"),
        "one_class": bool(validation) and _answers_one_class(validation),
        "test": test.get(objective),
    }


def _answers_one_class(scores: Record) -> bool:
    return not (scores["tp"] + scores["fp"] and scores["tn"] + scores["fn"])


def _status(best: Record, winner: Record) -> str:
    if best["validation"] is None:
        cause = "the validation rows hold one class" if best["status"] == OK else best["status"]
        return f"undefined: no network has a validation score ({cause})"
    if winner["test"] is None:
        return "undefined: the chosen network's test predictions are not numbers"
    return OK
