"""A table whose columns repeat given cells, saved as CSV or Parquet."""

import numpy as np
import pandas as pd
import pyarrow.parquet

from tuneworth.data.reading.given_frames import as_arrow

ROWS = 60
NOISE = np.random.default_rng(0).normal(size=ROWS).round(3)
TABLE = pd.DataFrame({"a": NOISE, "Churned": np.resize(["p", "q", "q", "p", "q", "p", "q"], ROWS)})
LONG = [2**60, 2**60 + 1, 2**60 + 2]


def cycled(cells):
    return pd.Series(cells).iloc[np.arange(ROWS) % len(cells)].reset_index(drop=True)


def save_frame(frame, target, path):
    pyarrow.parquet.write_table(as_arrow(frame, target), path)


def saved(folder, suffix, **columns):
    frame = TABLE.assign(**{name: cycled(cells) for name, cells in columns.items()})
    path = folder / f"t.{suffix}"
    frame.to_csv(path, index=False) if suffix == "csv" else save_frame(frame, "Churned", path)
    return path
