"""This module lists the configurations from which the portfolio is selected.

They are the defaults, random samples, and the winners of the shipped searches, which are their best
trials (after Feurer et al. 2022). A candidate has the parameters of both tasks.
"""

import json
import math
import random
from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from tuneworth.core.struct import Params
from tuneworth.decisions.catalog import built_in_learners
from tuneworth.evidence.shipped import PRACTICAL, evidence_on_both_tasks, scores_file
from tuneworth.search.spaces import Range, Space, parse_space, sample
from tuneworth.sources.catalog import public_datasets

# These give each algorithm's number of random samples, and of winners.
DRAWS = {
    "Linear": 6,
    "LightGBM": 22,
    "XGBoost": 8,
    "SVM": 20,
    "MLP": 24,
    "ExtraTrees": 5,
    "RandomForest": 3,
    "HistGradientBoosting": 2,
}
WINNERS = {"LightGBM": 6, "XGBoost": 4, "RandomForest": 2}
_MIN_TRAINING_ROWS = 300  # A winner on fewer rows is mostly noise.
# The shipped searches left these parameters at the libraries' defaults.
_UNSEARCHED: dict[str, Params] = {
    "LightGBM": {"subsample": 1.0, "extra_trees": False},
    "XGBoost": {"reg_lambda": 1.0, "max_bin": 256},
    "RandomForest": {"max_samples": 1.0},
}


class Candidate(NamedTuple):
    algorithm: str
    params: Params  # These are empty for the defaults.
    won_on: str | None = None  # A winner comes from this family of datasets.


def candidates(excluded: Collection[str]) -> list[Candidate]:
    """Return all candidates, the defaults first. No winner comes from an `excluded` family."""
    rng = random.Random(0)
    defaults = [Candidate(name, {}) for name in DRAWS]
    draws = [
        Candidate(name, _rounded(sample(_space(name), rng)))
        for name, count in DRAWS.items()
        for _ in range(count)
    ]
    winners = [winner for name in WINNERS for winner in _winners(name, excluded)]
    return [*defaults, *draws, *winners]


def _winners(algorithm: str, excluded: Collection[str]) -> list[Candidate]:
    """Return the trials with the largest validation gains, at most one from each family."""
    classes = {finding.algorithm for finding in evidence_on_both_tasks(algorithm)}
    splits = pd.read_csv(scores_file(PRACTICAL))
    splits["family"] = [public_datasets()[name].family for name in splits["dataset"]]
    splits["validation_gain"] = splits["tuned_validation"] - splits["default_validation"]
    splits = splits[
        splits["algorithm"].isin(classes)
        & splits["status"].eq("ok")
        & (splits["n_train"] >= _MIN_TRAINING_ROWS)
        & ~splits["family"].isin(excluded)
    ]
    best = splits.sort_values("validation_gain", ascending=False, kind="stable").drop_duplicates(
        "family"
    )
    best = best[: WINNERS[algorithm]]
    return [
        Candidate(algorithm, _in_space(algorithm, json.loads(params), dataset), family)
        for params, dataset, family in best[["params", "dataset", "family"]].to_numpy()
    ]


def _in_space(algorithm: str, winner: Params, dataset: str) -> Params:
    """Return the nearest configuration in the space of `decide`, which has no number of rounds."""
    params = _UNSEARCHED[algorithm] | winner
    if algorithm == "XGBoost":
        params["colsample_bynode"] = params["colsample_bytree"]
    if params.get("max_features") == "sqrt":
        params["max_features"] = 1 / math.sqrt(public_datasets()[dataset].features)
    space = _space(algorithm)
    for name, dimension in space.items():
        if isinstance(dimension, Range):
            params[name] = min(max(params[name], dimension.low), dimension.high)
    return _rounded({name: params[name] for name in space})


def _space(algorithm: str) -> Space:
    classifier = built_in_learners("classification")[algorithm]
    return parse_space(classifier.space | built_in_learners("regression")[algorithm].space)


def _rounded(params: Params) -> Params:
    return {
        name: float(f"{value:.2g}") if isinstance(value, float) else value
        for name, value in params.items()
    }
