"""Which parameters matter, and better defaults, after Probst, Boulesteix and Bischl 2019 (JMLR 20).

Every figure here is a surrogate's prediction of validation scores, and so is optimistic.
"""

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
    can_model,
    encode,
    read_trials,
)
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.records import ParameterEffect, Tunability

CANDIDATES = 2000
LEVELS = 21
TAIL = 0.05


class DatasetSurrogates:
    """Each dataset's predicted risk over one set of candidate configurations."""

    def __init__(
        self,
        trials: Mapping[str, list[ConfigurationRisk]],
        space: Space,
        families: Mapping[str, str],
        seed: int,
    ) -> None:
        names = sorted(name for name in trials if can_model(trials[name], space))
        self._family_of = [families[name] for name in names]
        sizes = Counter(self._family_of)
        self.space = space
        self.families = len(sizes)
        self.weights = np.array([1 / sizes[family] / len(sizes) for family in self._family_of])
        self.surrogates = [Surrogate(trials[name], space, seed) for name in names]
        rng = random.Random(seed)
        self.candidates = [sample(space, rng) for _ in range(CANDIDATES)]
        self.risks = self.predict(self.candidates)

    def predict(self, configurations: list[Params]) -> Floats:
        """Datasets by configurations."""
        encoded = encode(self.space, configurations)
        return np.array([surrogate.risk(encoded) for surrogate in self.surrogates])

    def best_overall(self, without: Collection[str] = ()) -> Params | None:
        """The configuration of least predicted risk, where each family but those counts once.

        None when no other dataset has trials enough for a surrogate.
        """
        kept = [family not in without for family in self._family_of]
        if not any(kept):
            return None
        return self.candidates[int(np.argmin(self.weights[kept] @ self.risks[kept]))]

    def optima(self) -> list[Params]:
        return [self.candidates[index] for index in self.risks.argmin(axis=1)]

    def sweep(self, name: str, starts: list[Params]) -> Floats:
        """Datasets by levels of one parameter, the others staying at that dataset's start."""
        values = levels(self.space[name])
        return np.array(
            [
                surrogate.risk(encode(self.space, [start | {name: value} for value in values]))
                for surrogate, start in zip(self.surrogates, starts, strict=True)
            ]
        )


def levels(dimension: Dimension) -> list[Any]:
    if isinstance(dimension, Choice):
        return list(dimension.values)
    return [dimension.at(step / (LEVELS - 1)) for step in range(LEVELS)]


def estimate_tunability(
    trials: Mapping[str, list[ConfigurationRisk]],
    space: Space,
    families: Mapping[str, str],
    min_gain: float,
    seed: int = 0,
) -> Tunability:
    """The measures of an algorithm and of each parameter."""
    landscape = DatasetSurrogates(trials, space, families, seed)
    surrogates = landscape.surrogates
    if (default := landscape.best_overall()) is None:
        return Tunability()
    at_default = landscape.predict([default])[:, 0]
    least = landscape.risks.min(axis=1)
    parameters = {}
    for name in space:
        around_optima = landscape.sweep(name, landscape.optima())
        shortfall = around_optima - around_optima.min(axis=1, keepdims=True)
        alone = np.minimum(landscape.sweep(name, [default] * len(least)).min(axis=1), at_default)
        least = np.minimum(least, np.minimum(alone, around_optima.min(axis=1)))
        parameters[name] = ParameterEffect(
            tunability=_tunability(landscape, at_default - alone),
            sensitivity=float(landscape.weights @ shortfall.mean(axis=1)),
            useful=_useful_values(landscape, name, shortfall <= min_gain, default[name]),
        )
    fits = [surrogate.oob_r2 for surrogate in surrogates if not np.isnan(surrogate.oob_r2)]
    return Tunability(
        datasets=len(surrogates),
        exact=all(surrogate.exact for surrogate in surrogates),
        oob_r2=float(np.median(fits)) if fits else None,
        learned_default=default,
        tunability=_tunability(landscape, at_default - least),
        parameters=parameters,
    )


def write_tunability(plan: TuningPlan, algorithm: Algorithm) -> None:
    trials = read_trials(plan, algorithm.name, plan.settings.metrics.of(algorithm.task)[0])
    space, min_gain = parse_space(algorithm.space), plan.shared.analysis.min_gain
    estimate = estimate_tunability(trials, space, plan.families, min_gain, plan.shared.seed % 2**32)
    write_record(plan.out / f"tuning/tunability/{slug(algorithm.name)}.json", estimate)


def _tunability(landscape: DatasetSurrogates, by_dataset: Floats) -> float | None:
    """With one dataset the learned default is its optimum, and nothing is left to measure."""
    return float(landscape.weights @ by_dataset) if len(by_dataset) > 1 else None


def _useful_values(
    landscape: DatasetSurrogates, name: str, near_optimum: Any, best: Any
) -> list[Any]:
    """A range's two ends, or a choice's values. The `best` single setting is always among them."""
    dimension, found = landscape.space[name], _near_optima(landscape, name, near_optimum)
    if not isinstance(dimension, Choice):
        return [min(found[0], best), max(found[1], best)]
    texts = set(map(canonical, [*found, best]))
    return [value for value in dimension.values if canonical(value) in texts]


def _near_optima(landscape: DatasetSurrogates, name: str, near_optimum: Any) -> list[Any]:
    dimension = landscape.space[name]
    if landscape.families < MIN_FAMILIES:  # too few optima for quantiles
        good = [v for v, near in zip(levels(dimension), near_optimum.T, strict=True) if near.any()]
        return good if isinstance(dimension, Choice) else [good[0], good[-1]]
    optima = [params[name] for params in landscape.optima()]
    if isinstance(dimension, Choice):
        texts = np.array([canonical(value) for value in optima])
        shares = [landscape.weights[texts == canonical(v)].sum() for v in dimension.values]
        least = min(TAIL, max(shares))
        return [v for v, share in zip(dimension.values, shares, strict=True) if share >= least]
    ends = np.quantile(optima, [TAIL, 1 - TAIL], weights=landscape.weights, method="inverted_cdf")
    return list(ends.tolist())
