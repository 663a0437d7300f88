"""Fit the user's model on some rows, as scikit-learn's cross-validation would."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.pipeline import Pipeline

from tuneworth.core.errors import UserError
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.user_table import UserTable
from tuneworth.data.settings import GROUP
from tuneworth.decisions.records import Preparation
from tuneworth.decisions.train.early_stopping import validation_mask
from tuneworth.decisions.train.fitted import FittedModel
from tuneworth.decisions.train.margins import fit_calibrator
from tuneworth.decisions.user_model import boosters
from tuneworth.decisions.user_model.metadata import prepare_for_metadata
from tuneworth.decisions.user_model.model import UserModel
from tuneworth.decisions.user_model.parameters import configured
from tuneworth.models.composition import count_untuned_steps, nested_estimators, unfitted_copy
from tuneworth.models.libraries import library_of
from tuneworth.models.libraries.plain import Library, TrainingRows
from tuneworth.models.portable import UserModelAdapter, in_container
from tuneworth.models.seeding import seed_global_generators


@dataclass(frozen=True, eq=False)
class UserFit:
    """One fit of the user's model, with a trial's parameters, on these rows of the dataset."""

    user: UserModel
    params: Params
    seed: int
    dataset: Dataset
    rows: Array

    def new_model(self) -> Any:
        """Return an unfitted copy. It keeps its own `random_state`, and gets none of ours."""
        model = configured(self.user, self.params)
        boosters.hold_boosters_back(model)
        return model

    def on_table(self, table: UserTable) -> FittedModel:
        """Fit on the user's own columns. Pipeline steps that no trial changes are fitted once."""
        model = self.new_model()
        can_reuse = bool(self.params) and not self.user.sklearn_config.get(
            "enable_metadata_routing"
        )
        count = count_untuned_steps(model, self.params) if can_reuse else 0
        if count and not any(map(_has_own_folds, nested_estimators(model[:count]))):
            steps, X = self.first_steps(count, table)
            fitted = self.on(model[count:], Library(), X, table.container, steps)
        else:
            X = in_container(table.rows(self.dataset, self.rows), table.container)
            fitted = self.on(model, library_of(model)(), X, table.container)
        return replace(fitted, table=table)

    def first_steps(self, count: int, table: UserTable) -> tuple[Pipeline, Any]:
        """Return the pipeline's first steps, fitted, and their output. A worker keeps these."""
        row_numbers = np.asarray(self.dataset.row_numbers)[self.rows]
        if (key := (joblib.hash([row_numbers, self.seed]), count)) not in table.fitted_steps:
            steps = self.new_model()[:count]
            X = in_container(table.rows(self.dataset, self.rows), table.container)
            seed_global_generators(self.seed)
            with config_context(**self.user.sklearn_config), joblib.parallel_config("sequential"):
                table.fitted_steps[key] = steps, steps.fit_transform(X, self._target)
        steps, output = table.fitted_steps[key]
        seed_global_generators(self.seed)  # No later step may depend on whether these were kept.
        return steps, output.copy()

    def on(
        self,
        model: Any,
        library: Library,
        X: Any,
        container: str = "frame",
        first_steps: Pipeline | None = None,
    ) -> FittedModel:
        """Fit `model` on `X`, which is the output of `first_steps` if those are given."""
        with config_context(**self.user.sklearn_config), joblib.parallel_config("sequential"):
            stops_early = boosters.needs_validation_rows(model)
            used_weights = self._fit(model, library, X, np.full(len(self.rows), True))
            model.predict(X[:2])  # Its `fit` may accept what its `predict` does not.
            whole = model if first_steps is None else Pipeline([*first_steps.steps, *model.steps])
            adapter = self._adapter(whole, container)
            if self.dataset.labels and not hasattr(model, "predict_proba"):
                adapter.calibrator = self._calibrator(model, library, X, adapter)
        classes = np.arange(len(self.dataset.labels)) if self.dataset.labels else None
        preparation = Preparation(validation_rows=stops_early)
        return FittedModel(adapter, used_weights, classes, preparation=preparation)

    def _fit(self, model: Any, library: Library, X: Any, mask: Array) -> bool:
        """Fit the model on the marked rows, and return whether it got their weights."""
        rows = TrainingRows(X, self._target, self.dataset.weights_of(self.rows))
        rows = rows if mask.all() else rows.take(mask)
        if boosters.needs_validation_rows(model):
            is_validation = validation_mask(self.dataset, self.rows[mask], self.seed)
            boosters.fit_with_validation_rows(
                model, rows.take(~is_validation), rows.take(is_validation)
            )
            return True
        names = prepare_for_metadata(model, has_weights=rows.weights is not None)
        arguments = rows.weights_as(names.weights)
        if names.groups:
            arguments |= dict.fromkeys(names.groups, self._groups()[mask])
        with config_context(enable_metadata_routing=names.needs_routing):
            library.fit(model, rows._replace(weights=None), **arguments)
        return bool(names.weights)

    def _adapter(self, model: Any, container: str) -> UserModelAdapter:
        config, classes = self.user.sklearn_config, len(self.dataset.labels)
        if not classes:
            return UserModelAdapter(model, config, container)
        # A frozen model may know classes that these rows lack.
        seen = np.arange(classes) if self.user.is_frozen else np.unique(self.dataset.y[self.rows])
        labels = np.arange(len(seen)) if self._labels is None else self._labels[seen]
        positions = dict(zip(labels.tolist(), seen.tolist(), strict=True))
        return UserModelAdapter(model, config, container, positions, classes)

    def _calibrator(self, model: Any, library: Library, X: Any, adapter: UserModelAdapter) -> Any:
        if not hasattr(model, "decision_function"):
            return None

        def held_out_margins(is_held_out: Array) -> Any:
            self._fit(copy := unfitted_copy(model), library, X, ~is_held_out)
            return copy.decision_function(X[is_held_out])

        y, weights = self.dataset.y[self.rows], self.dataset.weights_of(self.rows)
        margins, order = model.decision_function(X), adapter.class_positions()
        with config_context(transform_output="default", enable_metadata_routing=False):
            return fit_calibrator(
                margins, y, weights, order, self._under_user_config(held_out_margins)
            )

    def _under_user_config(self, function: Any) -> Any:
        return config_context(**self.user.sklearn_config)(function)

    @cached_property
    def _labels(self) -> Array | None:
        """The user's label of each class, or None if the model can take only 0, 1, 2 and so on."""
        table = self.user.table
        labels = table.labels if table else np.array(self.dataset.labels)
        is_fractional = (
            labels.dtype.kind == "f" and (labels % 1).any()
        )  # scikit-learn refuses these.
        parts = nested_estimators(self.user.estimator)
        takes_labels = all(library_of(part).takes_labels for part in parts)
        return labels if takes_labels and not is_fractional else None

    @cached_property
    def _target(self) -> Any:
        y, table = self.dataset.y[self.rows], self.user.table
        if self.dataset.labels:
            y = np.unique(y, return_inverse=True)[1] if self._labels is None else self._labels[y]
        if table is None or not self.user.takes_series:
            return y
        return pd.Series(y, table.rows(self.dataset, self.rows).index)

    def _groups(self) -> Any:
        dataset = self.dataset
        if self.user.groups is not None:
            return self.user.groups[np.asarray(dataset.row_numbers)[self.rows] - 1]
        groups = dataset.split_by if dataset.splitter == GROUP else dataset.groups
        if groups is None:
            raise UserError("it splits by group inside. Name the groups with --group or `groups=`.")
        return groups[self.rows]


def _has_own_folds(estimator: Any) -> bool:
    return hasattr(getattr(estimator, "cv", None), "split")
