"""This module computes confidence intervals for the test scores of each search's median repeat."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuneworth.data.blocks import independent_blocks
from tuneworth.data.dataset import Array
from tuneworth.data.settings import RANDOM
from tuneworth.networks.analysis.rates import accuracy_interval, auc_interval, widened_for_blocks
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.records import BinaryScores, ExportRecord, Scores, SplitSummary
from tuneworth.networks.scores import score_outputs
from tuneworth.networks.settings import R2
from tuneworth.sources.arrays import load_dataset
from tuneworth.sources.summaries import read_summary
from tuneworth.store.files import Row

_Bounds = tuple[float, float]
_NO_INTERVAL = math.nan, math.nan
_N_BLOCKS = 50


def metrics_with_intervals(results: NetworkResults) -> list[str]:
    return [R2] if results.is_regression else ["accuracy", "auc"]


@dataclass(frozen=True)
class ScoreIntervals:
    """This class computes the confidence intervals of test scores on one dataset.

    Accuracy has Wilson's interval, and a binary AUC has DeLong's. Both assume independent rows of
    equal weight, and are otherwise widened with a block jackknife. The other scores have only the
    jackknife's. An interval that cannot be computed is (NaN, NaN).
    """

    results: NetworkResults
    split: SplitSummary

    def of_search(self, search: str, test: Scores) -> Row:
        """Return the ends of the intervals of a search's test scores, as in `auc_low`.

        All but Wilson's need a saved model that reproduced the search's scores.
        """
        saved = self.results.saved_models.get(search)
        outputs = None
        if saved and saved.reproduced:
            outputs = np.array(saved.test_predictions or saved.test_probabilities)
        return self._ends(metrics_with_intervals(self.results), test, outputs)

    def of_majority(self) -> Row:
        """Return the interval of the majority class's accuracy, or nothing for a regression."""
        majority = self.split.majority
        if isinstance(majority, BinaryScores):
            outputs = np.full(self.split.n_test, float(majority.tp + majority.fp > 0))
        elif self.split.majority_class is not None:
            classes = np.full(self.split.n_test, self.split.majority_class)
            outputs = np.eye(len(self.split.labels))[classes]
        else:
            return {}
        return self._ends(["accuracy"], majority, outputs)

    def _ends(self, metrics: list[str], test: Scores, outputs: Array | None) -> Row:
        row = {}
        for metric in metrics:
            value = getattr(test, metric)
            bounds = _NO_INTERVAL if value is None else self._interval(metric, value, outputs)
            row[f"{metric}_low"], row[f"{metric}_high"] = bounds
        return row

    def _interval(self, metric: str, value: float, outputs: Array | None) -> _Bounds:
        confidence = self.results.confidence
        saved = self._any_saved_model
        is_weighted = self.results.dataset_plan.dataset.identity.weight is not None
        if metric == "accuracy":
            bounds = accuracy_interval(value, self.split.n_test, confidence)
        elif outputs is None or saved is None:
            return _NO_INTERVAL
        elif metric == R2 or outputs.ndim > 1 or is_weighted:
            low, high = self._widened((value, value), metric, outputs)
            return (low, high) if low < high else _NO_INTERVAL
        else:
            bounds = auc_interval(saved.test_targets, outputs, confidence)
        if self.rows_are_independent and not is_weighted:
            return bounds
        return self._widened(bounds, metric, outputs)

    def _widened(self, bounds: _Bounds, metric: str, outputs: Array | None) -> _Bounds:
        """Widen an interval to that of a jackknife over blocks of the test rows."""
        saved = self._any_saved_model
        if outputs is None or saved is None or self._blocks is None:
            return _NO_INTERVAL
        task = self.results.dataset_plan.dataset.task
        y, weights = np.array(saved.test_targets), np.array(saved.test_weights)

        def score(mask: Array) -> float:
            kept_weights = weights[mask] if len(weights) else None
            value = getattr(score_outputs(task, y[mask], outputs[mask], kept_weights), metric)
            return math.nan if value is None else float(value)

        lowest = -math.inf if metric == R2 else 0
        return widened_for_blocks(bounds, score, self._blocks, self.results.confidence, lowest)

    @cached_property
    def rows_are_independent(self) -> bool:
        """Return whether the dataset was split at random, and not by group or by time."""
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
