"""A step's final choice, fitted, as a model that takes a raw DataFrame."""

import time
import warnings
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from operator import itemgetter

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

from tuneworth.data.dataset import Array, Dataset, load_dataset
from tuneworth.data.frames import AsFitted
from tuneworth.data.own_table import OwnTable
from tuneworth.data.summary import ModelReading
from tuneworth.decisions.blending import bounds_of_blend
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.dates import calendar_step, with_calendar
from tuneworth.decisions.plan import DecidePlan, Trials
from tuneworth.decisions.problem import fit_seed, sample_rows, study_seed
from tuneworth.decisions.records import TIMED_ROWS, Decision, Recipe, SavedModel
from tuneworth.decisions.settings import BASELINE
from tuneworth.decisions.train.fitted import Fitted
from tuneworth.decisions.train.fitting import fit_configuration
from tuneworth.decisions.train.job import baseline_table, load_algorithm
from tuneworth.decisions.train.rebuild import SingleModel, write_rebuild_script
from tuneworth.models.export import Steps, save_model, vote, with_threshold, within
from tuneworth.store.records import read_record


@dataclass(frozen=True)
class FinalFit:
    steps: Steps
    table: Dataset  # with its calendar features
    fits: list[Fitted]


def save_models(plan: DecidePlan, decision: Decision, threads: int) -> SavedModel:
    """The recommended model, and the script that fits the simplest good one."""
    name, recipe = decision.dataset, decision.steps[decision.recommended].recipe
    table, path = load_dataset(plan.datasets[name].folder).training_part, plan.model(name)
    has_baseline = any(member.algorithm == BASELINE for member in recipe.members)
    own = baseline_table(plan, name) if has_baseline else None
    fit = fit_recipe(recipe, plan.algorithms[name], table, threads, own)
    save_model(fit.steps, table, plan.datasets[name], path, any(one.table for one in fit.fits))
    simplest = decision.steps[decision.simplest or decision.recommended].recipe
    (configuration,) = _configurations(simplest, plan.algorithms[name], None)
    single = SingleModel(
        configuration, fit.table, _rows(simplest, plan.algorithms[name], table), simplest.threshold
    )
    reading = read_record(ModelReading.path_beside(path), ModelReading)
    write_rebuild_script(path.parent, single, reading)
    return SavedModel(bytes=path.stat().st_size, predict_seconds=_time_to_predict(fit))


def fit_recipe(
    recipe: Recipe,
    algorithms: list[Trials],
    table: Dataset,
    threads: int = 1,
    own: OwnTable | None = None,
) -> FinalFit:
    featured, rows = with_calendar(table), _rows(recipe, algorithms, table)
    configurations = _configurations(recipe, algorithms, own)
    np.random.seed(configurations[0].seed)  # for an estimator that takes no seed
    # OpenMP's limit holds only for the thread that sets it.
    pool = ThreadPool(threads, threadpool_limits, [1])
    with warnings.catch_warnings(action="ignore"), pool:
        fits = pool.starmap(fit_configuration, [(one, featured, rows) for one in configurations], 1)
        steps = _join(fits, recipe, table, featured, rows)
    return FinalFit(steps, featured, fits)


def _rows(recipe: Recipe, algorithms: list[Trials], table: Dataset) -> Array:
    """With a row of each class, which every member must know."""
    rows = sample_rows(len(table.y), recipe.rows, study_seed(algorithms[0].settings))
    return np.union1d(rows, np.unique(table.y, return_index=True)[1]) if table.labels else rows


def _configurations(
    recipe: Recipe, algorithms: list[Trials], own: OwnTable | None
) -> list[Configuration]:
    by_name = {one.learner.name: one for one in algorithms}
    seed, configurations = fit_seed(study_seed(algorithms[0].settings)), []
    for member in recipe.members:
        load_algorithm(algorithm := by_name[member.algorithm])
        learner = algorithm.learner.with_table(own)
        configurations.append(Configuration(learner, member.params, seed, member.rounds))
    return configurations


def _time_to_predict(fit: FinalFit) -> float:
    rows, began = np.arange(TIMED_ROWS) % len(fit.table.y), time.process_time()
    with warnings.catch_warnings(action="ignore"):
        for member in fit.fits:
            member.output(fit.table, rows)
    return round(time.process_time() - began, 4)


def _join(
    fits: list[Fitted], recipe: Recipe, table: Dataset, featured: Dataset, rows: Array
) -> Steps:
    calendar = [] if featured is table else [("calendar", calendar_step(table))]
    if any(one.table for one in fits):
        models, calendar = [_from_cells(one, calendar) for one in fits], []
    else:
        models = [one.model for one in fits]
    if len(fits) == 1 and fits[0].labels is not None and recipe.threshold is None:
        return [*calendar, ("model", models[0])]  # the user's own, which predicts as it does
    model = vote(models, featured, [member.weight for member in recipe.members])
    if len(fits) > 1 and (bounds := bounds_of_blend(table, rows)):
        model = within(model, bounds, featured)
    if recipe.threshold is not None and table.positive is not None:
        model = with_threshold(model, table.positive, recipe.threshold)
    return [*calendar, ("model", model)]


def _from_cells(fitted: Fitted, calendar: Steps) -> Pipeline:
    """A member that takes both the raw cells and their matrix, and uses what it was fitted on."""
    if fitted.table:
        first = [("frame", FunctionTransformer(AsFitted(fitted.table.columns)))]
    else:
        first = [("matrix", FunctionTransformer(itemgetter(1))), *calendar]
    return Pipeline([*first, ("model", fitted.model)])
