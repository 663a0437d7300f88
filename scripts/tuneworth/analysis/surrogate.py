"""A model of how a configuration would score on a dataset, fitted to the stored trials."""

import math
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeRegressor

from tuneworth.analysis.gains import Floats, direction, gain
from tuneworth.core.records import DEFAULT_ARM, Record, read_result, result_path
from tuneworth.core.seeds import canonical
from tuneworth.core.spaces import Choice, Params, Space, space_size

Trials = Sequence[Mapping[str, Any]]  # each with `params` and `risk`; lower risk is better

MOST_TRIALS = 500
FEWEST_TRIALS = 10
TREES = 50


def read_trials(plan: Record, algorithm: str, metric: str) -> dict[str, Trials]:
    """By dataset, the distinct trials of every search, replicate by replicate up to a limit."""
    series = defaultdict(list)
    for entry in plan["series"]:
        if entry["algorithm"] == algorithm and entry["arm"] != DEFAULT_ARM:
            series[entry["dataset"]].append(Path(entry["folder"]))
    count = plan["config"]["tuning"]["replicates"]
    return {name: _dataset_trials(folders, count, metric) for name, folders in series.items()}


def _dataset_trials(folders: list[Path], replicates: int, metric: str) -> Trials:
    seen: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
    for replicate in range(replicates):
        paths = [result_path(folder, replicate) for folder in folders]
        records = [read_result(path) for path in paths if path.exists()]
        results = [record.get("metrics", {}).get(metric, {}) for record in records]
        for trial in as_risks([t for result in results for t in result.get("trials", [])], metric):
            seen[canonical(trial["params"])].append(trial)
        if len(seen) >= MOST_TRIALS:
            break
    return [
        {"params": same[0]["params"], "risk": float(np.mean([trial["risk"] for trial in same]))}
        for same in list(seen.values())[:MOST_TRIALS]
    ]


def as_risks(trials: Sequence[Mapping[str, Any]], metric: str) -> Trials:
    """One split's trials, each by how far it falls short of the best of them.

    That removes the luck of the split. A failed trial counts as the worst that ran, so that advice
    steers clear of it. The library's default, which has no place in the space, is left out.
    """
    searched = [trial for trial in trials if trial["params"]]
    scores = [trial["score"] for trial in searched if trial["score"] is not None]
    if not scores:
        return []
    scores.sort(key=lambda score: direction(metric) * score)
    filled = [scores[0] if trial["score"] is None else trial["score"] for trial in searched]
    risks = gain(metric, filled, scores[-1])
    return [{"params": t["params"], "risk": r} for t, r in zip(searched, risks, strict=True)]


def encode(space: Space, configurations: Sequence[Params]) -> Floats:
    """A column for each range, on its own scale, and one for each value of a choice."""
    columns: list[Any] = []
    for name, dimension in space.items():
        values = [params[name] for params in configurations]
        if isinstance(dimension, Choice):
            # By their JSON, since 1 and 1.0 are equal to Python and not to scikit-learn.
            texts = np.array([canonical(value) for value in values])
            columns += [texts == canonical(choice) for choice in dimension.values]
        else:
            scaled = np.log(values) if dimension.log else np.asarray(values)
            ends = [dimension.low, dimension.high]
            columns.append(np.interp(scaled, np.log(ends) if dimension.log else ends, [0, 1]))
    return np.column_stack(columns).astype(float)


def can_model(trials: Trials, space: Space) -> bool:
    return len(trials) >= min(FEWEST_TRIALS, space_size(space))


class Surrogate:
    """A random forest, or a plain look-up where the trials cover the whole space."""

    def __init__(self, trials: Trials, space: Space, seed: int) -> None:
        features = encode(space, [trial["params"] for trial in trials])
        risks = np.array([trial["risk"] for trial in trials])
        self.exact = len(trials) >= space_size(space)
        self.oob_r2 = math.nan
        if self.exact:
            self.model = DecisionTreeRegressor(random_state=seed).fit(features, risks)
            return
        forest = RandomForestRegressor(TREES, min_samples_leaf=2, oob_score=True, random_state=seed)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Some inputs do not have OOB scores")
            self.model = forest.fit(features, risks)
        if np.ptp(risks) > 0:
            self.oob_r2 = float(r2_score(risks, forest.oob_prediction_))

    def risk(self, encoded: Floats) -> Floats:
        return np.asarray(self.model.predict(encoded))
