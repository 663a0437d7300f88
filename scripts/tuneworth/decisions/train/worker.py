"""What a worker does: one fit of one configuration, and its predictions for the held-out rows."""

import time
import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from tuneworth.core.extensions import import_object
from tuneworth.core.start_up import collect_garbage_rarely
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.folds import HeldOut
from tuneworth.decisions.problem import Problem, fit_seed
from tuneworth.decisions.records import Aside, Fit, Request
from tuneworth.decisions.settings import Learner
from tuneworth.decisions.train.fitting import fit_in_full


@dataclass(frozen=True)
class FitTask:
    algorithm: str
    request: Request
    held_out: HeldOut
    rounds: int | None


@dataclass(frozen=True)
class Fitter:
    problem: Problem
    learners: dict[str, Learner]

    def load(self) -> Self:
        """Import the algorithms now, so that no fit is charged for that."""
        collect_garbage_rarely()
        for learner in self.learners.values():
            if learner.estimator is None:
                import_object(learner.class_path)
        return self

    def __call__(self, task: FitTask) -> Fit:
        request, started = task.request, time.process_time()
        problem = self.problem
        fitted_rows, scored_rows = problem.folds(request.repeat).split(task.held_out)
        if request.aside == Aside.HALF_ROWS:
            fitted_rows = problem.half_of(fitted_rows)
        seed, dataset = fit_seed(problem.seed, request.repeat, task.held_out), problem.dataset
        np.random.seed(seed)  # for an estimator that takes no seed
        learner = self.learners[task.algorithm]
        # Libraries warn of slow convergence and the like. Validation judges the result.
        with warnings.catch_warnings(action="ignore"):
            configuration = Configuration(learner, request.params, seed, task.rounds)
            fitted = fit_in_full(configuration, dataset, fitted_rows)
            output = fitted.output(dataset, scored_rows)
            own = fitted.own_predictions(dataset, scored_rows)
        if not np.isfinite(output).all() or (dataset.labels and not output.any(axis=1).all()):
            raise ValueError("its predictions are not all numbers")
        fit = Fit(
            held_out=list(task.held_out),
            output=problem.pack(output),
            rounds=fitted.rounds,
            seconds=round(time.process_time() - started, 4),
            ignores_weights=dataset.weights is not None and not fitted.weight_parameter,
        )
        if own is not None and own != output.argmax(axis=1).tolist():
            fit = fit.but(predictions=own)
        return fit.but(preparation=fitted.preparation) if fitted.preparation else fit
