"""Calendar features of dates. They use only libraries' code, so a saved model can hold them."""

from dataclasses import replace
from functools import partial
from operator import attrgetter, itemgetter, methodcaller

import numpy as np
import pandas as pd
from sklearn.pipeline import FeatureUnion

from tuneworth.data.dataset import Dataset, date_columns
from tuneworth.data.raw.steps import Steps, chain
from tuneworth.data.settings import TIME
from tuneworth.data.summary import Column

# Weekdays and months are categories, so that a linear model can use them too.
_PARTS = {"day_of_week": range(7), "month": range(13), "hour": range(0), "day_of_year": range(0)}
NEARLY_A_YEAR = 330  # This is in days.
DAYS_TO_MOMENTS: Steps = [
    methodcaller("mul", 86_400),
    methodcaller("round"),
    partial(pd.to_datetime, unit="s", errors="coerce"),
]


def calendar_columns(table: Dataset) -> list[Column]:
    """Return a column for each part of a date, such as the month, that varies in training."""
    training, columns = table.training_part, []
    for position in date_columns(training):
        name, days = table.columns[position].name, training.X[:, position]
        has_seasons = np.nanmax(days) - np.nanmin(days) >= NEARLY_A_YEAR
        for part, levels in _PARTS.items():
            # Within one year, the day of the year only repeats the date, and under `time` a later
            # month has never been seen in training.
            is_seasonal = part == "day_of_year" or (part == "month" and table.splitter == TIME)
            values = chain(_steps(position, part)).fit_transform(training.X)
            if np.nanmin(values) < np.nanmax(values) and (has_seasons or not is_seasonal):
                column = Column(name=part, kind="number", part_of=name)
                columns.append(
                    column.but(kind="category", levels=list(levels)) if levels else column
                )
    return columns


def seasons_within(table: Dataset, days: float) -> list[int]:
    """Return the positions of the seasonal features whose dates span fewer than `days` days."""
    spans = {c.name: table.X[:, at] for at, c in enumerate(table.columns) if c.kind == "date"}
    return [
        at
        for at, column in enumerate(table.columns)
        if column.part_of and column.name in ("month", "day_of_year")
        if not np.fmax.reduce(dates := spans[column.part_of]) - np.fmin.reduce(dates) >= days
    ]


def calendar_step(table: Dataset) -> FeatureUnion:
    """Return a transformer that appends the calendar features to the table's matrix."""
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


def without_calendar(table: Dataset) -> Dataset:
    columns = [column for column in table.columns if not column.part_of]
    return replace(table, X=table.X[:, : len(columns)], columns=columns)


def _steps(position: int, part: str) -> Steps:
    return [
        itemgetter((slice(None), position)),
        pd.Series,
        *DAYS_TO_MOMENTS,
        attrgetter(f"dt.{part}"),
        methodcaller("to_numpy", float, na_value=np.nan),
        methodcaller("reshape", -1, 1),
    ]
