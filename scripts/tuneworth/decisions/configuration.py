"""What is fitted. The fit and the words for it both come from here, so they cannot differ."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuneworth.core.struct import Params
from tuneworth.data.dataset import Dataset
from tuneworth.decisions.records import Preparation
from tuneworth.decisions.settings import BASELINE, Learner
from tuneworth.models.libraries import library_of
from tuneworth.models.libraries.plain import Library

_SCALING = "input scaling"


@dataclass(frozen=True)
class Configuration:
    learner: Learner
    params: Params  # empty for the library's defaults
    seed: int
    rounds: int | None = None  # of a tuned booster

    @property
    def is_staged(self) -> bool:
        """True for a tuned booster, whose number of rounds is chosen on validation."""
        return self._has_rounds_to_find and bool(self.library.rounds_parameter)

    @property
    def stops_early(self) -> bool:
        """True for any other class that finds its own, on rows that it sets aside."""
        return self._has_rounds_to_find and not self.library.rounds_parameter

    @property
    def _has_rounds_to_find(self) -> bool:
        return self.learner.early_stopping and bool(self.params)

    @property
    def is_baseline(self) -> bool:
        return self.learner.name == BASELINE

    @property
    def is_native(self) -> bool:
        return self.learner.native_categories

    @cached_property
    def library(self) -> type[Library]:
        return library_of(self.learner.class_path, self.learner.estimator)

    @property
    def scaler(self) -> str:
        return str(self.params.get(_SCALING, "standard" if self.learner.scaled else "none"))

    def arguments(self, dataset: Dataset) -> Params:
        """For the estimator, but for its seed, its threads and its columns of categories."""
        params = {name: value for name, value in self.params.items() if name != _SCALING}
        arguments = self.learner.fixed | params
        if self.rounds is not None and self.library.rounds_parameter:
            arguments = self.library.with_rounds(arguments, self.rounds, len(dataset.labels))
        return arguments if dataset.weights is None else self.library.under_weights(arguments)

    def preparation(self, dataset: Dataset) -> Preparation:
        is_category, is_dense = dataset.is_category, not self.is_native
        return Preparation(
            calendar=any(column.part_of for column in dataset.columns),
            categories="one-hot" if is_dense and is_category.any() else None,
            imputed=is_dense and bool(np.any(np.isnan(dataset.X).any(axis=0) & ~is_category)),
            scaler=self.scaler if is_dense and not is_category.all() else "none",
            scaled_target=not dataset.labels,
        )
