"""Find the inputs on which the user's model can be fitted. It gets the least help that works."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.steps import chain
from tuneworth.data.raw.user_table import UserTable
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.records import Preparation
from tuneworth.decisions.train.fitted import FittedModel
from tuneworth.decisions.train.user_fit import UserFit
from tuneworth.decisions.user_model import columns
from tuneworth.decisions.user_model.model import UserModel
from tuneworth.models.encoding import dense_encoder
from tuneworth.models.libraries import library_of
from tuneworth.models.libraries.plain import Library
from tuneworth.models.portable import UserModelAdapter


def fit_user_model(configuration: ModelConfiguration, dataset: Dataset, rows: Array) -> FittedModel:
    """Fit the user's model on the first form of the table that it accepts."""
    user = configuration.learner.user_model
    if user.unfitted_search is not None and not configuration.params:
        user = replace(user, estimator=user.unfitted_search)
    forms = _InputForms(UserFit(user, configuration.params, configuration.seed, dataset, rows))
    errors = []
    for fit in forms.attempts():
        try:
            return _noting_columns(fit(), user.table)
        except MemoryError:
            raise
        except Exception as error:
            errors.append(error)
    # A library's first complaint is only about text, and the user's own code had its usual input.
    raise errors[-1 if forms.is_plain else 0]


def fit_user_preprocessing(
    user: UserModel, seed: int, dataset: Dataset, rows: Array
) -> tuple[UserTable, UserModelAdapter, Any]:
    """Fit the user's preprocessing, and return its table, the fitted steps and their output."""
    assert user.table is not None
    fit, table = UserFit(user, {}, seed, dataset, rows), user.table
    count = len(user.estimator.steps) - 1
    try:
        steps, output = fit.first_steps(count, table)
    except (ValueError, TypeError):
        if not _may_lose_columns(user):
            raise
        table = table.without_left_out()
        steps, output = fit.first_steps(count, table)
    return table, UserModelAdapter(steps, user.sklearn_config, table.container), output


def _may_lose_columns(user: UserModel) -> bool:
    """Return whether the model may be tried without the columns that our own models leave out."""
    has_such_columns = user.table is not None and bool(user.table.left_out)
    is_bound = user.has_fixed_columns or columns.refers_to_positions(user.estimator)
    return has_such_columns and not is_bound


@dataclass(frozen=True, eq=False)
class _InputForms:
    fit: UserFit

    @cached_property
    def is_plain(self) -> bool:
        return columns.is_plain_library_model(self.fit.user.estimator)

    def attempts(self) -> Iterator[Callable[[], FittedModel]]:
        user, table = self.fit.user, self.fit.user.table
        is_booster = bool(library_of(user.estimator).rounds_parameter)
        if table is None:
            yield partial(self._on_codes, named=True) if is_booster else self._on_dense_matrix
            return
        is_bound = user.has_fixed_columns or columns.refers_to_positions(user.estimator)
        is_explicit = is_bound or columns.names_categorical_columns(user.estimator)
        # scikit-learn would take a file's category codes, such as 101, for quantities.
        would_misread = self.is_plain and not is_booster and self._features.is_category.any()
        if table.is_given or is_explicit or not would_misread:
            # A library's class on a file was not written with an identifier in mind.
            if table.is_given or not (self.is_plain and _may_lose_columns(user)):
                yield partial(self._on_table, table)
            if _may_lose_columns(user):
                yield partial(self._on_table, table.without_left_out())
        # Recoding the table would override what the user has said about its columns.
        if is_explicit or columns.has_own_preprocessing(user.estimator):
            return
        if is_booster:
            yield partial(self._on_codes, named=True)
            yield partial(self._on_codes, named=False)  # A booster refuses some signs in names.
        else:
            yield self._on_dense_matrix

    @property
    def _positions(self) -> list[int]:
        """The matrix's columns, without the features that we add, and the lengths of texts."""
        return [
            at
            for at, column in enumerate(self.fit.dataset.columns)
            if not (column.part_of or column.marker_of or column.kind == "text")
        ]

    @property
    def _features(self) -> Dataset:
        dataset, positions = self.fit.dataset, self._positions
        return replace(
            dataset, X=dataset.X[:, positions], columns=[dataset.columns[at] for at in positions]
        )

    def _on_table(self, table: UserTable) -> FittedModel:
        fitted = self.fit.on_table(table)
        frame = table.rows(self.fit.dataset, self.fit.rows)
        is_booster = library_of(self.fit.user.estimator).rounds_parameter
        if not self.is_plain or is_booster or _accepts_missing_values(fitted.model, frame):
            return fitted
        # The training rows have no missing value, so this changes only rows that it would refuse.
        medians = frame.select_dtypes("number").quantile(0.5, interpolation="lower").to_dict()
        fitted = _after(FunctionTransformer(methodcaller("fillna", medians)), fitted)
        return _noting(
            fitted, imputed=any(part[list(medians)].isna().any(axis=None) for part in table.parts)
        )

    def _on_codes(self, named: bool) -> FittedModel:
        """Fit a booster on category codes. The columns keep their order, which settings may use."""
        features, model = self._features, self.fit.new_model()
        library = library_of(model)(features.is_category)
        names = [column.name if named else f"x{at}" for at, column in enumerate(features.columns)]
        order = np.argsort(np.argsort(~features.is_category, kind="stable"))
        integers = {names[at]: int for at in library.categories if library.missing_code == -1}
        restore = [
            np.asarray,
            itemgetter((slice(None), order)),
            partial(pd.DataFrame, columns=names),
        ]
        as_frame = chain([*restore, methodcaller("astype", integers)])  # type: ignore[list-item]
        encoder = self._encoder(library.native_encoder(features.is_category), as_frame)
        if library.categories:
            model.set_params(**library.category_arguments())
        fitted = self._on_encoded(encoder, model, library)
        return _noting(fitted, categories="native" if library.categories else None)

    def _on_dense_matrix(self) -> FittedModel:
        features = self._features
        encoder = self._encoder(dense_encoder(features.is_category, "none"))
        return _noting(
            self._on_encoded(encoder, self.fit.new_model(), Library()),
            categories="one-hot" if features.is_category.any() else None,
            imputed=bool(np.isnan(features.X[:, ~features.is_category]).any()),
        )

    def _encoder(self, *steps: Any) -> Pipeline:
        return make_pipeline(
            FunctionTransformer(itemgetter((slice(None), self._positions))), *steps
        )

    def _on_encoded(self, encoder: Pipeline, model: Any, library: Library) -> FittedModel:
        X = encoder.fit_transform(self.fit.dataset.X[self.fit.rows])
        with_array = replace(self.fit, user=replace(self.fit.user, takes_series=False))
        return _after(encoder, with_array.on(model, library, X))


def _after(step: Any, fitted: FittedModel) -> FittedModel:
    return replace(fitted, model=Pipeline([("encode", step), ("model", fitted.model)]))


def _noting(fitted: FittedModel, **facts: Any) -> FittedModel:
    return replace(fitted, preparation=(fitted.preparation or Preparation()).but(**facts))


def _noting_columns(fitted: FittedModel, offered: UserTable | None) -> FittedModel:
    """Note whether the model got the columns that our own models leave out."""
    if offered is None or not offered.left_out:
        return fitted
    if fitted.table is not offered:
        return _noting(fitted, refused_columns=list(map(str, offered.left_out)))
    more = [str(name) for name in offered.left_out if name not in offered.free_texts]
    return _noting(fitted, more_columns=more)


def _accepts_missing_values(model: Any, frame: pd.DataFrame) -> bool:
    """Try the fitted model, since the tags of a wrapper do not always tell."""
    if frame.select_dtypes("number").isna().any(axis=None):  # It has been fitted on some.
        return True
    row = frame.head(1).copy()
    row[row.select_dtypes("number").columns] = np.nan
    try:
        model.predict(row)
    except Exception:  # Each library has an exception of its own for this.
        return False
    return True
