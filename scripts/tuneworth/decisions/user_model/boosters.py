"""Boosters at any depth of the user's model: their threads, their logs and their early stopping."""

from typing import Any

from sklearn.pipeline import Pipeline

from tuneworth.core.errors import UserError
from tuneworth.models.composition import direct_parameters, nested_estimators
from tuneworth.models.libraries import library_of
from tuneworth.models.libraries.plain import TrainingRows


def hold_boosters_back(model: Any) -> None:
    """Give every booster in an unfitted copy one thread, and stop it from logging and writing.

    None of these settings changes a prediction.
    """
    for part in nested_estimators(model):
        if (library := library_of(part)).threads_parameter:
            given = library.stated_defaults(part)
            aliases = set(library.names_of(library.threads_parameter)) & given.keys()
            threads = dict.fromkeys({library.threads_parameter, *aliases}, 1)
            part.set_params(**library.unless_given(library.quiet, given), **threads)


def needs_validation_rows(model: Any) -> bool:
    """Return whether the model ends in a booster that is set to stop early.

    Such a booster anywhere else is refused, since nothing can pass validation rows to it.
    """
    last = model
    while type(last) is Pipeline:
        last = last.steps[-1][1]
    for part in nested_estimators(model):
        if part is not last and _stops_early(part):
            raise UserError(
                f"the {type(part).__name__} within your model stops early, but its wrapper cannot "
                "pass validation rows to it. Give it a fixed number of rounds, or make it the last "
                "step of a plain Pipeline."
            )
    return _stops_early(last)


def _stops_early(estimator: Any) -> bool:
    return library_of(estimator).needs_validation_rows(direct_parameters(estimator))


def fit_with_validation_rows(model: Any, rows: TrainingRows, validation: TrainingRows) -> None:
    """Fit a pipeline that ends in a booster, which stops early on transformed validation rows."""
    while type(model) is Pipeline:
        if len(model.steps) > 1:
            preprocessing = model[:-1]
            rows = rows._replace(X=preprocessing.fit_transform(rows.X, rows.y))
            validation = validation._replace(X=preprocessing.transform(validation.X))
            model.steps[:-1] = preprocessing.steps
        model = model.steps[-1][1]
    library_of(model)().fit_with_early_stopping(model, rows, validation)
