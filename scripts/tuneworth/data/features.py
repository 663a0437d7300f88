"""These functions pair each column of a table with its encoded values."""

from contextlib import suppress

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.data.column_types.inference import ColumnReader
from tuneworth.data.dataset import Dataset, Feature
from tuneworth.data.reading.column_names import listed_columns
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import DatasetOptions

_MOST_DROPPED_READ = 10


def source_features(dataset: Dataset) -> list[Feature]:
    """Those that are columns of the file."""
    features = map(Feature, dataset.X.T, dataset.columns)
    return [one for one in features if not one.column.marker_of]


def dropped_features(table: RawTable, options: DatasetOptions) -> list[Feature]:
    """A patient's rows are alike whether or not the patient's number is a feature."""
    reader = ColumnReader(RawTable(table.frame, table.reading), options)
    features = []
    for name in listed_columns(table, options, "drop")[:_MOST_DROPPED_READ]:
        with suppress(UserError):  # it may be dropped because it cannot be read
            features.append(Feature(*reader.feature(table.frame[name], False)))
    return [one for one in features if not np.isnan(one.values).all()]
