"""What a worker does: one fit of one configuration, and its predictions for the held-out rows."""

import time
import warnings
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from tuneworth.core.extensions import import_object
from tuneworth.data.dataset import Dataset
from tuneworth.data.splits import Split
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.problem import Problem
from tuneworth.decisions.records import Fit, Request
from tuneworth.decisions.settings import Learner
from tuneworth.decisions.train.boosting import Staged, find_stages, fit_stages
from tuneworth.decisions.train.features import derive_features
from tuneworth.decisions.train.fitting import fit_configuration


@dataclass(frozen=True)
class FitTask:
    algorithm: str
    request: Request
    fold: int
    rounds: list[int]  # of a tuned booster, once its first fit has found them
    time_limit: float


@dataclass(frozen=True)
class FitMade:
    fit: Fit
    rounds: list[int]


@dataclass(frozen=True)
class Fitter:
    problem: Problem
    learners: dict[str, Learner]
    _featured: dict[tuple[int, bool, bool], Dataset] = field(default_factory=dict)

    def load(self) -> Self:
        """Import the algorithms now, so that no fit is charged for that."""
        for learner in self.learners.values():
            if learner.estimator is None:
                import_object(learner.class_path)
        return self

    def __call__(self, task: FitTask) -> FitMade:
        problem, seed = self.problem, self.problem.seed_of(task.fold)
        configuration = Configuration(self.learners[task.algorithm], task.request.params, seed)
        fitted_rows, scored_rows = problem.folds.split(task.fold)
        split = problem.half_of(fitted_rows) if task.request.half_rows else fitted_rows, scored_rows
        # Libraries warn of slow convergence and the like. Validation judges the result.
        with warnings.catch_warnings(action="ignore"):
            began, dataset = time.process_time(), problem.dataset
            if configuration.takes_our_features:
                dataset = self._with_features(task, split)
            started = time.process_time()
            fitted, rounds, outputs = _fit(configuration, dataset, split, task)
            own = fitted.own_predictions(dataset, scored_rows)
        if not np.isfinite(outputs).all() or (dataset.labels and not np.any(outputs, axis=2).all()):
            raise ValueError("its predictions are not all numbers")
        fit = Fit(
            fold=task.fold,
            outputs=list(map(problem.pack, outputs)),
            seconds=round(time.process_time() - started, 4),
            feature_seconds=round(started - began, 2),
            ignores_weights=dataset.weights is not None and not fitted.weight_parameter,
        )
        if own is not None and own != outputs[0].argmax(axis=1).tolist():
            fit = fit.but(predictions=own)
        return FitMade(
            fit.but(preparation=fitted.preparation) if fitted.preparation else fit, rounds
        )

    def _with_features(self, task: FitTask, split: Split) -> Dataset:
        problem, request = self.problem, task.request
        key = task.fold, request.half_rows, request.without_text
        if key not in self._featured:
            features = derive_features(
                problem.dataset, split, problem.seed, not request.without_text
            )
            self._featured[key] = features.dataset
        return self._featured[key]


def _fit(configuration: Configuration, dataset: Dataset, split: Split, task: FitTask) -> Staged:
    np.random.seed(configuration.seed)  # for an estimator that takes no seed
    if task.rounds:
        return fit_stages(configuration, dataset, split, task.rounds)
    if configuration.is_staged:
        return find_stages(configuration, dataset, split, task.time_limit)
    fitted = fit_configuration(configuration, dataset, split[0])
    return Staged(fitted, [], [fitted.output(dataset, split[1])])
