"""Calendar features. Every step is a library's, so that a saved model can hold them."""

from dataclasses import replace
from functools import partial
from operator import attrgetter, itemgetter, methodcaller

import numpy as np
import pandas as pd
from sklearn.pipeline import FeatureUnion

from tuneworth.data.dataset import Dataset, date_columns
from tuneworth.data.raw_rows import Steps, chain
from tuneworth.data.settings import TIME
from tuneworth.data.summary import Column

# Weekdays and months are categories, so that a linear model can use them too.
_PARTS = {"day_of_week": range(7), "month": range(13), "hour": range(0)}
_YEAR = 365
DAYS_TO_MOMENTS: Steps = [
    methodcaller("mul", 86_400),
    methodcaller("round"),
    partial(pd.to_datetime, unit="s", errors="coerce"),
]


def calendar_columns(table: Dataset) -> list[Column]:
    """The parts that vary among the training rows."""
    training, columns = table.training_part, []
    for position in date_columns(training):
        name, days = table.columns[position].name, training.X[:, position]
        for part, levels in _PARTS.items():
            # Within one year, every later row would have a month that was never fitted.
            is_new = (
                part == "month"
                and table.splitter == TIME
                and np.nanmax(days) - np.nanmin(days) < _YEAR
            )
            values = chain(_steps(position, part)).fit_transform(training.X)
            if np.nanmin(values) < np.nanmax(values) and not is_new:
                column = Column(name=part, kind="number", part_of=name)
                columns.append(
                    column.but(kind="category", levels=list(levels)) if levels else column
                )
    return columns


def calendar_step(table: Dataset) -> FeatureUnion:
    """From the table's matrix to the same, followed by its calendar features."""
    names = [column.name for column in table.columns]
    parts = [
        (f"part{number}", chain(_steps(names.index(column.part_of), column.name)))
        for number, column in enumerate(calendar_columns(table))
    ]
    return FeatureUnion([("table", "passthrough"), *parts]).fit(table.X[:1])


def with_calendar(table: Dataset) -> Dataset:
    if not (columns := calendar_columns(table)):
        return table
    return replace(
        table, X=calendar_step(table).transform(table.X), columns=table.columns + columns
    )


def _steps(position: int, part: str) -> Steps:
    return [
        itemgetter((slice(None), position)),
        pd.Series,
        *DAYS_TO_MOMENTS,
        attrgetter(f"dt.{part}"),
        methodcaller("to_numpy", float, na_value=np.nan),
        methodcaller("reshape", -1, 1),
    ]
