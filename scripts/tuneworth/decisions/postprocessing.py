"""Suit predictions to the metric: the best constant, a decision threshold, or a shift or factor.

Models estimate probabilities or means. F1 and costs call for another threshold than 0.5, and a
quantile or a percentage error for other values than the mean. Finding those is not tuning, so the
defaults get it too.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize_scalar

from tuneworth.data.dataset import Array
from tuneworth.decisions.records import NO_POSTPROCESSING, Postprocessing, Step
from tuneworth.decisions.scoring import Scoring
from tuneworth.decisions.settings import CONSTANT

_THRESHOLDS = 40
_QUANTILES = sorted(np.arange(1, 100) / 100, key=lambda quantile: abs(quantile - 0.5))
_MOST_ROWS = 20_000  # The best constant is found on at most this many training rows.
_SQUARED_ERRORS = ("r2", "rmse")
_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Postprocessor:
    scoring: Scoring

    @cached_property
    def step(self) -> Step | None:
        """The step that postprocesses the baseline, or None if the metric calls for none."""
        dataset = self.scoring.dataset
        if not dataset.labels:
            return None if self.best_quantile is None else Step.ADJUSTED
        is_binary = dataset.positive is not None
        return Step.THRESHOLD if is_binary and self.scoring.objective.needs == "labels" else None

    @cached_property
    def best_quantile(self) -> float | None:
        """The quantile of the target that is the best constant, or None if the mean is the best."""
        dataset, objective, rows = self.scoring.dataset, self.scoring.objective, self._some_rows
        if dataset.labels or objective.name in _SQUARED_ERRORS:
            return None
        y, weights = dataset.y[rows], dataset.weights_of(rows)
        values = np.quantile(y, _QUANTILES, method="inverted_cdf", weights=weights)
        of_mean, *scores = (
            self.scoring.validation_score(rows, np.full((len(rows), 1), value))
            for value in (np.average(y, weights=weights), *values)
        )
        best = max(scores)
        slack = _TOLERANCE * (abs(best) if objective.best == 0 else max(abs(best), 1))
        if not math.isfinite(best) or best <= of_mean + slack:
            return None
        return float(
            next(q for q, score in zip(_QUANTILES, scores, strict=True) if score >= best - slack)
        )

    @cached_property
    def for_constant(self) -> Postprocessing:
        """The class that a constant should predict, under a metric on labels.

        It is found on all training rows, so that the constant is as hard to beat as it can be.
        """
        dataset, rows = self.scoring.dataset, self._some_rows
        if not dataset.labels or self.scoring.objective.needs != "labels":
            return NO_POSTPROCESSING
        shares = np.bincount(dataset.y[rows], minlength=len(dataset.labels)) / len(rows)
        rules = [Postprocessing(fixed_class=int(at)) for at in np.argsort(-shares, kind="stable")]
        return self._best(rules, rows, np.tile(shares, (len(rows), 1)))

    def fit(self, algorithms: Collection[str], rows: Array, output: Array) -> Postprocessing:
        """Return the best postprocessing for this output of these algorithms on validation rows."""
        if set(algorithms) == {CONSTANT}:
            return self.for_constant
        if self.step == Step.THRESHOLD:
            return self._best(self._thresholds(output), rows, output)
        if self.step == Step.ADJUSTED:
            return self._best([NO_POSTPROCESSING, *self._adjustments(rows, output)], rows, output)
        return NO_POSTPROCESSING

    @cached_property
    def _some_rows(self) -> Array:
        count = self.scoring.dataset.training_rows
        return np.sort(np.random.default_rng(0).permutation(count)[:_MOST_ROWS])

    def _best(self, rules: list[Postprocessing], rows: Array, output: Array) -> Postprocessing:
        return max(rules, key=lambda rule: self.scoring.validation_score(rows, output, rule))

    def _thresholds(self, output: Array) -> list[Postprocessing]:
        """Return thresholds, the nearest to 0.5 first, so that it wins a tie.

        Besides evenly spaced ones there are quantiles, which reach a rare class's probabilities.
        """
        shares = np.arange(1, _THRESHOLDS) / _THRESHOLDS
        probabilities = output[:, self.scoring.dataset.positive]
        quantiles = np.quantile(probabilities, [*shares[::2], 0.98, 0.99, 0.995])
        # Without rounding, a probability that many rows share would be split by its last digits.
        values = {_three_digits(value) for value in (*shares, *quantiles)} - {1.0} | {0.0}
        ordered = sorted(values, key=lambda value: (abs(value - 0.5), value))
        return [Postprocessing(threshold=value) for value in ordered]

    def _adjustments(self, rows: Array, output: Array) -> list[Postprocessing]:
        """Return the best shift and, if no target is negative, the best factor."""
        y, predicted = self.scoring.dataset.y[rows], output[:, 0]

        def best_among(values: Array, as_rule: Callable[[float], Postprocessing]) -> Postprocessing:
            ordered = np.sort(values)

            def rule_at(quantile: float) -> Postprocessing:
                return as_rule(_three_digits(ordered[round(quantile * (len(ordered) - 1))]))

            def loss(quantile: float) -> float:
                return min(-self.scoring.validation_score(rows, output, rule_at(quantile)), 1e300)

            with np.errstate(all="ignore"):
                return rule_at(minimize_scalar(loss, bounds=(0, 1), options={"xatol": 0.01}).x)

        rules = [best_among(y - predicted, lambda shift: Postprocessing(shift=shift))]
        if y.min() >= 0 and (are_positive := (y > 0) & (predicted > 0)).any():
            ratios = y[are_positive] / predicted[are_positive]
            rules.append(best_among(ratios, lambda scale: Postprocessing(scale=scale)))
        return rules


def _three_digits(value: float) -> float:
    return float(f"{value:.3g}")
