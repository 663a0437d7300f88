"""Put the long searches on one scale, on which higher is better, to replay their first trials."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Self

import numpy as np
import pandas as pd

from tuneworth.evidence.long_searches import LONG_FOLDER, LongSearch, read_long_searches
from tuneworth.stats.forecast import Floats

RESULTS = Path(__file__).parents[2] / "docs/results/long"


@dataclass(frozen=True, eq=False)
class Replay:
    """An error is negated and divided by the lowest one, so that 0.01 means 1% of the error."""

    search: LongSearch
    folds: Floats  # There is a row for each trial.
    test_scores: Floats  # After each trial, this is the test score of the best trial so far.
    default_folds: Floats
    default_test_score: float

    @classmethod
    def of(cls, search: LongSearch) -> Self:
        missing = [np.nan] * search.folds
        folds = np.array([trial.fold_scores or missing for trial in search.trials])
        tests = pd.Series([trial.test_score for trial in search.trials], dtype=float).ffill()
        factor = 1 if search.direction == "maximize" else -1 / np.nanmin(folds.mean(axis=1))
        default = search.default
        assert default.fold_scores is not None and default.test_score is not None
        return cls(
            search,
            factor * folds,
            factor * tests.to_numpy(),
            factor * np.array(default.fold_scores),
            factor * default.test_score,
        )

    def __len__(self) -> int:
        return len(self.folds)

    @property
    def family(self) -> str:
        return self.search.table.family

    @property
    def scores(self) -> Floats:
        return np.asarray(self.folds.mean(axis=1))

    def test_gain(self, after: int, until: int | None = None) -> float:
        """Return what the trials from `after` to `until` added to the test score."""
        return float(self.test_scores[(until or len(self)) - 1] - self.test_scores[after - 1])

    @property
    def optimism(self) -> float:
        """Return the best score's lead over its test score, with less of the rows' luck in it.

        An error depends greatly on how widely the targets of the table's rows happen to vary. A
        constant prediction shows that luck, and is neither selected nor helped by more rows. So
        a test error is scaled by the ratio of the constant's two errors.
        """
        dummy, luck = self.search.dummy, 1.0
        if self.search.direction == "minimize":
            assert dummy.fold_scores is not None and dummy.test_score is not None
            luck = fmean(dummy.fold_scores) / dummy.test_score
        return float(np.nanmax(self.scores) - luck * self.test_scores[-1])


def read_replays(folder: Path = LONG_FOLDER) -> list[Replay]:
    return [Replay.of(search) for search in read_long_searches(folder)]
