"""Under `time`, find out whether the raw time and the season help to predict later rows.

A trend makes the raw time useful. Without one, a linear model extends a season for ever, and a
tree keeps to the level of the last days that it saw.
"""

from dataclasses import replace

import numpy as np

from tuneworth.data.dataset import Array, Dataset, Split, date_columns
from tuneworth.data.settings import TIME
from tuneworth.decisions.catalog import built_in_learners
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.dates import NEARLY_A_YEAR, seasons_within
from tuneworth.decisions.ensembling import residuals_of
from tuneworth.decisions.folds import cut_rows
from tuneworth.decisions.train.fitting import fit_configuration

_MOST_ROWS, _FEWEST_ROWS = 4000, 10
_EARLIER_SHARE = 0.75
_OVER_A_YEAR = 400  # This is in days.
_CLEAR_HELP = 0.97  # The raw time is used if it lowers the error by this factor.


def times_to_hide(table: Dataset, rows: Array, seed: int) -> list[int]:
    """Return the positions of the raw times and seasons that a model of these rows must not use."""
    if table.splitter != TIME:
        return []
    sample = table.take(rows[:: len(rows) // _MOST_ROWS + 1])
    is_time = (np.asarray(sample.split_by)[:, None] == sample.X).all(axis=0)
    times = sorted({*date_columns(table.training_part), *np.flatnonzero(is_time).tolist()})
    split = cut_rows(sample, np.arange(len(sample.y)), _EARLIER_SHARE, seed)
    unknown = seasons_within(sample, NEARLY_A_YEAR)
    # Until a part of the year has come twice, its day cannot be told from the raw date.
    untested = seasons_within(sample.take(split[0]), _OVER_A_YEAR)
    # Where the raw date would displace a known season, only a trend counts, and no recent level.
    algorithms = ["Linear"] if set(untested) - set(unknown) else ["Linear", "LightGBM"]
    if not times or min(map(len, split)) < _FEWEST_ROWS or not np.ptp(sample.y[split[0]]):
        return times + unknown
    with_times, without = (
        min(_error(algorithm, hiding(sample, hidden), split) for algorithm in algorithms)
        for hidden in (untested, times + untested)
    )
    return untested if with_times < _CLEAR_HELP * without else times + unknown


def mask_of(table: Dataset, hidden: list[int]) -> Array:
    """Return a factor for each column, which is 0 for the hidden ones and 1 for the others."""
    return np.asarray(~np.isin(range(len(table.columns)), hidden), float)


def hiding(table: Dataset, hidden: list[int]) -> Dataset:
    return replace(table, X=table.X * mask_of(table, hidden))


def _error(algorithm: str, sample: Dataset, split: Split) -> float:
    configuration = ModelConfiguration(built_in_learners(sample.task)[algorithm], {}, 0)
    output = fit_configuration(configuration, sample, split[0]).output(sample, split[1])
    return float((residuals_of(sample, split[1], output) ** 2).sum())
