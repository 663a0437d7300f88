"""This module computes confidence intervals for the test scores of each search's median repeat."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuneworth.data.blocks import independent_blocks
from tuneworth.data.dataset import Array
from tuneworth.data.settings import RANDOM
from tuneworth.metrics.auc import binary_auc
from tuneworth.networks.analysis.rates import accuracy_interval, auc_interval, widened_for_blocks
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.records import THRESHOLD, BinaryScores, ExportRecord
from tuneworth.sources.arrays import load_dataset
from tuneworth.sources.summaries import read_summary

_Bounds = tuple[float, float]
_NO_INTERVAL = math.nan, math.nan
_N_BLOCKS = 50


@dataclass(frozen=True)
class ScoreIntervals:
    """This class computes the confidence intervals of test scores on one dataset.

    Rows of the same group are correlated, so on grouped data an interval is widened with a block
    jackknife. An interval that cannot be computed is (NaN, NaN).
    """

    results: NetworkResults

    def accuracy(self, test: BinaryScores, y_pred: Array | bool | None) -> _Bounds:
        """Return the interval of a test accuracy.

        `y_pred` is the predicted class of each test row, one class for all rows, or None if it is
        unknown. It is needed only if the rows are not independent.
        """
        bounds = accuracy_interval(test, self.results.confidence)
        if self.rows_are_independent:
            return bounds
        if y_pred is None or self._any_saved_model is None or self._blocks is None:
            return _NO_INTERVAL
        is_correct = np.equal(y_pred, self._any_saved_model.test_targets)
        return widened_for_blocks(
            bounds, lambda mask: is_correct[mask].mean(), self._blocks, self.results.confidence
        )

    def of_search(self, search: str, test: BinaryScores) -> tuple[_Bounds, _Bounds]:
        """Return the intervals of a search's test accuracy and test AUC.

        The AUC has an interval only if the saved model reproduced the search's scores.
        """
        saved = self.results.saved_models.get(search)
        if saved is None or not saved.reproduced:
            return self.accuracy(test, None), _NO_INTERVAL
        probabilities = np.array(saved.test_probabilities)
        return self.accuracy(test, probabilities > THRESHOLD), self._auc(
            saved.test_targets, probabilities
        )

    def _auc(self, y_true: list[int], probabilities: Array) -> _Bounds:
        bounds = auc_interval(y_true, probabilities, self.results.confidence)
        if self.rows_are_independent:
            return bounds
        if self._blocks is None:
            return _NO_INTERVAL
        is_positive = np.equal(y_true, 1)
        return widened_for_blocks(
            bounds,
            lambda mask: binary_auc(is_positive[mask], probabilities[mask]),
            self._blocks,
            self.results.confidence,
        )

    @cached_property
    def rows_are_independent(self) -> bool:
        """Return whether the dataset was split at random, and not by group."""
        dataset = self.results.dataset_plan.dataset
        return (read_summary(dataset) or dataset.identity).splitter == RANDOM

    @property
    def _any_saved_model(self) -> ExportRecord | None:
        """Return the record of any saved model. They all have the same test rows."""
        return next(
            (record for record in self.results.saved_models.values() if record.test_rows), None
        )

    @cached_property
    def _blocks(self) -> Array | None:
        """Return the jackknife block of each test row.

        Return None if no model is saved, or if the dataset has not been prepared in this folder.
        """
        dataset = self.results.dataset_plan.dataset
        if self._any_saved_model is None or read_summary(dataset) is None:
            return None
        prepared = load_dataset(dataset.folder, features=False)
        return independent_blocks(
            prepared, np.array(self._any_saved_model.test_rows), _N_BLOCKS, seed=0
        )
