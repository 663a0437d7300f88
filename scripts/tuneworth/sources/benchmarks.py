"""This module reads scikit-learn's and PMLB's datasets, whose numbers are used unchanged."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tuneworth.data.column_types.targets import int_if_whole, with_target
from tuneworth.data.dataset import Dataset
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import Column, PreparationNotes
from tuneworth.sources.settings import Source

TARGET = "target"


def benchmark_frame(source: Source) -> pd.DataFrame:
    """Return the features and the column `target`. A PMLB file must already be in the cache."""
    if source.kind == "sklearn":
        from sklearn import datasets  # This import is slow, and PMLB does not need it.

        return getattr(datasets, f"load_{source.key}")(as_frame=True).frame
    import pmlb  # Only the environment that prepares datasets has this package.

    return pmlb.fetch_data(source.key, local_cache_dir=str(source.cache), dropna=False)


def read_benchmark(source: Source, options: DatasetOptions) -> tuple[Dataset, PreparationNotes]:
    """Return a benchmark dataset without its incomplete rows, and the notes that count them."""
    whole = benchmark_frame(source)
    frame = whole.dropna()  # pmlb drops these rows by default, and so the paper did.
    features = frame.drop(columns=TARGET)
    X = np.ascontiguousarray(features, dtype=np.float64)
    columns = [Column(name=name, kind="number") for name in features.columns]
    dataset = with_target(X, columns, frame[TARGET].to_numpy(), options)
    dataset = replace(dataset, labels=list(map(int_if_whole, dataset.labels)))
    left_out = {"with missing values": len(whole) - len(frame)} if len(frame) < len(whole) else {}
    return dataset, PreparationNotes(target=TARGET, rows_left_out=left_out)
