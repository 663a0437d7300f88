"""Refuse a fit of the user's model whose score would say more about us than about the model."""

import math
from dataclasses import replace

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.data.dataset import Array
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.problem import CVProblem
from tuneworth.decisions.train.fitted import FittedModel
from tuneworth.decisions.train.user_inputs import fit_user_model
from tuneworth.decisions.user_model.frozen import REMEDY
from tuneworth.models.composition import is_estimator, nested_values
from tuneworth.models.seeding import seed_global_generators

_KNOWN_PACKAGES = ("sklearn", "lightgbm", "xgboost", "catboost", "imblearn", "numpy", "scipy")
_ROWS_TO_CHECK = 200


def check_output(fitted: FittedModel, problem: CVProblem, rows: Array, output: Array) -> None:
    """Raise an error that names the cause if the metric cannot score this output."""
    scoring, objective = problem.scoring, problem.scoring.objective
    if problem.dataset.labels:
        adapter = fitted.model[-1] if hasattr(fitted.model, "steps") else fitted.model
        has_scores = adapter.calibrator is not None or hasattr(adapter.estimator, "predict_proba")
        if objective.needs != "labels" and not has_scores:
            raise UserError(
                f"it has neither predict_proba nor decision_function, which {objective.name} "
                "needs. Choose a metric on labels, such as accuracy, or use soft voting."
            )
    elif output.min() <= 0 and not math.isfinite(scoring.score(rows, output, output[:, 0])):
        positive = np.maximum(output, 1e-9)
        if math.isfinite(scoring.score(rows, positive, positive[:, 0])):
            raise UserError(
                f"it predicts negative values or 0 (down to {output.min():.3g}), for which "
                f"{objective.label} is undefined. Fit it to the target's logarithm with "
                "TransformedTargetRegressor, or choose another metric."
            )


def check_that_it_learns(
    configuration: ModelConfiguration, problem: CVProblem, rows: Array
) -> None:
    """Refuse a model with code of the user's whose predictions ignore the training targets."""
    user = configuration.learner.user_model
    if user.is_frozen or all(map(_is_from_known_package, nested_values(user.estimator))):
        return
    rng, dataset = np.random.default_rng(0), problem.dataset
    rows = np.sort(rng.permutation(rows)[:_ROWS_TO_CHECK])
    shuffled = dataset.y.copy()
    shuffled[rows] = rng.permutation(shuffled[rows])
    outputs = []
    for version in (dataset, replace(dataset, y=shuffled)):
        seed_global_generators(configuration.seed)
        try:
            outputs.append(fit_user_model(configuration, version, rows).output(version, rows))
        except Exception:  # It may need more rows than these, and then this check cannot tell.
            return
    if np.array_equal(outputs[0], outputs[1]) and np.ptp(outputs[0], axis=0).any():
        raise UserError(f"its `fit` learns nothing from the target. {REMEDY}")


def _is_from_known_package(value: object) -> bool:
    if not is_estimator(value):
        return True
    return type(value).__module__.partition(".")[0] in _KNOWN_PACKAGES
