"""During the search, a worker fits one fold of one trial, and predicts its test rows."""

import time
import warnings
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from tuneworth.core.extensions import import_object
from tuneworth.data.dataset import Array, Dataset, Split
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.problem import CVProblem
from tuneworth.decisions.records import FoldResult, TrialSpec
from tuneworth.decisions.settings import BASELINE, Learner
from tuneworth.decisions.train import user_checks
from tuneworth.decisions.train.boosting import StagedFit, find_stages, fit_stages
from tuneworth.decisions.train.features import learn_features
from tuneworth.decisions.train.fitted import FittedModel
from tuneworth.decisions.train.fitting import fit_configuration
from tuneworth.models.seeding import seed_global_generators


@dataclass(frozen=True)
class FoldTask:
    algorithm: str
    spec: TrialSpec
    fold: int
    rounds: list[int]  # A tuned booster has these, once its first fold has found them.
    time_limit: float


@dataclass(frozen=True)
class FoldOutcome:
    result: FoldResult
    rounds: list[int]


@dataclass(frozen=True)
class FoldFitter:
    problem: CVProblem
    learners: dict[str, Learner]
    _with_features: dict[tuple[int, bool, bool], Dataset] = field(default_factory=dict)

    def load(self) -> Self:
        """Import the algorithms now, so that no fit is charged for that."""
        for learner in self.learners.values():
            if learner.name != BASELINE:
                import_object(learner.class_path)
        return self

    def __call__(self, task: FoldTask) -> FoldOutcome:
        problem, seed = self.problem, self.problem.seed_of(task.fold)
        configuration = ModelConfiguration(self.learners[task.algorithm], task.spec.params, seed)
        train, test = problem.folds.split(task.fold)
        split = problem.half_of(train) if task.spec.half_rows else train, test
        # Libraries warn of slow convergence and the like, but the validation score will tell.
        with warnings.catch_warnings(action="ignore"):
            began, dataset = time.process_time(), problem.dataset
            if configuration.takes_our_features:
                dataset = self._dataset_with_features(task, split)
            started = time.process_time()
            fitted, rounds, outputs = _fit(configuration, dataset, split, task)
            if not np.isfinite(outputs).all() or (
                dataset.labels and not np.any(outputs, axis=2).all()
            ):
                raise ValueError("its predictions are not all numbers")
            result = FoldResult(
                fold=task.fold,
                outputs=[
                    problem.encode_output(output, configuration.is_baseline) for output in outputs
                ],
                seconds=round(time.process_time() - started, 4),
                feature_seconds=round(started - began, 2),
                ignores_weights=dataset.weights is not None and not fitted.used_weights,
            )
            if configuration.is_baseline:
                result = self._checked(result, task, configuration, fitted, outputs[0])
        return FoldOutcome(result, rounds)

    def _checked(
        self,
        result: FoldResult,
        task: FoldTask,
        configuration: ModelConfiguration,
        fitted: FittedModel,
        output: Array,
    ) -> FoldResult:
        """Check a fit of the user's model, and add what only that model's results have."""
        problem, (train, test) = self.problem, self.problem.folds.split(task.fold)
        user_checks.check_output(fitted, problem, test, output)
        result = result.but(preparation=fitted.preparation)
        if problem.dataset.labels:
            predictions = fitted.model.predict(fitted.inputs(problem.dataset, test))
            if not np.array_equal(predictions, output.argmax(axis=1)):
                result = result.but(predictions=predictions.tolist())
        is_first = task.fold == problem.folds.in_order_of_fitting[0]
        if is_first and task.spec.number == 0 and not task.spec.is_ablation:
            user_checks.check_that_it_learns(configuration, problem, train)
        return result

    def _dataset_with_features(self, task: FoldTask, split: Split) -> Dataset:
        problem, spec = self.problem, task.spec
        if (key := (task.fold, spec.half_rows, spec.without_text)) not in self._with_features:
            features = learn_features(problem.dataset, split, problem.seed, not spec.without_text)
            self._with_features[key] = features.dataset
        return self._with_features[key]


def _fit(
    configuration: ModelConfiguration, dataset: Dataset, split: Split, task: FoldTask
) -> StagedFit:
    seed_global_generators(configuration.seed)
    if task.rounds:
        return fit_stages(configuration, dataset, split, task.rounds)
    if configuration.is_staged:
        return find_stages(configuration, dataset, split, task.time_limit)
    fitted = fit_configuration(configuration, dataset, split[0])
    return StagedFit(fitted, [], [fitted.output(dataset, split[1])])
