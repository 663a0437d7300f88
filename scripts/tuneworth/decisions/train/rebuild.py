"""Write a plain script that fits the simplest good model, and the rows that the script reads."""

from dataclasses import dataclass
from pprint import pformat
from typing import NamedTuple

import numpy as np
import pandas as pd

from tuneworth.data.column_types.cells import PortableReader
from tuneworth.data.column_types.texts import text_columns
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.limits import MAX_LEVELS
from tuneworth.data.raw.steps import chain
from tuneworth.data.summary import Column
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.dates import DAYS_TO_MOMENTS, without_calendar
from tuneworth.decisions.records import NO_POSTPROCESSING, Postprocessing
from tuneworth.decisions.settings import READER_FILE, ROWS_FILE
from tuneworth.decisions.targets import TargetScale, floor_of, least_positive
from tuneworth.decisions.train import rebuild_text
from tuneworth.decisions.train.features import (
    LEVELS,
    RIDGE,
    WORDS,
    LearnedFeatures,
    count_encoded_classes,
    inner_folds,
)
from tuneworth.decisions.train.fitting import encode_rows
from tuneworth.models.calls import EstimatorCall
from tuneworth.models.encoding import IMPORTANCE_ROWS, MAX_NATIVE_LEVELS, SCALERS, importance_forest
from tuneworth.models.libraries.catboost import CatBoost
from tuneworth.models.weights import weight_parameters


class RebuildScript(NamedTuple):
    script: str
    reader: str  # The script imports this module, which reads raw rows as the saved model does.
    rows: pd.DataFrame


@dataclass(frozen=True)
class SingleModel:
    configuration: ModelConfiguration
    features: LearnedFeatures
    rows: Array  # It is fitted on these rows.
    postprocessing: Postprocessing
    seed: int  # This seeds the inner folds of its target encodings.

    @property
    def table(self) -> Dataset:
        return self.features.dataset


def rebuild_script(model: SingleModel, target: str, weight: str | None) -> RebuildScript | None:
    """Return the script, or None for a model that needs code of the user's, which they have."""
    configuration = model.configuration
    if configuration.is_baseline or configuration.learner.behind or configuration.stops_early:
        return None
    columns = without_calendar(model.features.table).columns
    rows = _training_rows(model, columns, target, weight)
    return RebuildScript(_script(model, target, weight), _reader_module(columns), rows)


def _training_rows(
    model: SingleModel, columns: list[Column], target: str, weight: str | None
) -> pd.DataFrame:
    table = model.features.table.take(model.rows)
    frame = pd.DataFrame(
        {column.name: _cells(table.X[:, at], column) for at, column in enumerate(columns)}
    )
    for at, column in enumerate(text_columns(table.columns)):
        if column.kind == "text":
            frame[column.name] = np.asarray(table.texts)[:, at]
    for marker in (column for column in columns if column.marker_of):
        frame.loc[frame.pop(marker.name) == 1, marker.marker_of] = marker.stand_ins[0]
    frame[target] = np.array(table.labels)[table.y] if table.labels else table.y
    if table.weights is not None:
        frame[weight] = table.weights
    if model.features.encodings:
        frame.index = pd.Index(inner_folds(model.features.table, model.rows, model.seed))
    return frame


def _reader_module(columns: list[Column]) -> str:
    reader = PortableReader([dict(column) for column in columns])
    return (
        f"{reader.source}\n\nCOLUMNS = {pformat(reader.columns, sort_dicts=False, compact=True)}\n"
        'NAMES = [column["name"] for column in COLUMNS]\n'
        "read = PortableReader(COLUMNS)\n"
    )


def _cells(values: Array, column: Column) -> pd.Series:
    """Return a column of the matrix with the table's own categories and dates."""
    if column.kind == "category":
        return pd.Series(values).map(dict(enumerate(column.levels)))
    is_date = column.kind == "date"
    return chain(DAYS_TO_MOMENTS).transform(pd.Series(values)) if is_date else pd.Series(values)


def _script(model: SingleModel, target: str, weight: str | None) -> str:
    """Every name of the user's goes into the script as its `repr`, and so stays text."""
    configuration, columns = model.configuration, model.table.columns
    _, _, library, call, _ = encode_rows(configuration, model.table, model.rows)
    is_catboost = configuration.is_native and isinstance(library, CatBoost)
    arguments = [f"{name}={value!r}" for name, value in library.fit_arguments().items()]
    for name in weight_parameters(call.build()) if weight else []:
        arguments.append(f"{name}=rows[{weight!r}] / rows[{weight!r}].mean()")
    has_encodings, weighs_columns = bool(model.features.encodings), configuration.weights_columns
    forest = importance_forest(model.table.task).expression()
    return rebuild_text.WHOLE_SCRIPT.format(
        rows_file=ROWS_FILE,
        reader_file=READER_FILE,
        imports=_imports(model, call),
        categories=pformat([_name(c) for c in columns if c.kind == "category"], compact=True),
        numbers=pformat([_name(c) for c in columns if c.kind != "category"], compact=True),
        dates="".join(f"\n    {line}" for line in _date_lines(model.features)),
        scores=_encodings(model) if has_encodings else "",
        fitted_features="with_scores(rows, fits=True)" if has_encodings else "features(rows)",
        new_features="with_scores(new)" if has_encodings else "features(new)",
        weighting=rebuild_text.WEIGHTING.format(most=IMPORTANCE_ROWS, forest=forest)
        if weighs_columns
        else "",
        weighted=" * weights" if weighs_columns else "",
        encoder=_encoder(configuration, is_catboost),
        whole_codes=rebuild_text.WHOLE_CODES if is_catboost else "",
        model=call.expression(),
        arguments="".join(f", {argument}" for argument in arguments),
        **(_classification if model.table.labels else _regression)(model, target),
    )


def _imports(model: SingleModel, call: EstimatorCall) -> str:
    calls, modules = [call, *call.args], set()
    if model.configuration.weights_columns:
        calls.append(importance_forest(model.table.task))
    if model.features.encodings:
        calls += [WORDS, RIDGE]
        modules.add("sklearn.model_selection")
    if not model.configuration.is_native:
        modules.add("sklearn")
    modules |= {call.path.rpartition(".")[0] for call in calls}
    return "\n".join(f"import {module}" for module in sorted(modules))


def _name(column: Column) -> str:
    return f"{column.name} of {column.part_of}" if column.part_of else column.name


def _encodings(model: SingleModel) -> str:
    entries = "".join(
        f"    ({model.table.columns[encoding.position].name!r}, {encoding.kind!r}): "
        f"({(WORDS if encoding.is_of_words else LEVELS).expression()}, {RIDGE.expression()}),\n"
        for encoding in model.features.encodings
    )
    targets = "pandas.Series(raw_y).rank(pct=True)"
    if labels := model.table.labels:
        count = count_encoded_classes(len(labels))
        targets = (
            f"1.0 * (y[:, None] == numpy.argsort(-numpy.bincount(y), kind='stable')[:{count}])"
        )
    return rebuild_text.SCORES.format(targets=targets, scored=f"{{\n{entries}}}")


def _date_lines(features: LearnedFeatures) -> list[str]:
    lines, columns = [], features.table.columns
    for name in (column.name for column in columns if column.kind == "date"):
        lines += [
            f"dates = pandas.to_datetime((X[{name!r}] * 86_400).round(), unit='s')",
            *(f"X[{_name(c)!r}] = dates.dt.{c.name}" for c in columns if c.part_of == name),
        ]
    hidden = (_name(columns[at]) for at in features.hidden)
    return lines + [f"X[{name!r}] *= 0  # it did not help on later rows" for name in hidden]


def _encoder(configuration: ModelConfiguration, has_integer_codes: bool) -> str:
    if configuration.is_native:
        unknown = "-1" if has_integer_codes else "numpy.nan"
        return rebuild_text.NATIVE.format(unknown=unknown, most=MAX_NATIVE_LEVELS)
    return rebuild_text.DENSE.format(
        most=MAX_LEVELS, scaler=SCALERS[configuration.scaler].expression()
    )


def _classification(model: SingleModel, target: str) -> dict[str, str]:
    """Return the script's lines that encode the classes, and its expression for the predictions."""
    rule, positive = model.postprocessing, model.table.positive
    chosen = "model.predict_proba(X).argmax(axis=1)"
    if rule.fixed_class is not None:
        chosen = f"numpy.full(len(X), {rule.fixed_class})"
    elif rule.threshold is not None and positive is not None:
        is_positive = f"model.predict_proba(X)[:, {positive}] >= {rule.threshold}"
        chosen = f"numpy.where({is_positive}, {positive}, {1 - positive})"
    return {
        "target": f"classes, y = numpy.unique(rows[{target!r}], return_inverse=True)",
        "prediction": f"classes[{chosen}]",
    }


def _regression(model: SingleModel, target: str) -> dict[str, str]:
    """Return the script's lines that transform the target, and its prediction expression."""
    y, transform = model.table.y[model.rows], model.configuration.target_transform(model.table)
    lines, prediction = (
        [f"y = raw_y = rows[{target!r}].to_numpy()"],
        "model.predict(X).astype(float)",
    )
    if bounds := transform.training_bounds(y):
        lines.append(f"y = y.clip{bounds!r}  # This keeps a few outliers from disturbing the fit.")
    if transform.scale == TargetScale.LOG:
        lines.append(f"y = numpy.log1p(y / {least_positive(y)!r})")
    if transform.scale != TargetScale.OWN_UNITS:
        is_centred = transform.scale != TargetScale.RESCALED
        lines += [
            f"scaler = preprocessing.StandardScaler(with_mean={is_centred})",
            "y = scaler.fit_transform(y[:, None]).ravel()",
        ]
        prediction += " * scaler.scale_" + (" + scaler.mean_" if is_centred else "")
    if transform.scale == TargetScale.LOG:
        prediction = f"numpy.expm1({prediction}) * {least_positive(y)!r}"
    prediction = _clipped(prediction, *transform.prediction_bounds(y))
    if (rule := model.postprocessing) != NO_POSTPROCESSING:
        adjusted = f"{prediction} * {rule.scale!r} + {rule.shift!r}"
        prediction = _clipped(adjusted, floor_of(model.table.y), np.inf)
    return {"target": "\n".join(lines), "prediction": prediction}


def _clipped(expression: str, low: float, high: float) -> str:
    bounds = [repr(bound) if np.isfinite(bound) else "None" for bound in (low, high)]
    return (
        expression if bounds == ["None"] * 2 else f"numpy.clip({expression}, {', '.join(bounds)})"
    )
