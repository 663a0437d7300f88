"""The rows that a decision is made on, with their folds and their metric."""

import base64
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.core.seeds import derive_seed
from tuneworth.data.copies import count_copies, with_copies_together
from tuneworth.data.dataset import Array, Dataset, load_dataset
from tuneworth.decide.folds import Folds, cut_rows
from tuneworth.decide.records import FINAL, Design, Fit
from tuneworth.decide.scoring import Scoring
from tuneworth.decide.settings import TrialSettings

_FEWEST_OF_OTHER_CLASSES = 5


def load_table(folder: Path, settings: TrialSettings) -> Dataset:
    table = load_dataset(folder)
    if table.labels and len(table.y) - np.bincount(table.y).max() < _FEWEST_OF_OTHER_CLASSES:
        raise UserError(
            f"dataset {settings.dataset.name!r} has fewer than {_FEWEST_OF_OTHER_CLASSES} rows "
            "outside its commonest class, too few to validate a model. Add rows."
        )
    if settings.keeps_copies_together and count_copies(table):
        return replace(with_copies_together(table), splitter="group")
    return table


def study_seed(settings: TrialSettings) -> int:
    return derive_seed(settings.seed, settings.dataset.name, "decide")


@dataclass(frozen=True, eq=False)
class Problem:
    dataset: Dataset  # only the design's rows
    rows: Array  # their positions in the whole table
    table_rows: int
    design: Design
    seed: int
    scoring: Scoring
    _folds: dict[int, Folds] = field(default_factory=dict)

    @classmethod
    def pose(cls, table: Dataset, settings: TrialSettings, design: Design) -> "Problem":
        seed, rows, dataset = study_seed(settings), np.arange(len(table.y)), table
        if design.rows < len(rows):
            rows = np.sort(np.random.default_rng(seed).permutation(rows)[: design.rows])
            split_by = None if table.split_by is None else table.split_by[rows]
            dataset = replace(table, X=table.X[rows], y=table.y[rows], split_by=split_by)
        scoring = Scoring(settings.metric_for(len(table.labels)), dataset)
        return cls(dataset, rows, len(table.y), design, seed, scoring)

    def folds(self, repeat: int) -> Folds:
        if repeat not in self._folds:
            seed = derive_seed(self.seed, repeat)
            self._folds[repeat] = Folds.draw(self.dataset, self.design.folds, seed)
        return self._folds[repeat]

    def half_of(self, rows: Array) -> Array:
        return cut_rows(self.dataset, rows, 0.5, self.seed)[0]

    @property
    def _precision(self) -> str:
        """Single precision is ample for probabilities, and halves the records."""
        return "<f4" if self.dataset.labels else "<f8"

    def pack(self, output: Array) -> str:
        return base64.b64encode(output.astype(self._precision).tobytes()).decode()

    def unpack(self, fit: Fit) -> Array:
        values = np.frombuffer(base64.b64decode(fit.output), self._precision).astype(float)
        output = values.reshape(-1, len(self.dataset.labels) or 1)
        return output / output.sum(axis=1, keepdims=True) if self.dataset.labels else output

    def validation_output(self, fits: list[Fit], repeat: int, fold: int) -> Array:
        """For all rows outside the fold, each from a fit that saw neither it nor the fold."""
        folds = self.folds(repeat)
        output = np.empty((len(self.rows), len(self.dataset.labels) or 1))
        for fit in fits:
            if tuple(fit.held_out) in folds.validating_fits(fold):
                output[folds.split(tuple(fit.held_out))[1]] = self.unpack(fit)
        return np.asarray(output[folds.of_row != fold])

    def validation_truth(self, repeat: int, fold: int) -> Array:
        return np.asarray(self.dataset.y[self.folds(repeat).of_row != fold])

    def test_output(self, fits: list[Fit], fold: int) -> Array:
        assert fold != FINAL
        return self.unpack(next(fit for fit in fits if fit.held_out == [fold]))
