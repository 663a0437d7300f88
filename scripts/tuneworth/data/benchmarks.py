"""scikit-learn's and PMLB's datasets, whose numbers are taken as they are."""

from typing import Any

import numpy as np
import pandas as pd

from tuneworth.data.dataset import Dataset
from tuneworth.data.targets import encode_target

TARGET = "target"


def benchmark_frame(spec: dict[str, Any]) -> pd.DataFrame:
    """The features and `target`. A PMLB file must be in the cache already."""
    if spec["kind"] == "sklearn":
        from sklearn import datasets  # slow to import, and PMLB needs none of it

        return getattr(datasets, f"load_{spec['key']}")(as_frame=True).frame
    import pmlb  # only the environment that prepares datasets has it

    return pmlb.fetch_data(spec["key"], local_cache_dir=spec["cache"], dropna=False)


def read_benchmark(spec: dict[str, Any]) -> tuple[Dataset, dict[str, Any]]:
    whole = benchmark_frame(spec)
    frame = whole.dropna()  # as pmlb does by default, and so the paper
    features = frame.drop(columns=TARGET)
    dataset = Dataset(
        X=np.ascontiguousarray(features, dtype=np.float64),
        columns=[{"name": name, "kind": "number"} for name in features.columns],
        **encode_target(frame[TARGET].to_numpy(), spec["options"]),
    )
    return dataset, {"target": TARGET, "dropped_rows": len(whole) - len(frame)}
