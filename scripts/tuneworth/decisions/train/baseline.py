"""The user's own model, fitted as it was given. It gets help only with what it cannot take."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter, methodcaller
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.steps import Steps, chain
from tuneworth.data.raw.user_table import UserTable
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.own_space import as_arguments
from tuneworth.decisions.records import Preparation
from tuneworth.decisions.train.fitted import Fitted
from tuneworth.decisions.train.margins import with_probabilities
from tuneworth.models.calls import Call
from tuneworth.models.encoding import dense_encoder
from tuneworth.models.libraries import library_of
from tuneworth.models.libraries.plain import Library, Rows
from tuneworth.models.pipelines import count_unchanged_steps
from tuneworth.models.weights import weight_parameter


def fit_baseline(configuration: Configuration, dataset: Dataset, rows: Array) -> Fitted:
    """By the first way that works."""
    baseline, errors = _Baseline(configuration, dataset, rows), []
    for fit in baseline.ways():
        try:
            return _noting_left_out(fit(), configuration.learner.table)
        except MemoryError:
            raise
        except Exception as error:
            errors.append(error)
    # A library's first complaint is only of the text, and the user's own code had its usual input.
    raise errors[-1 if baseline.is_plain else 0]


def fit_own_steps(
    configuration: Configuration, dataset: Dataset, rows: Array
) -> tuple[UserTable, Pipeline, Any]:
    """All but the last step of the user's pipeline: the table that they take, and their output."""
    baseline, table = _Baseline(configuration, dataset, rows), configuration.learner.table
    model = baseline.call().build()
    try:
        return table, *baseline.first_steps(model, len(model.steps) - 1, table)
    except (ValueError, TypeError):
        if not table.left_out:
            raise
    table = table.without_left_out()
    return table, *baseline.first_steps(model, len(model.steps) - 1, table)


@dataclass(frozen=True)
class _Baseline:
    configuration: Configuration
    dataset: Dataset
    rows: Array

    def ways(self) -> Iterator[Callable[[], Fitted]]:
        table, is_booster = self.configuration.learner.table, self._is_booster
        # scikit-learn would take a file's codes, such as 101, for quantities.
        misreads = self.is_plain and not is_booster and self._read.is_category.any()
        if table and (table.is_given or not misreads):
            # A library's class on a file was written for no identifier, which could flatter it.
            if table.is_given or not (self.is_plain and table.left_out):
                yield partial(self._on_frame, table)
            if table.left_out:
                yield partial(self._on_frame, table.without_left_out())
        if table and isinstance(self.call().build(), Pipeline):
            return  # its steps are written for the user's columns, and for no others
        if is_booster:
            yield partial(self._on_level_codes, named=True)
            yield partial(self._on_level_codes, named=False)  # some names have signs that it bars
        else:
            yield self._on_dense_matrix

    @property
    def is_plain(self) -> bool:
        """True for a library's estimator that has no transformer inside."""
        parts = _parts(self.call().build())
        is_own = not self._is_booster and not type(parts[0]).__module__.startswith("sklearn.")
        return not (is_own or any(hasattr(part, "transform") for part in parts[1:]))

    @property
    def _is_booster(self) -> bool:
        return bool(self.configuration.library.rounds_parameter)

    @property
    def _positions(self) -> list[int]:
        """In the matrix, without the features that we add, and the lengths of texts."""
        columns = enumerate(self.dataset.columns)
        return [at for at, c in columns if not (c.part_of or c.marker_of or c.kind == "text")]

    @property
    def _read(self) -> Dataset:
        columns = [self.dataset.columns[at] for at in self._positions]
        return replace(self.dataset, X=self.dataset.X[:, self._positions], columns=columns)

    def call(self) -> Call:
        """It gets no seed of ours, so it keeps its own or its library's."""
        learner, library = self.configuration.learner, self.configuration.library
        call = Call(learner.class_path, learner.fixed, estimator=learner.estimator)
        if params := self.configuration.params:
            arguments = as_arguments(params, learner.objects)
            call = Call(learner.class_path, estimator=call.build().set_params(**arguments))
        given = library.stated_defaults(call.build()) if library.quiet else {}
        return call.given(**library.unless_given(library.quiet, given), **library.threading(1))

    def first_steps(self, model: Pipeline, count: int, table: UserTable) -> tuple[Pipeline, Any]:
        """Fitted, and their output. No trial changes them, so a process fits them once a fold."""
        numbers, seed = np.asarray(self.dataset.row_numbers)[self.rows], self.configuration.seed
        if (key := (joblib.hash([numbers, seed]), count)) not in table.fitted_steps:
            np.random.seed(seed)
            steps, frame = model[:count], table.rows(self.dataset, self.rows)
            table.fitted_steps[key] = steps, steps.fit_transform(frame, self._target(model)[0])
        np.random.seed(seed)  # so that no later step depends on whether these were fitted now
        steps, output = table.fitted_steps[key]
        return steps, output.copy()

    def _on_frame(self, table: UserTable) -> Fitted:
        model, params = self.call().build(), self.configuration.params
        if params and (count := count_unchanged_steps(model, params)):
            steps, X = self.first_steps(model, count, table)
            others = self._fit(replace(self.call(), estimator=model[count:]), Library(), X)
            return replace(_behind(steps, others), table=table, preparation=Preparation())
        frame = table.rows(self.dataset, self.rows)
        fitted = self._fit(self.call(), self.configuration.library(), frame)
        preparation = Preparation()
        if self.is_plain and not _takes_gaps(fitted.model, frame):
            # These rows have none, so this changes only what it would have refused.
            fill = methodcaller("fillna", frame.median(numeric_only=True).to_dict())
            fitted = _behind(FunctionTransformer(fill), fitted)
            preparation = preparation.but(imputed=bool(np.isnan(self._read.X).any()))
        return replace(fitted, table=table, preparation=preparation)

    def _on_level_codes(self, named: bool) -> Fitted:
        """The columns keep their order, since a parameter such as a constraint may count on it."""
        read, library = self._read, self.configuration.library(self._read.is_category)
        names = [column.name if named else f"x{at}" for at, column in enumerate(read.columns)]
        order = np.argsort(np.argsort(~read.is_category, kind="stable"))
        whole = {names[at]: int for at in library.categories if library.missing_code == -1}
        restore: Steps = [
            *(np.asarray, itemgetter((slice(None), order))),
            *(partial(pd.DataFrame, columns=names), methodcaller("astype", whole)),
        ]
        encoder = self._encoder(library.native_encoder(read.is_category), chain(restore))
        call = self.call().given(**library.category_arguments())
        fitted = self._fit(call, library, encoder.fit_transform(self.dataset.X[self.rows]))
        preparation = Preparation(categories="native" if library.categories else None)
        return replace(_behind(encoder, fitted), preparation=preparation)

    def _on_dense_matrix(self) -> Fitted:
        encoder = self._encoder(dense_encoder(self._read.is_category, "none"))
        X = encoder.fit_transform(self.dataset.X[self.rows])
        preparation = self.configuration.preparation(self._read).but(
            text_scores=False, level_scores=False
        )
        return replace(
            _behind(encoder, self._fit(self.call(), Library(), X)), preparation=preparation
        )

    def _encoder(self, *steps: Any) -> Pipeline:
        own_columns = itemgetter((slice(None), self._positions))
        return make_pipeline(FunctionTransformer(own_columns), *steps)

    def _fit(self, call: Call, library: Library, X: Any) -> Fitted:
        y, seen, labels = self._target(model := call.build())
        rows = Rows(X, y, self.dataset.weights_of(self.rows))
        library.fit(model, rows)
        model.predict(X[:2])  # its `fit` may take what its `predict` cannot
        weighted_by = weight_parameter(model)
        if self.dataset.labels and not hasattr(model, "predict_proba"):
            model = with_probabilities(model, library, rows)
        return Fitted(model, call, weighted_by, seen, labels=labels)

    def _target(self, model: Any) -> tuple[Array, Array | None, Array | None]:
        """As the model gets it. For classes, also those among these rows, and their labels."""
        y = self.dataset.y[self.rows]
        if not self.dataset.labels:
            return y, None, None
        (seen, codes), labels = np.unique(y, return_inverse=True), self._labels(model)
        return codes if labels is None else labels[y], seen, labels

    def _labels(self, model: Any) -> Array | None:
        """The user's own, unless the model can take only their positions."""
        table = self.configuration.learner.table
        labels = table.labels if table else np.array(self.dataset.labels)
        # scikit-learn takes 0.5 and 1.5 for no classes.
        is_fractional = labels.dtype.kind == "f" and (labels % 1).any()
        takes_labels = all(library_of("", part).takes_labels for part in _parts(model))
        return labels if takes_labels and not is_fractional else None


def _noting_left_out(fitted: Fitted, offered: UserTable | None) -> Fitted:
    if offered is None or fitted.preparation is None or not offered.left_out:
        return fitted
    if fitted.table is offered:
        more = [str(name) for name in offered.left_out if name not in offered.free_texts]
        return replace(fitted, preparation=fitted.preparation.but(more_columns=more))
    refused = list(map(str, offered.left_out))
    return replace(fitted, preparation=fitted.preparation.but(refused_columns=refused))


def _parts(model: Any) -> list[Any]:
    """It, and every estimator within it."""
    settings = model.get_params().values() if hasattr(model, "get_params") else []
    return [model, *(value for value in settings if hasattr(value, "fit"))]


def _behind(step: Any, fitted: Fitted) -> Fitted:
    return replace(fitted, model=Pipeline([("encode", step), ("model", fitted.model)]))


def _takes_gaps(model: Any, frame: pd.DataFrame) -> bool:
    """By trying, since the tags of an estimator that wraps another do not always say."""
    row = frame.head(1).copy()
    row[row.select_dtypes("number").columns] = np.nan
    try:
        model.predict(row)
    except ValueError:
        return False
    return True
