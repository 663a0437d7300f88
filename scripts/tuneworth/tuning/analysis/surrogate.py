"""This module fits surrogate models, which predict how a configuration scores on a dataset.

A surrogate learns from the stored trials. It predicts a risk: how far a configuration's validation
score falls short of the best trial's.
"""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from tuneworth.core.seeds import canonical
from tuneworth.core.struct import Params
from tuneworth.metrics.reference import SCORERS, ScoringContext
from tuneworth.search.spaces import Choice, Space, space_size
from tuneworth.stats.gains import Floats, direction, gain
from tuneworth.store.records import read_result
from tuneworth.tuning.plan import TuningComparison, TuningPlan
from tuneworth.tuning.records import MIN_SURROGATE_TRIALS, Replicate, TrialRecord
from tuneworth.tuning.shipped import replicate_traces

# A surrogate is fitted to at most this many distinct configurations.
MAX_TRIALS = 500
N_TREES = 50


class ConfigurationRisk(NamedTuple):
    """A ConfigurationRisk pairs a configuration with its risk. A lower risk is better."""

    params: Params
    risk: float


def read_trials(
    plan: TuningPlan, algorithm: str, metric: str
) -> dict[str, list[ConfigurationRisk]]:
    """Return for each dataset the distinct configurations that any search tried, with risks."""
    return {
        comparison.dataset: _mean_risks(_trials_by_replicate(plan, comparison, metric), metric)
        for comparison in plan.comparisons
        if comparison.algorithm == algorithm
    }


def _trials_by_replicate(
    plan: TuningPlan, comparison: TuningComparison, metric: str
) -> Iterator[list[TrialRecord]]:
    """Yield the trials of all searches for each replicate, whether trained here or shipped."""
    for replicate, (_, *search_paths) in enumerate(plan.find(comparison)):
        if study := comparison.shipped_study(replicate):
            traces = replicate_traces(
                study, comparison.dataset, comparison.algorithm, replicate, plan.settings.searches
            )
            yield [
                TrialRecord(params=params, score=score, seconds=0)
                for trace in traces
                if trace.metric == metric
                for params, score in trace.trials
            ]
        else:
            records = [read_result(path, Replicate) for path in search_paths if path]
            results = [record.metrics[metric] for record in records if record.metrics]
            yield [trial for result in results for trial in result.trials]


def _mean_risks(replicates: Iterable[list[TrialRecord]], metric: str) -> list[ConfigurationRisk]:
    """Return the mean risk of each distinct configuration, for the first MAX_TRIALS of them."""
    by_configuration: dict[str, list[ConfigurationRisk]] = defaultdict(list)
    for trials in replicates:
        for trial in as_risks(trials, metric):
            by_configuration[canonical(trial.params)].append(trial)
        if len(by_configuration) >= MAX_TRIALS:
            break
    return [
        ConfigurationRisk(repeats[0].params, float(np.mean([trial.risk for trial in repeats])))
        for repeats in list(by_configuration.values())[:MAX_TRIALS]
    ]


def as_risks(trials: Sequence[TrialRecord], metric: str) -> list[ConfigurationRisk]:
    """Return how far each trial of one split falls short of the best trial on that split.

    Measuring from the best trial removes the differences between easy and hard splits. A failed
    trial gets the worst score of any that succeeded, so that its parameters are not recommended. A
    trial with the library's defaults is left out, because it is not a point of the search space.
    """
    searched = [trial for trial in trials if trial.params]
    scores = [trial.score for trial in searched if trial.score is not None]
    if not scores:
        return []
    scores.sort(key=lambda score: direction(metric) * score)
    worst, best = scores[0], scores[-1]
    filled = [worst if trial.score is None else trial.score for trial in searched]
    risks = gain(metric, filled, best)
    return [
        ConfigurationRisk(trial.params, risk) for trial, risk in zip(searched, risks, strict=True)
    ]


def encode(space: Space, configurations: Sequence[Params]) -> Floats:
    """Return the configurations as a feature matrix for a surrogate model.

    A categorical parameter is one-hot encoded. A numeric one is mapped to the range 0 to 1, on a
    log scale if its search space uses one.
    """
    columns: list[Any] = []
    for name, dimension in space.items():
        values = [params[name] for params in configurations]
        if isinstance(dimension, Choice):
            # Values are compared as JSON, because 1 and 1.0 are equal in Python but can mean
            # different things to scikit-learn.
            texts = np.array([canonical(value) for value in values])
            columns += [texts == canonical(choice) for choice in dimension.values]
        else:
            scaled = np.log(values) if dimension.log else np.asarray(values)
            bounds = [dimension.low, dimension.high]
            columns.append(np.interp(scaled, np.log(bounds) if dimension.log else bounds, [0, 1]))
    return np.column_stack(columns).astype(float)


def has_enough_trials(trials: list[ConfigurationRisk], space: Space) -> bool:
    """Return whether there are enough trials to fit a surrogate model."""
    return len(trials) >= min(MIN_SURROGATE_TRIALS, space_size(space))


class Surrogate:
    """A Surrogate predicts the risk of any configuration on one dataset.

    It is a random forest. If the trials cover the whole space, it is `exact` instead: a fully grown
    decision tree, which returns the observed risks.
    """

    def __init__(self, trials: list[ConfigurationRisk], space: Space, seed: int) -> None:
        features = encode(space, [trial.params for trial in trials])
        risks = np.array([trial.risk for trial in trials])
        self.exact = len(trials) >= space_size(space)
        self.oob_r2 = math.nan
        if self.exact:
            self.model = DecisionTreeRegressor(random_state=seed).fit(features, risks)
            return
        forest = RandomForestRegressor(
            N_TREES, min_samples_leaf=2, oob_score=True, random_state=seed
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Some inputs do not have OOB scores")
            self.model = forest.fit(features, risks)
        if np.ptp(risks) > 0:
            context = ScoringContext(features.shape[1])
            self.oob_r2 = float(SCORERS["r2"](risks, forest.oob_prediction_, context))

    def risk(self, encoded: Floats) -> Floats:
        """Predict the risk of each row of a feature matrix from `encode`."""
        return np.asarray(self.model.predict(encoded))
