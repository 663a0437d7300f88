"""A plain script that fits the simplest good model, and the rows that it reads."""

from dataclasses import dataclass
from pathlib import Path
from pprint import pformat

import numpy as np
import pandas as pd

from tuneworth.data.column_types.cells import PortableReader
from tuneworth.data.column_types.texts import text_columns
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.limits import MAX_LEVELS
from tuneworth.data.raw.steps import chain
from tuneworth.data.summary import Column
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.dates import DAYS_TO_MOMENTS
from tuneworth.decisions.rebuild_files import READER, ROWS, SCRIPT, make_room
from tuneworth.decisions.target_scales import TargetScale, floor_of, least_positive
from tuneworth.decisions.train import rebuild_text
from tuneworth.decisions.train.features import (
    LEVELS,
    RIDGE,
    WORDS,
    Features,
    count_scored_classes,
    inner_folds,
)
from tuneworth.decisions.train.fitting import set_up
from tuneworth.models.calls import Call
from tuneworth.models.encoding import IMPORTANCE_ROWS, MAX_NATIVE_LEVELS, SCALERS, importance_forest
from tuneworth.models.libraries import library_of
from tuneworth.models.libraries.catboost import CatBoost
from tuneworth.models.weights import weight_parameter
from tuneworth.sources.summaries import ModelReading
from tuneworth.store.files import atomic, signed, write_text


@dataclass(frozen=True)
class SingleModel:
    configuration: Configuration
    features: Features
    rows: Array  # those to fit
    threshold: float | None
    seed: int  # of the features' inner folds

    @property
    def table(self) -> Dataset:
        return self.features.dataset

    @property
    def is_plain(self) -> bool:
        """The user has the code of their own baseline, and of their own way to stop early."""
        configuration = self.configuration
        return not (
            configuration.is_baseline or configuration.learner.behind or configuration.stops_early
        )


def write_rebuild_script(folder: Path, fit: SingleModel, reading: ModelReading) -> None:
    folder = make_room(folder)
    if not fit.is_plain:
        return
    table, target, weight = fit.features.table.take(fit.rows), reading.table.target, None
    frame = pd.DataFrame(
        {c.name: _cells(table.X[:, at], c) for at, c in enumerate(reading.table.columns)}
    )
    for at, column in enumerate(text_columns(table.columns)):
        if column.kind == "text":
            frame[column.name] = np.asarray(table.texts)[:, at]
    for marker in (column for column in reading.table.columns if column.marker_of):
        frame.loc[frame.pop(marker.name) == 1, marker.marker_of] = marker.stand_ins[0]
    frame[target] = np.array(table.labels)[table.y] if table.labels else table.y
    if table.weights is not None:
        frame[weight := str(reading.options.weight)] = table.weights
    if fit.features.scores:
        frame.index = pd.Index(inner_folds(fit.features.table, fit.rows, fit.seed))
    with atomic(folder / ROWS) as draft:
        frame.to_parquet(draft)
    write_text(folder / READER, signed(_reader_module(reading.table.columns)))
    write_text(folder / SCRIPT, signed(_script(fit, target, weight)))


def _reader_module(columns: list[Column]) -> str:
    reader = PortableReader([dict(column) for column in columns])
    return (
        f"{reader.source}\n\nCOLUMNS = {pformat(reader.columns, sort_dicts=False, compact=True)}\n"
        'NAMES = [column["name"] for column in COLUMNS]\n'
        "read = PortableReader(COLUMNS)\n"
    )


def _cells(values: Array, column: Column) -> pd.Series:
    """With the table's own levels and dates."""
    if column.kind == "category":
        return pd.Series(values).map(dict(enumerate(column.levels)))
    is_date = column.kind == "date"
    return chain(DAYS_TO_MOMENTS).transform(pd.Series(values)) if is_date else pd.Series(values)


def _script(fit: SingleModel, target: str, weight: str | None) -> str:
    """Every name of the user's goes in as its `repr`, and so stays text."""
    configuration, columns = fit.configuration, fit.table.columns
    _, _, library, call, _ = set_up(configuration, fit.table, fit.rows)
    weighted_by = weight_parameter(call.build())
    is_catboost = configuration.is_native and library_of(call.path) is CatBoost
    arguments = [f"{name}={value!r}" for name, value in library.fit_arguments().items()]
    if weight and weighted_by:
        arguments.append(f"{weighted_by}=rows[{weight!r}] / rows[{weight!r}].mean()")
    has_scores = bool(fit.features.scores)
    weighting = rebuild_text.WEIGHTING.format(
        most=IMPORTANCE_ROWS, forest=importance_forest(fit.table.task).expression()
    )
    return rebuild_text.WHOLE_SCRIPT.format(
        rows_file=ROWS,
        reader_file=READER,
        imports=_imports(fit, call),
        categories=pformat([_name(c) for c in columns if c.kind == "category"], compact=True),
        numbers=pformat([_name(c) for c in columns if c.kind != "category"], compact=True),
        dates="".join(f"\n    {line}" for line in _date_lines(fit.features)),
        scores=_scores(fit) if has_scores else "",
        fitted_features="with_scores(rows, fits=True)" if has_scores else "features(rows)",
        new_features="with_scores(new)" if has_scores else "features(new)",
        weighting=weighting * configuration.weights_columns,
        weighted=" * weights" * configuration.weights_columns,
        encoder=_encoder(configuration, is_catboost),
        whole_codes=rebuild_text.WHOLE_CODES * is_catboost,
        model=call.expression(),
        arguments="".join(f", {argument}" for argument in arguments),
        **_target_and_prediction(fit, target),
    )


def _imports(fit: SingleModel, call: Call) -> str:
    calls = [call, *call.args]
    calls += [importance_forest(fit.table.task)] * fit.configuration.weights_columns
    calls += [WORDS, RIDGE] * bool(fit.features.scores)
    modules = {one.path.rpartition(".")[0] for one in calls}
    modules |= {"sklearn.model_selection"} if fit.features.scores else set()
    modules |= set() if fit.configuration.is_native else {"sklearn"}
    return "\n".join(f"import {module}" for module in sorted(modules))


def _name(column: Column) -> str:
    return f"{column.name} of {column.part_of}" if column.part_of else column.name


def _scores(fit: SingleModel) -> str:
    scored = "".join(
        f"    ({fit.table.columns[one.position].name!r}, {one.kind!r}): "
        f"({(WORDS if one.is_of_words else LEVELS).expression()}, {RIDGE.expression()}),\n"
        for one in fit.features.scores
    )
    targets = "pandas.Series(y).rank(pct=True)"
    if labels := fit.table.labels:
        count = count_scored_classes(len(labels))
        targets = (
            f"1.0 * (y[:, None] == numpy.argsort(-numpy.bincount(y), kind='stable')[:{count}])"
        )
    return rebuild_text.SCORES.format(targets=targets, scored=f"{{\n{scored}}}")


def _date_lines(features: Features) -> list[str]:
    lines, columns = [], features.table.columns
    for name in (column.name for column in columns if column.kind == "date"):
        lines += [
            f"dates = pandas.to_datetime((X[{name!r}] * 86_400).round(), unit='s')",
            *(f"X[{_name(c)!r}] = dates.dt.{c.name}" for c in columns if c.part_of == name),
        ]
    hidden = (_name(columns[at]) for at in features.hidden)
    return lines + [f"X[{name!r}] *= 0  # it did not help on later rows" for name in hidden]


def _encoder(configuration: Configuration, whole_codes: bool) -> str:
    if configuration.is_native:
        return rebuild_text.NATIVE.format(
            unknown="-1" if whole_codes else "numpy.nan", most=MAX_NATIVE_LEVELS
        )
    return rebuild_text.DENSE.format(
        most=MAX_LEVELS, scaler=SCALERS[configuration.scaler].expression()
    )


def _target_and_prediction(fit: SingleModel, target: str) -> dict[str, str]:
    if not fit.table.labels:
        return _quantity_and_prediction(fit, target)
    chosen, positive = "model.predict_proba(X).argmax(axis=1)", fit.table.positive
    if fit.threshold is not None and positive is not None:
        is_positive = f"model.predict_proba(X)[:, {positive}] >= {fit.threshold}"
        chosen = f"numpy.where({is_positive}, {positive}, {1 - positive})"
    return {
        "target": f"classes, y = numpy.unique(rows[{target!r}], return_inverse=True)",
        "prediction": f"classes[{chosen}]",
    }


def _quantity_and_prediction(fit: SingleModel, target: str) -> dict[str, str]:
    y, scale = fit.table.y[fit.rows], fit.configuration.target_scale
    lines, prediction = [f"y = rows[{target!r}].to_numpy()"], "model.predict(X).astype(float)"
    if scale == TargetScale.LOG:
        lines.append(f"y = numpy.log1p(y / {least_positive(y)!r})")
    if scale != TargetScale.OWN_UNITS:
        is_centred = scale != TargetScale.RESCALED
        lines += [
            f"scaler = preprocessing.StandardScaler(with_mean={is_centred})",
            "y = scaler.fit_transform(y[:, None]).ravel()",
        ]
        prediction += " * scaler.scale_" + " + scaler.mean_" * is_centred
    if scale == TargetScale.LOG:
        prediction = f"numpy.expm1({prediction}) * {least_positive(y)!r}"
    if (floor := floor_of(y)) > 0:
        prediction = f"numpy.maximum({prediction}, {floor!r})"
    return {"target": "\n".join(lines), "prediction": prediction}
