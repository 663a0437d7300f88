"""The rows that a decision is made on, with their folds and their metric."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.core.seeds import derive_seed
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.leakage.duplicates import count_copies, with_copies_together
from tuneworth.data.settings import TIME
from tuneworth.decisions.dates import with_calendar
from tuneworth.decisions.folds import Folds, cut_rows, draw_folds
from tuneworth.decisions.objective import AUTO, USUAL_METRICS
from tuneworth.decisions.records import Design
from tuneworth.decisions.scoring import Scoring
from tuneworth.decisions.settings import TrialSettings
from tuneworth.decisions.target_scales import ruling_rows
from tuneworth.sources.arrays import load_dataset

_FEWEST_OF_OTHER_CLASSES = 5
_WORD_LENGTH = 6


def load_table(folder: Path, settings: TrialSettings) -> Dataset:
    table = load_dataset(folder)
    training = table.training_part
    if table.labels and len(training.y) - np.bincount(training.y).max() < _FEWEST_OF_OTHER_CLASSES:
        raise UserError(
            f"dataset {settings.dataset.name!r} has fewer than {_FEWEST_OF_OTHER_CLASSES} rows "
            "outside its commonest class, too few to validate a model. Add rows."
        )
    # Only a benchmark can still have them apart, since it is prepared by the paper's protocol.
    if settings.keeps_copies_together and count_copies(training):
        table = replace(with_copies_together(table), splitter="group")
    return with_calendar(table)


def metric_of(table: Dataset, settings: TrialSettings) -> str:
    """Planning cannot settle `auto`, since it does not read the target."""
    if settings.metric != AUTO:
        return settings.metric
    if table.labels:
        return USUAL_METRICS["two classes" if len(table.labels) == 2 else "more classes"]
    return USUAL_METRICS["quantity with outliers" if len(ruling_rows(table)) else "quantity"]


def costed_columns(table: Dataset) -> int:
    """To the estimates in costs.py, each word of a usual text counts as a column."""
    lengths = table.X[:, [column.kind == "text" for column in table.columns]]
    return len(table.columns) + int(np.nan_to_num(lengths).sum() / len(lengths) / _WORD_LENGTH)


def study_seed(settings: TrialSettings) -> int:
    return derive_seed(settings.seed, settings.dataset.name, "decide")


def fit_seed(seed: int, fold: int | None = None) -> int:
    """A test file's fit has the final model's, so that the very model that is saved is tested."""
    return derive_seed(seed, "fit", fold)


def sample_rows(rows: int, count: int, seed: int) -> Array:
    """A larger sample holds every smaller one."""
    return np.sort(np.random.default_rng(seed).permutation(rows)[:count])


@dataclass(frozen=True, eq=False)
class Problem:
    dataset: Dataset  # only the design's rows, and any of a test file
    rows: Array  # their positions in the whole table
    table_rows: int  # without those of a test file
    design: Design
    seed: int
    scoring: Scoring
    folds: Folds

    @classmethod
    def pose(cls, table: Dataset, settings: TrialSettings, design: Design) -> "Problem":
        seed, rows, dataset = study_seed(settings), np.arange(len(table.y)), table
        if design.rows < (count := table.training_rows):
            rows = np.r_[sample_rows(count, design.rows, seed), rows[count:]]
            dataset = table.take(rows)
        if settings.costs:
            scoring = Scoring.by_costs(settings.costs, dataset)
        else:
            scoring = Scoring.by_name(metric_of(table, settings), dataset, settings.scorer)
        folds = draw_folds(dataset, design.folds, derive_seed(seed, 0))
        if design.raced_from:  # those rows chose these trials, and so are only fitted
            folds = folds.not_scoring(np.isin(rows, sample_rows(count, design.raced_from, seed)))
        return cls(dataset, rows, count, design, seed, scoring, folds)

    def seed_of(self, fold: int) -> int:
        return fit_seed(self.seed, fold if fold in self.folds.validating else None)

    def half_of(self, rows: Array) -> Array:
        """Under `time`, the later half."""
        return cut_rows(self.dataset, rows, 0.5, self.seed)[self.dataset.splitter == TIME]

    @property
    def _precision(self) -> str:
        """Single precision is ample for probabilities, and halves the records."""
        return "<f4" if self.dataset.labels else "<f8"

    def pack(self, output: Array) -> str:
        return base64.b64encode(output.astype(self._precision).tobytes()).decode()

    def unpack(self, packed: Iterable[str]) -> Array:
        """One output after the other."""
        content = b"".join(map(base64.b64decode, packed))
        values = np.frombuffer(content, self._precision).astype(float)
        output = values.reshape(-1, len(self.dataset.labels) or 1)
        return output / output.sum(axis=1, keepdims=True) if self.dataset.labels else output
