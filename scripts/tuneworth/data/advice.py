"""Signs that a table would give a misleading answer. They change no array."""

import re

import numpy as np
import pandas as pd

from tuneworth.data.cells import tidy_name
from tuneworth.data.copies import count_copies
from tuneworth.data.dataset import Array, Dataset, date_columns
from tuneworth.data.limits import MAX_LEVELS
from tuneworth.data.settings import RANDOM, TIME, DatasetOptions
from tuneworth.data.summary import Column

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|index|row|nr|no|number)\W*$|^id[\W_]|^unnamed: )|[a-z]I[dD]$"
)
_GROUP_NAME = re.compile(r"(?i:(^|[\W_])id$|patient|subject|participant)|[a-z]I[dD]$")
_LEAK_ROWS = 5000
_LEAK_STRENGTH = 0.99
_YEARS = range(1700, 2200)
_SMALLEST_SPREAD = 0.01
_COPIES_REMEDY = (
    "Set `duplicates: together` to prevent that, as `decide` does by itself, or `drop`, or `keep` "
    "to accept it."
)
_RARE_CLASS_ROWS = 5


def advise(dataset: Dataset, options: DatasetOptions) -> list[str]:
    identifiers = find_identifiers(dataset, options)
    advice = [
        f"column {name!r} {why}. If it only identifies rows, add it to `drop`."
        for name, why in identifiers.items()
    ]
    sample = np.random.default_rng(0).permutation(len(dataset.y))[:_LEAK_ROWS]
    X, y = dataset.X[sample], dataset.y[sample]
    for position, column in enumerate(dataset.columns):
        name, values = column.name, X[:, position]
        if _predictive_strength(values, y, column, dataset) > _LEAK_STRENGTH:
            advice.append(
                f"column {name!r} alone gives the target away. If it is not known before the "
                "target is, add it to `drop`."
            )
        if name in identifiers:
            continue
        if dataset.splitter == RANDOM and _GROUP_NAME.search(name) and _repeats(values, column):
            advice.append(
                f"column {name!r} looks like an identifier that several rows share. To keep "
                "them on one side of every split, set it as `group`."
            )
        elif len(column.levels) > MAX_LEVELS:
            advice.append(
                f"column {name!r} has {len(column.levels):,} levels. All but the commonest "
                f"{MAX_LEVELS - 1} count as one."
            )
    return advice + (_rare_classes(dataset) if dataset.labels else _odd_quantity(y))


def warn_of_copies(dataset: Dataset, remedy: str = _COPIES_REMEDY) -> list[str]:
    if not (copies := count_copies(dataset)):
        return []
    return [
        f"{copies:,} of {len(dataset.y):,} rows are copies of others. Tested on copies of its "
        f"training rows, a model that memorises them seems to gain from tuning. {remedy}"
    ]


def warn_of_dates(dataset: Dataset) -> list[str]:
    if dataset.splitter == TIME or not (dates := date_columns(dataset)):
        return []
    name = dataset.columns[dates[0]].name
    return [
        f"column {name!r} has dates, but the splits ignore them. If the model is to predict later "
        "rows, its scores may be too good: set that column as `time`."
    ]


def find_identifiers(dataset: Dataset, options: DatasetOptions) -> dict[str, str]:
    """The columns that look like names or numbers of rows, and why. A `time` is none of those."""
    found, time = {}, tidy_name(getattr(options, TIME, "")).casefold()
    for position, column in enumerate(dataset.columns):
        why = _why_identifier(dataset.X[:, position], column)
        if why and column.name.casefold() != time:
            found[column.name] = why
    return found


def _why_identifier(values: Array, column: Column) -> str | None:
    if column.kind == "category":
        levels, rows = len(column.levels), np.count_nonzero(~np.isnan(values))
        if levels >= 10 and levels > (0.5 if levels > MAX_LEVELS else 0.9) * rows:
            return f"looks like an identifier or free text ({levels:,} values in {rows:,} rows)"
    elif column.kind == "number" and (values[:100] % 1 == 0).all():
        distinct = len(np.unique(values))
        are_years = _YEARS.start <= np.nanmin(values) and np.nanmax(values) < _YEARS.stop
        is_dense = np.ptp(values) < 1.2 * len(values) and not are_years
        if distinct > 0.95 * len(values) and (is_dense or _ID_NAME.search(column.name)):
            return "looks like an identifier (a different whole number in nearly every row)"
    return None


def _repeats(values: Array, column: Column) -> bool:
    whole = column.kind != "date" and (values % 1 == 0).all()
    return bool(whole and 5 < len(np.unique(values)) < len(values))


def _predictive_strength(values: Array, y: Array, column: Column, dataset: Dataset) -> float:
    """How alike the targets of neighbours in this column are: 0 by chance, 1 at the most."""
    order = np.argsort(values, kind="stable")  # the rows are shuffled, so ties are in random order
    values, y = np.nan_to_num(values[order], nan=np.inf), y[order]
    ties = values[1:] == values[:-1]
    # Levels have no order, so only rows of one level are neighbours.
    pairs = ties if column.kind == "category" else np.ones_like(ties)
    if pairs.sum() < len(y) / 2 or y.min() == y.max():
        return 0.0
    if dataset.task == "regression":
        return max(_explained_share(scale, pairs) for scale in (y, pd.Series(y).rank().to_numpy()))
    changes = (y[1:] != y[:-1]) & pairs
    boundaries = min(np.count_nonzero(changes & ~ties), len(dataset.labels) - 1)
    by_chance = pairs.sum() * (1 - np.sum((np.bincount(y) / len(y)) ** 2))
    # A column can sort a very rare class apart by luck, but not with one value for each class.
    is_telling = by_chance >= 5 or len(np.unique(values)) == len(dataset.labels)
    return float(1 - (changes.sum() - boundaries) / by_chance) if is_telling else 0.0


def _explained_share(y: Array, pairs: Array) -> float:
    """An R² from the steps between neighbours, less those that even the target itself takes."""
    steps, least = np.mean(np.diff(y)[pairs] ** 2), np.mean(np.diff(np.sort(y)) ** 2)
    # Where one outlier holds most of the variance, the steps say nothing.
    return float(1 - (steps - least) / (2 * y.var())) if least < y.var() / 20 else 0.0


def _odd_quantity(y: Array) -> list[str]:
    advice = []
    if y.std() < _SMALLEST_SPREAD:
        advice.append(
            f"the target's scale is tiny: its standard deviation is {y.std():.1g}. Some "
            "algorithms, XGBoost among them, then learn nothing. Outside `decide`, multiply it by "
            f"1e{-np.floor(np.log10(y.std())):.0f}."
        )
    return advice


def _rare_classes(dataset: Dataset) -> list[str]:
    counts = np.bincount(dataset.y).tolist() if dataset.labels else []
    rare = [
        f"{label!r} ({count})"
        for label, count in zip(dataset.labels, counts, strict=True)
        if count < _RARE_CLASS_ROWS
    ]
    if not rare:
        return []
    return [f"some classes have too few rows to be in every split: {', '.join(rare[:5])}."]
