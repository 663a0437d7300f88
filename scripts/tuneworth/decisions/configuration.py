"""One configuration of an algorithm. Both its fit and its description come from here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuneworth.core.struct import Params
from tuneworth.data.column_types.texts import text_columns
from tuneworth.data.dataset import Dataset
from tuneworth.data.limits import MAX_LEVELS
from tuneworth.data.settings import TIME
from tuneworth.decisions.records import Preparation
from tuneworth.decisions.settings import BASELINE, CONSTANT, Learner
from tuneworth.decisions.targets import TargetScale, TargetTransform, needs_positive_target
from tuneworth.models.libraries import library_of_path
from tuneworth.models.libraries.plain import Library

# These dimensions of a space are about our preprocessing, and are no arguments of the estimator.
_SCALING, _WEIGHTING, _TARGET = _PREPROCESSING = "input scaling", "input weighting", "target scale"


@dataclass(frozen=True)
class ModelConfiguration:
    learner: Learner
    params: Params  # These are empty for the library's defaults.
    seed: int
    rounds: int | None = None  # A tuned booster has this many rounds.

    @property
    def is_staged(self) -> bool:
        """Whether it is a tuned booster, whose number of rounds is selected on validation."""
        return self._has_rounds_to_find and bool(self.library.rounds_parameter)

    @property
    def stops_early(self) -> bool:
        """Whether it is another class that finds its own rounds, on rows that we set aside."""
        return self._has_rounds_to_find and not self.library.rounds_parameter

    @property
    def _has_rounds_to_find(self) -> bool:
        return self.learner.early_stopping and bool(self.params)

    @property
    def is_baseline(self) -> bool:
        return self.learner.name == BASELINE

    @property
    def takes_our_features(self) -> bool:
        """Whether it gets the features that we learn, such as target encodings."""
        return self.learner.name not in (CONSTANT, BASELINE) and not self.learner.behind

    @property
    def is_native(self) -> bool:
        """Whether it takes category codes and missing values as they are."""
        return self.learner.native_categories

    @cached_property
    def library(self) -> type[Library]:
        return library_of_path(self.learner.class_path)

    @property
    def scaler(self) -> str:
        return str(self.params.get(_SCALING, "standard" if self.learner.scaled else "none"))

    @property
    def weights_columns(self) -> bool:
        return self.params.get(_WEIGHTING) == "importance"

    @cached_property
    def target_scale(self) -> TargetScale:
        if self.is_baseline:
            return TargetScale.OWN_UNITS
        if self.params.get(_TARGET) == "log":
            return TargetScale.LOG
        if not needs_positive_target(self.learner.class_path, self.learner.fixed | self.params):
            return TargetScale.LOG if self.learner.fits_log_target else TargetScale.STANDARD
        # Our spaces must suit any unit, while the user wrote theirs for this target's.
        return TargetScale.RESCALED if self.learner.for_skewed_targets else TargetScale.OWN_UNITS

    def target_transform(self, dataset: Dataset) -> TargetTransform:
        may_have_trend = dataset.splitter == TIME
        return TargetTransform(self.target_scale, may_have_trend, self.learner.clips_outliers)

    def arguments(self, dataset: Dataset) -> Params:
        """Return the estimator's arguments, except those for the seed, threads and columns."""
        params = {name: value for name, value in self.params.items() if name not in _PREPROCESSING}
        arguments = self.learner.fixed | params
        if self.rounds is not None and self.library.rounds_parameter:
            arguments = self.library.with_rounds(arguments, self.rounds, len(dataset.labels))
        return arguments if dataset.weights is None else self.library.under_weights(arguments)

    def preparation(self, dataset: Dataset) -> Preparation:
        """Describe what is done to this dataset before the estimator gets it."""
        target = Preparation() if dataset.labels else self._target_preparation()
        if self.learner.behind:
            return target.but(own_steps=True, scaler="none" if self.is_native else "max-abs")
        is_category, is_dense = dataset.is_category, not self.is_native
        return target.but(
            calendar=any(column.part_of for column in dataset.columns),
            text_scores=bool(text_columns(dataset.columns)),
            level_scores=any(len(column.levels) > MAX_LEVELS for column in dataset.columns),
            categories="one-hot" if is_dense and is_category.any() else None,
            imputed=is_dense and bool(np.any(np.isnan(dataset.X).any(axis=0) & ~is_category)),
            scaler=self.scaler if is_dense and not is_category.all() else "none",
            weighted=self.weights_columns,
        )

    def _target_preparation(self) -> Preparation:
        return Preparation(
            scaled_target=self.target_scale in (TargetScale.STANDARD, TargetScale.LOG),
            rescaled_target=self.target_scale == TargetScale.RESCALED,
            log_target=self.target_scale == TargetScale.LOG,
            clipped_target=self.learner.clips_outliers,
        )
