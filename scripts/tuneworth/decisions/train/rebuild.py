"""Write a plain script that fits the saved model, and the rows that the script reads."""

from dataclasses import dataclass
from pprint import pformat
from textwrap import indent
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
from tuneworth.decisions.ensembling import ensemble_bounds
from tuneworth.decisions.records import NO_POSTPROCESSING, ModelSpec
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
class ScriptedModel:
    """This is the model that the script fits: one member, or an ensemble of several."""

    spec: ModelSpec
    members: list[ModelConfiguration]
    features: LearnedFeatures
    rows: Array  # It is fitted on these rows.
    seed: int  # This seeds the inner folds of its target encodings.

    @property
    def table(self) -> Dataset:
        return self.features.dataset


def rebuild_script(model: ScriptedModel, target: str, weight: str | None) -> RebuildScript | None:
    """Return the script, or None for a model that needs code of the user's, which they have."""
    if any(m.is_baseline or m.learner.behind or m.stops_early for m in model.members):
        return None
    columns = without_calendar(model.features.table).columns
    rows = _training_rows(model, columns, target, weight)
    return RebuildScript(_script(model, target, weight), _reader_module(columns), rows)


def _training_rows(
    model: ScriptedModel, columns: list[Column], target: str, weight: str | None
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


def _script(model: ScriptedModel, target: str, weight: str | None) -> str:
    """Every name of the user's goes into the script as its `repr`, and so stays text."""
    columns, has_encodings = model.table.columns, bool(model.features.encodings)
    members = [_member_code(model, member, weight) for member in model.members]
    modules = {module for member in members for module in member.modules}
    if has_encodings:
        modules |= {_module_of(WORDS), _module_of(RIDGE), "sklearn.model_selection"}
    target_line = f"target = rows[{target!r}].to_numpy()"
    if model.table.labels:
        target_line = f"classes, y = numpy.unique(rows[{target!r}], return_inverse=True)"
    return rebuild_text.WHOLE_SCRIPT.format(
        rows_file=ROWS_FILE,
        reader_file=READER_FILE,
        imports="\n".join(f"import {module}" for module in sorted(modules)),
        categories=pformat([_name(c) for c in columns if c.kind == "category"], compact=True),
        numbers=pformat([_name(c) for c in columns if c.kind != "category"], compact=True),
        dates="".join(f"\n    {line}" for line in _date_lines(model.features)),
        target=target_line,
        scores=_encodings(model) if has_encodings else "",
        fitted_features="with_scores(rows, fits=True)" if has_encodings else "features(rows)",
        new_features="with_scores(new)" if has_encodings else "features(new)",
        model=_ensemble_code(model, members) if members[1:] else members[0].text,
        prediction=_predicted_class(model) if model.table.labels else _predicted_value(model),
    )


class _MemberCode(NamedTuple):
    text: str  # This fits one model, and defines the function `model_output`.
    modules: set[str]  # The script must import these.


def _member_code(
    model: ScriptedModel, member: ModelConfiguration, weight: str | None
) -> _MemberCode:
    _, _, library, call, _ = encode_rows(member, model.table, model.rows)
    is_catboost = member.is_native and isinstance(library, CatBoost)
    arguments = [f"{name}={value!r}" for name, value in library.fit_arguments().items()]
    for name in weight_parameters(call.build()) if weight else []:
        arguments.append(f"{name}=rows[{weight!r}] / rows[{weight!r}].mean()")
    modules = set(map(_module_of, [call, *call.args])) | (
        set() if member.is_native else {"sklearn"}
    )
    weighting = ""
    if member.weights_columns:
        forest = importance_forest(model.table.task)
        weighting = rebuild_text.WEIGHTING.format(most=IMPORTANCE_ROWS, forest=forest.expression())
        modules.add(_module_of(forest))
    target_lines: list[str] = []
    output = "model.predict_proba(X)"
    if not model.table.labels:
        target_lines, output = _target_transform(model, member)
    text = rebuild_text.SINGLE_MODEL.format(
        target="".join(f"{line}\n" for line in target_lines),
        encoder=_encoder(member, is_catboost),
        whole_codes=rebuild_text.WHOLE_CODES if is_catboost else "",
        weighting=weighting,
        weighted=" * weights" if weighting else "",
        model=call.expression(),
        arguments="".join(f", {argument}" for argument in arguments),
        output=output,
    )
    return _MemberCode(text, modules)


def _ensemble_code(model: ScriptedModel, members: list[_MemberCode]) -> str:
    """Return a function that fits each member, and the code that averages their outputs."""
    numbers = range(1, len(members) + 1)
    bodies = (indent(member.text.replace("\n\n\n", "\n\n"), "    ") for member in members)
    output = "mean"
    if not model.table.labels:
        output = _clipped(output, *ensemble_bounds(model.table, model.rows))
    return rebuild_text.ENSEMBLE.format(
        members="".join(
            rebuild_text.MEMBER.format(number=number, body=body)
            for number, body in zip(numbers, bodies, strict=True)
        ),
        calls=", ".join(f"fit_member_{number}()" for number in numbers),
        weights=[member.weight for member in model.spec.members],
        output=output,
    )


def _module_of(call: EstimatorCall) -> str:
    return call.path.rpartition(".")[0]


def _name(column: Column) -> str:
    return f"{column.name} of {column.part_of}" if column.part_of else column.name


def _encodings(model: ScriptedModel) -> str:
    entries = "".join(
        f"    ({model.table.columns[encoding.position].name!r}, {encoding.kind!r}): "
        f"({(WORDS if encoding.is_of_words else LEVELS).expression()}, {RIDGE.expression()}),\n"
        for encoding in model.features.encodings
    )
    targets = "pandas.Series(target).rank(pct=True)"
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


def _predicted_class(model: ScriptedModel) -> str:
    """Return the expression that turns the probabilities in `output` into classes."""
    rule, positive = model.spec.postprocessing, model.table.positive
    chosen = "output.argmax(axis=1)"
    if rule.fixed_class is not None:
        chosen = f"numpy.full(len(output), {rule.fixed_class})"
    elif rule.threshold is not None and positive is not None:
        is_positive = f"output[:, {positive}] >= {rule.threshold}"
        chosen = f"numpy.where({is_positive}, {positive}, {1 - positive})"
    return f"classes[{chosen}]"


def _predicted_value(model: ScriptedModel) -> str:
    """Return the expression that adjusts a regression's `output` to the metric."""
    if (rule := model.spec.postprocessing) == NO_POSTPROCESSING:
        return "output"
    return _clipped(f"output * {rule.scale!r} + {rule.shift!r}", floor_of(model.table.y), np.inf)


def _target_transform(model: ScriptedModel, member: ModelConfiguration) -> tuple[list[str], str]:
    """Return the lines that transform a regression target, and the expression for the output."""
    y, transform = model.table.y[model.rows], member.target_transform(model.table)
    lines, prediction = ["y = target"], "model.predict(X).astype(float)"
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
    return lines, _clipped(prediction, *transform.prediction_bounds(y))


def _clipped(expression: str, low: float, high: float) -> str:
    bounds = [repr(bound) if np.isfinite(bound) else "None" for bound in (low, high)]
    return (
        expression if bounds == ["None"] * 2 else f"numpy.clip({expression}, {', '.join(bounds)})"
    )
