"""This module estimates which hyperparameters matter, and which defaults would be better.

The method follows Probst, Boulesteix and Bischl (2019, JMLR 20). Every figure is a surrogate
model's prediction of validation scores, and is therefore optimistically biased.
"""

import itertools
import random
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from tuneworth.core.seeds import canonical
from tuneworth.core.struct import Params
from tuneworth.models.settings import Algorithm
from tuneworth.search.spaces import Choice, Dimension, Space, parse_space, sample
from tuneworth.stats.gains import Floats
from tuneworth.stats.intervals import MIN_FAMILIES
from tuneworth.store.files import slug
from tuneworth.store.records import write_record
from tuneworth.tuning.analysis.surrogate import (
    ConfigurationRisk,
    Surrogate,
    encode,
    has_enough_trials,
    read_trials,
)
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.records import ParameterEffect, Tunability

# Optima are searched for among this many random configurations.
N_CANDIDATES = 2000
# A numeric parameter is varied over this many evenly spaced values.
N_GRID_VALUES = 21
# A useful range leaves out this share of the datasets' optima at either end.
TAIL_SHARE = 0.05


class DatasetSurrogates:
    """A DatasetSurrogates holds a surrogate model for each dataset that has enough trials.

    `risks` holds their predictions for one shared set of random `candidates`, as an array of
    datasets by candidates. `weights` averages over datasets so that each family counts once.
    """

    def __init__(
        self,
        trials: Mapping[str, list[ConfigurationRisk]],
        space: Space,
        families: Mapping[str, str],
        seed: int,
    ) -> None:
        names = sorted(name for name in trials if has_enough_trials(trials[name], space))
        self._dataset_families = [families[name] for name in names]
        family_sizes = Counter(self._dataset_families)
        self.space = space
        self.n_families = len(family_sizes)
        self.weights = np.array(
            [1 / family_sizes[family] / len(family_sizes) for family in self._dataset_families]
        )
        self.models = [Surrogate(trials[name], space, seed) for name in names]
        rng = random.Random(seed)
        self.candidates = [sample(space, rng) for _ in range(N_CANDIDATES)]
        self.risks = self.predict(self.candidates)

    def predict(self, configurations: list[Params]) -> Floats:
        """Return the predicted risks, as an array of datasets by configurations."""
        encoded = encode(self.space, configurations)
        return np.array([surrogate.risk(encoded) for surrogate in self.models])

    def best_overall(self, without: Collection[str] = ()) -> Params | None:
        """Return the candidate with the lowest mean risk, ignoring the families in `without`.

        The result is None if no other family has a surrogate model.
        """
        is_included = [family not in without for family in self._dataset_families]
        if not any(is_included):
            return None
        return self.candidates[int(np.argmin(self.weights[is_included] @ self.risks[is_included]))]

    def optima(self) -> list[Params]:
        """Return each dataset's candidate with the lowest predicted risk."""
        return [self.candidates[index] for index in self.risks.argmin(axis=1)]

    def sweep(self, name: str, starts: list[Params]) -> Floats:
        """Return the risks as one parameter varies, as an array of datasets by grid values.

        On each dataset, the other parameters keep their values from that dataset's entry in
        `starts`.
        """
        values = grid_values(self.space[name])
        return np.array(
            [
                surrogate.risk(encode(self.space, [start | {name: value} for value in values]))
                for surrogate, start in zip(self.models, starts, strict=True)
            ]
        )


def grid_values(dimension: Dimension) -> list[Any]:
    """Return every value of a categorical parameter, or evenly spaced values of a numeric one."""
    if isinstance(dimension, Choice):
        return list(dimension.values)
    return [dimension.at(step / (N_GRID_VALUES - 1)) for step in range(N_GRID_VALUES)]


def estimate_tunability(
    trials: Mapping[str, list[ConfigurationRisk]],
    space: Space,
    families: Mapping[str, str],
    min_gain: float,
    seed: int = 0,
) -> Tunability:
    """Estimate the tunability of an algorithm, and the effect of each of its parameters.

    Tunability is the gain of a dataset's own optimum over the learned default, which is the one
    configuration that does best over all datasets.
    """
    surrogates = DatasetSurrogates(trials, space, families, seed)
    models = surrogates.models
    default = surrogates.best_overall()
    if default is None:
        return Tunability()
    default_risk = surrogates.predict([default])[:, 0]
    lowest_risk = surrogates.risks.min(axis=1)
    parameters = {}
    for name in space:
        around_optima = surrogates.sweep(name, surrogates.optima())
        around_default = surrogates.sweep(name, [default] * len(models))
        shortfall = around_optima - around_optima.min(axis=1, keepdims=True)
        risk_tuned_alone = np.minimum(around_default.min(axis=1), default_risk)
        # A sweep may find a lower risk than any of the random candidates has.
        lowest_risk = np.minimum.reduce([lowest_risk, risk_tuned_alone, around_optima.min(axis=1)])
        parameters[name] = ParameterEffect(
            tunability=_mean_tunability(surrogates, default_risk - risk_tuned_alone),
            sensitivity=float(surrogates.weights @ shortfall.mean(axis=1)),
            useful=_useful_values(surrogates, name, shortfall <= min_gain, default[name]),
        )
    oob_scores = [model.oob_r2 for model in models if not np.isnan(model.oob_r2)]
    return Tunability(
        datasets=len(models),
        exact=all(model.exact for model in models),
        oob_r2=float(np.median(oob_scores)) if oob_scores else None,
        learned_default=default,
        tunability=_mean_tunability(surrogates, default_risk - lowest_risk),
        parameters=parameters,
    )


def write_tunability(plan: TuningPlan, algorithm: Algorithm) -> None:
    """Estimate the algorithm's tunability in its task's first metric, and store the result."""
    trials = read_trials(plan, algorithm.name, plan.settings.metrics.of(algorithm.task)[0])
    space = parse_space(algorithm.space)
    min_gain = plan.shared.analysis.min_gain
    estimate = estimate_tunability(trials, space, plan.families, min_gain, plan.shared.seed % 2**32)
    write_record(plan.out / f"tuning/tunability/{slug(algorithm.name)}.json", estimate)


def _mean_tunability(surrogates: DatasetSurrogates, by_dataset: Floats) -> float | None:
    """Return the weighted mean of the datasets' gains, or None if there is only one dataset.

    With one dataset, the learned default is that dataset's optimum, so there is nothing to measure.
    """
    return float(surrogates.weights @ by_dataset) if len(by_dataset) > 1 else None


def _useful_values(
    surrogates: DatasetSurrogates, name: str, is_near_optimum: Any, learned_default: Any
) -> list[Any]:
    """Return the two ends of a numeric parameter's useful range, or a categorical one's values.

    The result always covers the learned default. `is_near_optimum` is a boolean array of datasets
    by grid values.
    """
    dimension = surrogates.space[name]
    good_values = _values_near_optima(surrogates, name, is_near_optimum)
    if not isinstance(dimension, Choice):
        low, high = good_values
        return [min(low, learned_default), max(high, learned_default)]
    good_texts = {canonical(value) for value in [*good_values, learned_default]}
    return [value for value in dimension.values if canonical(value) in good_texts]


def _values_near_optima(
    surrogates: DatasetSurrogates, name: str, is_near_optimum: Any
) -> list[Any]:
    """Return the values, or the two ends of the range, where the datasets' optima mostly lie."""
    dimension = surrogates.space[name]
    if surrogates.n_families < MIN_FAMILIES:
        # There are too few optima for quantiles, so any value that is near an optimum counts.
        is_good = is_near_optimum.any(axis=0)
        good_values = list(itertools.compress(grid_values(dimension), is_good))
        return good_values if isinstance(dimension, Choice) else [good_values[0], good_values[-1]]
    optima = [params[name] for params in surrogates.optima()]
    weights = surrogates.weights
    if isinstance(dimension, Choice):
        texts = np.array([canonical(value) for value in optima])
        shares = [weights[texts == canonical(value)].sum() for value in dimension.values]
        min_share = min(TAIL_SHARE, max(shares))
        return list(itertools.compress(dimension.values, [share >= min_share for share in shares]))
    ends = np.quantile(optima, [TAIL_SHARE, 1 - TAIL_SHARE], weights=weights, method="inverted_cdf")
    return list(ends.tolist())
