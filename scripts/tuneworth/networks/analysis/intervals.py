"""Intervals for the test scores of each search's median repeat."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuneworth.data.dataset import Array, load_dataset
from tuneworth.data.settings import RANDOM
from tuneworth.data.splits import splitter_of
from tuneworth.data.summary import read_summary
from tuneworth.metrics.auc import binary_auc
from tuneworth.networks.analysis.rates import accuracy_interval, auc_interval, widened_for_blocks
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.records import THRESHOLD, ExportRecord, Scores

Ends = tuple[float, float]
_NO_INTERVAL = math.nan, math.nan
_BLOCKS = 50


@dataclass(frozen=True)
class ScoreIntervals:
    """Rows of one group, or of one stretch of time, are less evidence than independent ones."""

    results: NetworkResults

    def accuracy(self, test: Scores, answers: Array | bool | None) -> Ends:
        """The `answers` on the test rows are known where the model was saved."""
        ends = accuracy_interval(test, self.results.confidence)
        if self.rows_are_independent:
            return ends
        if answers is None or self._saved is None or self._blocks is None:
            return _NO_INTERVAL
        is_right = np.equal(answers, self._saved.test_targets)
        return widened_for_blocks(
            ends, lambda kept: is_right[kept].mean(), self._blocks, self.results.confidence
        )

    def of_search(self, search: str, test: Scores) -> tuple[Ends, Ends]:
        """Of the accuracy, and of the AUC."""
        saved = self.results.winners.get(search)
        if saved is None or not saved.reproduced:
            return self.accuracy(test, None), _NO_INTERVAL
        chances = np.array(saved.test_probabilities)
        return self.accuracy(test, chances > THRESHOLD), self._auc(saved.test_targets, chances)

    def _auc(self, targets: list[int], chances: Array) -> Ends:
        ends = auc_interval(targets, chances, self.results.confidence)
        if self.rows_are_independent:
            return ends
        if self._blocks is None:
            return _NO_INTERVAL
        is_positive = np.equal(targets, 1)
        return widened_for_blocks(
            ends,
            lambda kept: binary_auc(is_positive[kept], chances[kept]),
            self._blocks,
            self.results.confidence,
        )

    @cached_property
    def rows_are_independent(self) -> bool:
        dataset = self.results.part.dataset
        return (read_summary(dataset) or dataset.identity).splitter == RANDOM

    @property
    def _saved(self) -> ExportRecord | None:
        """Any saved model's record, since all have the same test rows."""
        return next((one for one in self.results.winners.values() if one.test_rows), None)

    @cached_property
    def _blocks(self) -> Array | None:
        """A block for each test row. None in the report of a run whose table is not read yet."""
        dataset = self.results.part.dataset
        if self._saved is None or read_summary(dataset) is None:
            return None
        splitter = splitter_of(load_dataset(dataset.folder, features=False))
        return splitter.blocks(np.array(self._saved.test_rows), _BLOCKS, seed=0)
