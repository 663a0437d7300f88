"""These functions list the features that the leakage checks examine."""

from contextlib import suppress

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.data.column_types.inference import ColumnReader
from tuneworth.data.dataset import Dataset, Feature
from tuneworth.data.reading.column_names import listed_columns
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import DatasetOptions

_MAX_DROPPED_COLUMNS = 10


def source_features(dataset: Dataset) -> list[Feature]:
    """Return the features that are columns of the table, without the sentinel indicators."""
    features = map(Feature, dataset.X.T, dataset.columns)
    return [feature for feature in features if not feature.column.marker_of]


def dropped_features(table: RawTable, options: DatasetOptions) -> list[Feature]:
    """Return the first few columns under `drop` that can be read and are not empty.

    Dropping a column does not remove its leakage: a patient's rows resemble each other whether or
    not the patient's ID is a feature.
    """
    reader = ColumnReader(RawTable(table.frame, table.reading), options)
    features = []
    for name in listed_columns(table, options, "drop")[:_MAX_DROPPED_COLUMNS]:
        with suppress(UserError):  # The user may have dropped it because it cannot be read.
            features.append(reader.feature(table.frame[name], categorical=False))
    return [feature for feature in features if not np.isnan(feature.values).all()]
