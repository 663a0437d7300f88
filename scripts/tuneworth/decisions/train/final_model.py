"""A step's final choice, fitted, as a model that takes a raw DataFrame."""

import time
import warnings
from dataclasses import dataclass, field
from functools import cached_property
from multiprocessing.pool import ThreadPool

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

from tuneworth.core.status import Status
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.frames import AsFitted
from tuneworth.decisions.blending import bounds_of_blend
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.dates import without_calendar
from tuneworth.decisions.materials import Materials
from tuneworth.decisions.problem import fit_seed, sample_rows, study_seed
from tuneworth.decisions.records import TIMED_ROWS, Decision, Failure, Recipe, SavedModel
from tuneworth.decisions.settings import BASELINE, CONSTANT
from tuneworth.decisions.train.features import Features, derive_features
from tuneworth.decisions.train.fitted import Fitted
from tuneworth.decisions.train.fitting import fit_configuration
from tuneworth.decisions.train.importance import permutation_importances
from tuneworth.decisions.train.rebuild import SingleModel, write_rebuild_script
from tuneworth.models.export import Steps, save_model, vote, with_threshold, within
from tuneworth.sources.summaries import ModelReading
from tuneworth.store.records import read_record


@dataclass(frozen=True)
class FinalFit:
    steps: Steps
    takes_cells: bool  # beside their matrix
    features: Features
    rows: Array
    fits: list[Fitted]


def with_models_saved(materials: Materials, decision: Decision, threads: int) -> Decision:
    """The recommended model, the script that fits the simplest good one, and what that uses."""
    plan, fitter = materials.plan, FinalFitter(materials)
    simplest = decision.steps[decision.simplest or decision.recommended].recipe
    (configuration,), path = fitter.configurations(simplest), plan.model(materials.name)
    with warnings.catch_warnings(action="ignore"):
        fit = fitter.fit(decision.steps[decision.recommended].recipe, threads)
        read, planned = without_calendar(fitter.table), plan.datasets[materials.name]
        save_model(fit.steps, read, planned, path, fit.takes_cells)
        features, rows = fitter.features(simplest), fitter.rows(simplest)
        single = SingleModel(configuration, features, rows, simplest.threshold, fitter.seed)
        reading = read_record(ModelReading.path_beside(path), ModelReading)
        write_rebuild_script(path.parent, single, reading)
        hidden = [fitter.table.columns[at] for at in fit.features.hidden]
        saved = SavedModel(
            bytes=path.stat().st_size,
            predict_seconds=_time_to_predict(fit),
            hidden_times=[one.name for one in hidden if not one.part_of],
        )
        decision = decision.but(saved=saved)
        if not decision.beats_constant:
            return decision
        return _with_importances(decision, materials, configuration, simplest.threshold)


def _with_importances(
    decision: Decision, materials: Materials, configuration: Configuration, threshold: float | None
) -> Decision:
    """A user's pipeline may fail on a sample of the rows, and the decision must outlive that."""
    problem = materials.problem(decision.design, to_fit=True)
    try:
        return decision.but(importances=permutation_importances(problem, configuration, threshold))
    except Exception as error:
        failure = Failure(algorithm="the columns’ ranking", status=Status.of_error(error), trials=1)
        return decision.but(failures=[*decision.failures, failure])


@dataclass(frozen=True)
class FinalFitter:
    materials: Materials
    _features: dict[int, Features] = field(default_factory=dict)  # by the number of rows

    @property
    def seed(self) -> int:
        return study_seed(self.materials.settings)

    @cached_property
    def table(self) -> Dataset:
        return self.materials.table_to_fit.training_part

    def fit(self, recipe: Recipe, threads: int = 1) -> FinalFit:
        features, rows = self.features(recipe), self.rows(recipe)
        configurations = self.configurations(recipe)
        # The constant takes whatever our other members do, so that those steps stand once.
        ours = [one.takes_our_features or one.learner.name == CONSTANT for one in configurations]
        tasks = [
            (one, features.dataset if is_ours else self.table, rows)
            for one, is_ours in zip(configurations, ours, strict=True)
        ]
        np.random.seed(fit_seed(self.seed))  # for an estimator that takes no seed
        # OpenMP's limit holds only for the thread that sets it.
        with ThreadPool(threads, threadpool_limits, [1]) as pool:
            fits = pool.starmap(fit_configuration, tasks, 1)
        takes_cells = any(one.table for one in fits) or features.needs_cells
        steps = _join(fits, ours, recipe, features, rows, takes_cells)
        return FinalFit(steps, takes_cells, features, rows, fits)

    def configurations(self, recipe: Recipe) -> list[Configuration]:
        learners, seed = self.materials.learners, fit_seed(self.seed)
        names = {one.algorithm for one in recipe.members}
        if BASELINE in names or any(learners[name].behind for name in names):
            learners = self.materials.learners_to_fit
        return [
            Configuration(learners[one.algorithm], one.params, seed, one.rounds)
            for one in recipe.members
        ]

    def rows(self, recipe: Recipe) -> Array:
        """With a row of each class, which every member must know."""
        y, rows = self.table.y, sample_rows(len(self.table.y), recipe.rows, self.seed)
        return np.union1d(rows, np.unique(y, return_index=True)[1]) if self.table.labels else rows

    def features(self, recipe: Recipe) -> Features:
        if not any(one.takes_our_features for one in self.configurations(recipe)):
            return Features(self.table, self.table, [], [])
        if recipe.rows not in self._features:
            split = self.rows(recipe), np.arange(0)
            self._features[recipe.rows] = derive_features(self.table, split, self.seed)
        return self._features[recipe.rows]


def _time_to_predict(fit: FinalFit) -> float:
    rows, began = np.resize(fit.rows, TIMED_ROWS), time.process_time()
    fit.features.score_again(rows)
    for member in fit.fits:
        member.output(fit.features.dataset, rows)
    return round(time.process_time() - began, 4)


def _join(
    fits: list[Fitted],
    ours: list[bool],
    recipe: Recipe,
    features: Features,
    rows: Array,
    takes_cells: bool,
) -> Steps:
    table, front = features.table, features.steps(takes_cells)
    models = [one.model for one in fits]
    if any(one.table for one in fits) or (len(set(ours)) > 1 and features.dataset is not table):
        plain = Features(table, table, [], []).steps(takes_cells)
        models = [
            _with_inputs(one, front if is_ours else plain)
            for one, is_ours in zip(fits, ours, strict=True)
        ]
        front = []
    if len(fits) == 1 and fits[0].labels is not None and recipe.threshold is None:
        return [*front, ("model", models[0])]  # the user's own, which predicts as it does
    model = vote(models, table, [member.weight for member in recipe.members])
    if len(fits) > 1 and (bounds := bounds_of_blend(table, rows)):
        model = within(model, bounds, table)
    if recipe.threshold is not None and table.positive is not None:
        model = with_threshold(model, table.positive, recipe.threshold)
    return [*front, ("model", model)]


def _with_inputs(fitted: Fitted, front: Steps) -> Pipeline:
    """A member that takes the saved model's input, and uses what it was fitted on."""
    if fitted.table:
        front = [("frame", FunctionTransformer(AsFitted(fitted.table.columns)))]
    return Pipeline([*front, ("model", fitted.model)])
