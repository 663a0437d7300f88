"""The configurations that the portfolio is chosen from.

They are the defaults, random draws, and the winners of the shipped searches (after Feurer et al.
2022). A candidate has the dimensions of both tasks.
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
from tuneworth.sources.planning import public_datasets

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
_FEWEST_FITTED_ROWS = 300  # a winner on fewer is mostly noise
# The libraries' defaults, which the shipped searches left as they were.
_UNSEARCHED: dict[str, Params] = {
    "LightGBM": {"subsample": 1.0, "extra_trees": False},
    "XGBoost": {"reg_lambda": 1.0, "max_bin": 256},
    "RandomForest": {"max_samples": 1.0},
}


class Candidate(NamedTuple):
    algorithm: str
    params: Params  # empty for the defaults
    won_on: str | None = None  # the family of datasets, for a winner


def candidates(judged: Collection[str]) -> list[Candidate]:
    """The defaults come first. No winner is from one of the `judged` families."""
    rng = random.Random(0)
    defaults = [Candidate(name, {}) for name in DRAWS]
    draws = [
        Candidate(name, _rounded(sample(_space(name), rng)))
        for name, count in DRAWS.items()
        for _ in range(count)
    ]
    return [*defaults, *draws, *(one for name in WINNERS for one in _winners(name, judged))]


def _winners(algorithm: str, judged: Collection[str]) -> list[Candidate]:
    """Those that beat the default by most on validation rows, one for each family."""
    classes = {one.finding.algorithm for one in evidence_on_both_tasks(algorithm)}
    splits = pd.read_csv(scores_file(PRACTICAL))
    splits["family"] = [public_datasets()[name].family for name in splits["dataset"]]
    splits["lead"] = splits["tuned_validation"] - splits["default_validation"]
    splits = splits[
        splits["algorithm"].isin(classes)
        & splits["status"].eq("ok")
        & (splits["n_train"] >= _FEWEST_FITTED_ROWS)
        & ~splits["family"].isin(judged)
    ]
    best = splits.sort_values("lead", ascending=False, kind="stable").drop_duplicates("family")
    best = best[: WINNERS[algorithm]]
    return [
        Candidate(algorithm, _in_space(algorithm, json.loads(params), dataset), family)
        for params, dataset, family in best[["params", "dataset", "family"]].to_numpy()
    ]


def _in_space(algorithm: str, won: Params, dataset: str) -> Params:
    """The nearest configuration that `decide` can try. Validation finds its rounds."""
    params = _UNSEARCHED[algorithm] | won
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
    return {k: float(f"{v:.2g}") if isinstance(v, float) else v for k, v in params.items()}
