"""Score models' outputs on a dataset by the decision's metric."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.user_table import UserTable
from tuneworth.decisions.objective import COST, COSTED_ROWS, Objective, our_objective
from tuneworth.decisions.records import NO_POSTPROCESSING, Postprocessing
from tuneworth.decisions.scorers import ScoreFunction, load_scorer
from tuneworth.decisions.settings import Costs
from tuneworth.decisions.targets import floor_of
from tuneworth.metrics import fast
from tuneworth.metrics.reference import ScoringContext

_SHARES_OF_VARIANCE = ("r2", "brier_skill")


@dataclass(frozen=True, eq=False)
class Scoring:
    """A metric on one dataset. An output has a column for each class, or one for a regression."""

    objective: Objective
    score: ScoreFunction
    dataset: Dataset

    @classmethod
    def by_name(
        cls, name: str, dataset: Dataset, scorer: Any = None, features: UserTable | None = None
    ) -> Self:
        """Return the scoring by a metric's name, or by a `scorer`, which is given `features`."""
        if scorer is not None or (objective := our_objective(name)) is None:
            return cls(*load_scorer(name, dataset, scorer, features), dataset)
        needs_labels = objective.needs == "labels"
        formula = fast.scorers(weighted=dataset.weights is not None, exact=False)[name]

        def score(rows: Array, output: Array, predictions: Array) -> float:
            context = ScoringContext(
                len(dataset.columns), dataset.positive, dataset.weights_of(rows)
            )
            return float(formula(dataset.y[rows], predictions if needs_labels else output, context))

        return cls(objective, score, dataset)

    @classmethod
    def by_costs(cls, costs: Costs, dataset: Dataset) -> Self:
        if dataset.positive is None:
            raise UserError(
                "decide.costs need a target of two classes. Use a metric in their place."
            )

        def score(rows: Array, output: Array, predictions: Array) -> float:
            truth = dataset.y[rows]
            cost = np.where(truth == dataset.positive, costs.fn, costs.fp) * (predictions != truth)
            return float(COSTED_ROWS * np.average(cost, weights=dataset.weights_of(rows)))

        label, unit = f"The cost of {COSTED_ROWS:,} rows", COSTED_ROWS * min(costs.fp, costs.fn)
        objective = Objective(name=COST, label=label, needs="labels", lower=True, best=0, unit=unit)
        return cls(objective, score, dataset)

    def predictions(self, output: Array, rule: Postprocessing = NO_POSTPROCESSING) -> Array:
        """Return the predicted values, or the positions of the predicted classes."""
        if not self.dataset.labels:
            if rule == NO_POSTPROCESSING:
                return output[:, 0]
            return np.asarray(np.maximum(output[:, 0] * rule.scale + rule.shift, self._floor))
        if rule.fixed_class is not None:
            return np.full(len(output), rule.fixed_class)
        if rule.threshold is None or (positive := self.dataset.positive) is None:
            return np.asarray(output.argmax(axis=1))
        return np.where(output[:, positive] >= rule.threshold, positive, 1 - positive)

    def validation_score(
        self, rows: Array, output: Array, rule: Postprocessing = NO_POSTPROCESSING
    ) -> float:
        """Return a score for selection: higher is better, and undefined is minus infinity."""
        score = self.score(rows, output, self.predictions(output, rule))
        if self.objective.name in _SHARES_OF_VARIANCE:
            # All folds get one scale, or a time window with little variance would decide alone.
            score = 1 - (1 - score) * self._variance(rows) / self._training_variance
        if not math.isfinite(score):
            return -math.inf
        return -score if self.objective.lower else score

    @cached_property
    def _floor(self) -> float:
        return floor_of(self.dataset.y[: self.dataset.training_rows])

    @cached_property
    def _training_variance(self) -> float:
        return self._variance(np.arange(self.dataset.training_rows)) or 1

    def _variance(self, rows: Array) -> float:
        y, weights = self.dataset.y[rows], self.dataset.weights_of(rows)
        if self.dataset.labels:
            counts = np.bincount(y, weights)
            return float(1 - np.sum((counts / counts.sum()) ** 2))
        return float(np.average((y - np.average(y, weights=weights)) ** 2, weights=weights))
