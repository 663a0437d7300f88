"""Fit the model that a step has selected on all rows, and assemble it to take a raw DataFrame."""

import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from tuneworth.data.column_types.texts import text_columns
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.frames import UserFrameBuilder
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.ensembling import ensemble_bounds
from tuneworth.decisions.problem import fit_seed, sample_rows
from tuneworth.decisions.records import NO_POSTPROCESSING, TIMED_ROWS, ModelSpec
from tuneworth.decisions.settings import Learner
from tuneworth.decisions.targets import floor_of
from tuneworth.decisions.train.features import LearnedFeatures, learn_features
from tuneworth.decisions.train.fitting import fit_configuration
from tuneworth.models.portable import WeightedEnsemble
from tuneworth.models.seeding import seed_global_generators


class FittedMember(NamedTuple):
    model: Any
    uses_features: (
        bool  # It takes the learned features. Otherwise it takes the saved model's input.
    )
    predict_seconds: float  # It takes this long for TIMED_ROWS rows.


class FittedFeatures(NamedTuple):
    transformer: Pipeline | None  # It turns the saved model's input into the learned features.
    hidden_times: list[str]
    predict_seconds: float


@dataclass(frozen=True, eq=False)
class FinalModelFitter:
    """Fits the parts of a selected model one by one, so that workers can share them out."""

    table: Dataset  # These are the training rows, with their calendar features.
    learners: dict[str, Learner]
    seed: int
    _features: dict[int, LearnedFeatures] = field(default_factory=dict)  # The key is the row count.

    def configurations(self, spec: ModelSpec) -> list[ModelConfiguration]:
        seed = fit_seed(self.seed)
        return [
            ModelConfiguration(self.learners[member.algorithm], member.params, seed, member.rounds)
            for member in spec.members
        ]

    def rows(self, spec: ModelSpec) -> Array:
        """Return the rows to fit, with one of each class, since every member must know them all."""
        y, rows = self.table.y, sample_rows(len(self.table.y), spec.rows, self.seed)
        return np.union1d(rows, np.unique(y, return_index=True)[1]) if self.table.labels else rows

    def takes_cells(self, spec: ModelSpec) -> bool:
        """Return whether the model needs the raw DataFrame beside the encoded matrix."""
        configurations = self.configurations(spec)
        users = (configuration.learner.user_model for configuration in configurations)
        has_texts = self._uses_features(spec) and bool(text_columns(self.table.columns))
        return has_texts or any(user and user.table for user in users)

    def features(self, spec: ModelSpec) -> LearnedFeatures:
        if not self._uses_features(spec):
            return LearnedFeatures(self.table, self.table, [], [])
        if spec.rows not in self._features:
            split = self.rows(spec), np.arange(0)
            self._features[spec.rows] = learn_features(self.table, split, self.seed)
        return self._features[spec.rows]

    def fit_features(self, spec: ModelSpec) -> FittedFeatures:
        features = self.features(spec)
        steps = features.steps(self.takes_cells(spec)) if self._uses_features(spec) else []
        began = time.process_time()
        features.encode_again(np.resize(self.rows(spec), TIMED_ROWS))
        seconds = time.process_time() - began
        hidden = [self.table.columns[at] for at in features.hidden]
        names = [column.name for column in hidden if not column.part_of]
        return FittedFeatures(Pipeline(steps) if steps else None, names, seconds)

    def fit_member(self, spec: ModelSpec, position: int) -> FittedMember:
        configuration, rows = self.configurations(spec)[position], self.rows(spec)
        uses_features = configuration.takes_our_features
        dataset = self.features(spec).dataset if uses_features else self.table
        seed_global_generators(configuration.seed)
        fitted = fit_configuration(configuration, dataset, rows)
        began = time.process_time()
        fitted.output(dataset, np.resize(rows, TIMED_ROWS))
        seconds = time.process_time() - began
        if uses_features:
            return FittedMember(fitted.model, True, seconds)
        if fitted.table:
            steps = [("frame", FunctionTransformer(UserFrameBuilder(fitted.table.columns)))]
        else:
            steps = LearnedFeatures(self.table, self.table, [], []).steps(self.takes_cells(spec))
        return FittedMember(Pipeline([*steps, ("model", fitted.model)]), False, seconds)

    def assemble(
        self, spec: ModelSpec, features: FittedFeatures, members: list[FittedMember]
    ) -> WeightedEnsemble:
        table = self.table
        model = WeightedEnsemble(
            [member.model for member in members],
            [member.weight for member in spec.members],
            features=features.transformer,
            uses_features=[member.uses_features for member in members],
        )
        if table.labels:
            model.labels, model.fixed_class = np.array(table.labels), spec.fixed_class
            if spec.threshold is not None and table.positive is not None:
                model.threshold = table.positive, spec.threshold
            return model
        if len(members) > 1:
            model.bounds = ensemble_bounds(table, self.rows(spec))
        if spec.postprocessing != NO_POSTPROCESSING:
            model.adjustment = spec.scale, spec.shift, floor_of(table.y)
        return model

    def fit_whole(self, spec: ModelSpec) -> WeightedEnsemble:
        """Fit all parts in this process."""
        members = [self.fit_member(spec, position) for position in range(len(spec.members))]
        return self.assemble(spec, self.fit_features(spec), members)

    def _uses_features(self, spec: ModelSpec) -> bool:
        return any(configuration.takes_our_features for configuration in self.configurations(spec))
