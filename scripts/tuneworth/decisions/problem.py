"""The rows that trials are cross-validated on, with their folds and their metric."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuneworth.core.seeds import derive_seed
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import TIME
from tuneworth.decisions.folds import Folds, cut_rows
from tuneworth.decisions.postprocessing import Postprocessor
from tuneworth.decisions.records import CVConfig
from tuneworth.decisions.scoring import Scoring

_WORD_LENGTH = 6
_DOUBLES = "f8:"  # This precedes probabilities that are stored in double precision.


def effective_columns(table: Dataset) -> int:
    """Return the number of columns for estimating costs, in which each word of a text counts."""
    lengths = table.X[:, [column.kind == "text" for column in table.columns]]
    return len(table.columns) + int(np.nan_to_num(lengths).sum() / len(lengths) / _WORD_LENGTH)


def fit_seed(seed: int, fold: int | None = None) -> int:
    """Return the seed of a validation fold's fit or, without a fold, of the final fit."""
    return derive_seed(seed, "fit", fold)


def sample_rows(rows: int, count: int, seed: int) -> Array:
    """Return `count` random positions below `rows`. A larger sample holds every smaller one."""
    return np.sort(np.random.default_rng(seed).permutation(rows)[:count])


@dataclass(frozen=True, eq=False)
class CVProblem:
    dataset: Dataset  # It has the training rows that `config` allows, and then any test set.
    rows: Array  # These are its rows' positions in the whole table.
    table_rows: int  # The whole table has this many training rows.
    config: CVConfig
    seed: int
    scoring: Scoring
    folds: Folds
    # The user's folds may keep groups together, and the dataset has only the folds in their place.
    has_unknown_groups: bool = False

    @cached_property
    def postprocessor(self) -> Postprocessor:
        return Postprocessor(self.scoring)

    def seed_of(self, fold: int) -> int:
        """Return a fold's seed. A test set has the final fit's, so it scores the saved model."""
        return fit_seed(self.seed, fold if fold in self.folds.validating else None)

    def half_of(self, rows: Array) -> Array:
        """Return half of the rows, which under `time` is the later half."""
        first, second = cut_rows(self.dataset, rows, 0.5, self.seed)
        return second if self.dataset.splitter == TIME else first

    def encode_output(self, output: Array, exactly: bool = False) -> str:
        """Return an output as text. Probabilities get single precision, unless `exactly` is set."""
        if self.dataset.labels and not exactly:
            return base64.b64encode(output.astype("<f4").tobytes()).decode()
        prefix = _DOUBLES if self.dataset.labels else ""
        return prefix + base64.b64encode(output.astype("<f8").tobytes()).decode()

    def decode_outputs(self, encoded: Iterable[str]) -> Array:
        """Return encoded outputs as one array, in the order given."""
        return np.concatenate(list(map(self._decode, encoded)))

    def _decode(self, text: str) -> Array:
        classes, content = len(self.dataset.labels), base64.b64decode(text.removeprefix(_DOUBLES))
        if not classes or text.startswith(_DOUBLES):
            return np.frombuffer(content, "<f8").reshape(-1, classes or 1)
        probabilities = np.frombuffer(content, "<f4").astype(float).reshape(-1, classes)
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))
