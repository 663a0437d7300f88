"""A model of how a configuration would score on a dataset, fitted to the stored trials."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeRegressor

from tuneworth.core.seeds import canonical
from tuneworth.core.struct import Params
from tuneworth.search.spaces import Choice, Space, space_size
from tuneworth.stats.gains import Floats, direction, gain
from tuneworth.store.records import read_result
from tuneworth.tuning.plan import TuningComparison, TuningPlan
from tuneworth.tuning.records import MIN_SURROGATE_TRIALS, Replicate, TrialRecord
from tuneworth.tuning.shipped import replicate_traces

MOST_TRIALS = 500
TREES = 50


class ConfigurationRisk(NamedTuple):
    params: Params
    risk: float  # lower is better


def read_trials(
    plan: TuningPlan, algorithm: str, metric: str
) -> dict[str, list[ConfigurationRisk]]:
    """By dataset, the distinct trials of every search, replicate by replicate up to a limit."""
    own = [one for one in plan.comparisons if one.algorithm == algorithm]
    return {
        one.dataset: _dataset_trials(_trials_by_replicate(plan, one, metric), metric) for one in own
    }


def _trials_by_replicate(
    plan: TuningPlan, comparison: TuningComparison, metric: str
) -> Iterator[list[TrialRecord]]:
    for replicate, paths in enumerate(plan.find(comparison)):
        if study := comparison.shipped_study(replicate):
            which = comparison.dataset, comparison.algorithm, replicate, plan.settings.searches
            traces = [one for one in replicate_traces(study, *which) if one.metric == metric]
            tried = (trial for trace in traces for trial in trace.trials)
            yield [TrialRecord(params=params, score=score, seconds=0) for params, score in tried]
        else:
            records = [read_result(path, Replicate) for path in paths[1:] if path]
            yield [t for record in records if record.metrics for t in record.metrics[metric].trials]


def _dataset_trials(
    replicates: Iterable[list[TrialRecord]], metric: str
) -> list[ConfigurationRisk]:
    seen: dict[str, list[ConfigurationRisk]] = defaultdict(list)
    for trials in replicates:
        for trial in as_risks(trials, metric):
            seen[canonical(trial.params)].append(trial)
        if len(seen) >= MOST_TRIALS:
            break
    return [
        ConfigurationRisk(same[0].params, float(np.mean([trial.risk for trial in same])))
        for same in list(seen.values())[:MOST_TRIALS]
    ]


def as_risks(trials: Sequence[TrialRecord], metric: str) -> list[ConfigurationRisk]:
    """One split's trials, each by how far it falls short of the best of them.

    That removes the luck of the split. A failed trial counts as the worst that ran, so that advice
    steers clear of it. The library's default, which has no place in the space, is left out.
    """
    searched = [trial for trial in trials if trial.params]
    scores = [trial.score for trial in searched if trial.score is not None]
    if not scores:
        return []
    scores.sort(key=lambda score: direction(metric) * score)
    filled = [scores[0] if trial.score is None else trial.score for trial in searched]
    risks = gain(metric, filled, scores[-1])
    return [
        ConfigurationRisk(trial.params, risk) for trial, risk in zip(searched, risks, strict=True)
    ]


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


def can_model(trials: list[ConfigurationRisk], space: Space) -> bool:
    return len(trials) >= min(MIN_SURROGATE_TRIALS, space_size(space))


class Surrogate:
    """A random forest, or a plain look-up where the trials cover the whole space."""

    def __init__(self, trials: list[ConfigurationRisk], space: Space, seed: int) -> None:
        features = encode(space, [trial.params for trial in trials])
        risks = np.array([trial.risk for trial in trials])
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
