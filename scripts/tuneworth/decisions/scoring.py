"""An objective on models' outputs. For one on two labels, it also fits the threshold."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.data.dataset import Array, Dataset
from tuneworth.decisions.objective import COST, COSTED_ROWS, Objective, our_objective
from tuneworth.decisions.scorers import Score, load_scorer
from tuneworth.decisions.settings import Costs
from tuneworth.metrics import fast
from tuneworth.metrics.reference import Context

_THRESHOLDS = 40
_SHARES_OF_VARIANCE = ("r2", "brier_skill")


@dataclass(frozen=True, eq=False)
class Scoring:
    objective: Objective
    formula: Score
    dataset: Dataset

    @classmethod
    def by_name(cls, name: str, dataset: Dataset, scorer: Any = None) -> "Scoring":
        """With a `scorer` object of the user's, `name` is only its label."""
        if scorer is not None or (objective := our_objective(name)) is None:
            return cls(*load_scorer(name, dataset, scorer), dataset)
        on_labels = objective.needs == "labels"
        formula = fast.scorers(weighted=dataset.weights is not None, exact=False)[name]

        def score(truth: Array, output: Array, predictions: Array, weights: Array | None) -> float:
            context = Context(len(dataset.columns), dataset.positive, weights)
            return float(formula(truth, predictions if on_labels else output, context))

        return cls(objective, score, dataset)

    @classmethod
    def by_costs(cls, costs: Costs, dataset: Dataset) -> "Scoring":
        if dataset.positive is None:
            raise UserError(
                "decide.costs need a target of two classes. Use a metric in their place."
            )

        def score(truth: Array, output: Array, predictions: Array, weights: Array | None) -> float:
            if_wrong = np.where(truth == dataset.positive, costs.fn, costs.fp)
            return float(
                COSTED_ROWS * np.average(if_wrong * (predictions != truth), weights=weights)
            )

        label, unit = f"The cost of {COSTED_ROWS:,} rows", COSTED_ROWS * min(costs.fp, costs.fn)
        objective = Objective(name=COST, label=label, needs="labels", lower=True, best=0, unit=unit)
        return cls(objective, score, dataset)

    @property
    def fits_threshold(self) -> bool:
        return self.objective.needs == "labels" and self.dataset.positive is not None

    def predictions(self, output: Array, threshold: float | None = None) -> Array:
        """Classes by position, or quantities."""
        if not self.dataset.labels:
            return output[:, 0]
        if threshold is None or (positive := self.dataset.positive) is None:
            return np.asarray(output.argmax(axis=1))
        return np.where(output[:, positive] >= threshold, positive, 1 - positive)

    def score(self, rows: Array, output: Array, predictions: Array) -> float:
        return self.formula(
            self.dataset.y[rows], output, predictions, self.dataset.weights_of(rows)
        )

    def merit(self, rows: Array, output: Array, threshold: float | None) -> float:
        """The score, negated for an error. It is minus infinity where it is undefined."""
        score = self.score(rows, output, self.predictions(output, threshold))
        if self.objective.name in _SHARES_OF_VARIANCE:
            # On one scale for all folds. A calm stretch of time would otherwise rule the choice.
            score = 1 - (1 - score) * self._variance(rows) / self._training_variance
        return (-score if self.objective.lower else score) if math.isfinite(score) else -math.inf

    @cached_property
    def _training_variance(self) -> float:
        return self._variance(np.arange(self.dataset.training_rows)) or 1

    def _variance(self, rows: Array) -> float:
        y, weights = self.dataset.y[rows], self.dataset.weights_of(rows)
        if self.dataset.labels:
            counts = np.bincount(y, weights)
            return float(1 - np.sum((counts / counts.sum()) ** 2))
        return float(np.average((y - np.average(y, weights=weights)) ** 2, weights=weights))

    def best_threshold(self, rows: Array, output: Array) -> float | None:
        """Of thresholds that tie, the one nearest to 0.5. None where the metric needs none."""
        if not self.fits_threshold:
            return None
        return max(self._thresholds(output), key=lambda one: self.merit(rows, output, one))

    def _thresholds(self, output: Array) -> list[float]:
        """Evenly spaced, and at quantiles, which reach the small chances of a rare class."""
        shares = np.arange(1, _THRESHOLDS) / _THRESHOLDS
        quantiles = np.quantile(output[:, self.dataset.positive], [*shares[::2], 0.98, 0.99, 0.995])
        # Rounded, since a chance that many rows share would otherwise be split by its last digits.
        rounded = {float(f"{value:.3g}") for value in (*shares, *quantiles)} - {1.0} | {0.0}
        return sorted(rounded, key=lambda value: (abs(value - 0.5), value))
