"""A step's final choice, fitted, as a model that takes a raw DataFrame."""

import warnings
from multiprocessing.pool import ThreadPool
from operator import itemgetter
from pathlib import Path

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

from tuneworth.data.dataset import Dataset, load_dataset
from tuneworth.data.frames import AsFitted
from tuneworth.data.own_table import OwnTable
from tuneworth.data.summary import ModelReading
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.dates import calendar_step, with_calendar
from tuneworth.decisions.plan import DecidePlan, Trials
from tuneworth.decisions.problem import fit_seed, sample_rows, study_seed
from tuneworth.decisions.records import Decision, Recipe
from tuneworth.decisions.settings import BASELINE
from tuneworth.decisions.train.fitted import Fitted
from tuneworth.decisions.train.fitting import fit_configuration
from tuneworth.decisions.train.job import baseline_table, load_algorithm
from tuneworth.decisions.train.rebuild import FinalFit, write_rebuild_script
from tuneworth.models.export import Steps, save_model, vote, with_threshold
from tuneworth.store.records import read_record


def save_recommended_model(plan: DecidePlan, name: str, threads: int, path: Path) -> None:
    decision = read_record(plan.folder(name) / "decision.json", Decision)
    table = load_dataset(plan.datasets[name].folder).training_part
    recipe = decision.steps[decision.recommended].recipe
    has_baseline = any(member.algorithm == BASELINE for member in recipe.members)
    own = baseline_table(plan, name) if has_baseline else None
    fit = fit_recipe(recipe, plan.algorithms[name], table, threads, own)
    takes_cells = any(one.table for one in fit.fits)
    save_model(fit.steps, table, plan.datasets[name], path, takes_cells)
    write_rebuild_script(
        path.parent, fit, read_record(ModelReading.path_beside(path), ModelReading)
    )


def fit_recipe(
    recipe: Recipe,
    algorithms: list[Trials],
    table: Dataset,
    threads: int = 1,
    own: OwnTable | None = None,
) -> FinalFit:
    by_name = {one.learner.name: one for one in algorithms}
    seed, featured = study_seed(algorithms[0].settings), with_calendar(table)
    rows = sample_rows(len(table.y), recipe.rows, seed)
    if table.labels:  # every member must know every class
        rows = np.union1d(rows, np.unique(table.y, return_index=True)[1])
    configurations = []
    for member in recipe.members:
        load_algorithm(algorithm := by_name[member.algorithm])
        learner = algorithm.learner.with_table(own)
        configurations.append(Configuration(learner, member.params, fit_seed(seed), member.rounds))
    np.random.seed(fit_seed(seed))  # for an estimator that takes no seed
    # OpenMP's limit holds only for the thread that sets it.
    pool = ThreadPool(threads, threadpool_limits, [1])
    with warnings.catch_warnings(action="ignore"), pool:
        fits = pool.starmap(fit_configuration, [(one, featured, rows) for one in configurations], 1)
        steps = _join(fits, recipe, table, featured)
    return FinalFit(steps, featured, rows, configurations, fits, recipe.threshold)


def _join(fits: list[Fitted], recipe: Recipe, table: Dataset, featured: Dataset) -> Steps:
    calendar = [] if featured is table else [("calendar", calendar_step(table))]
    if any(one.table for one in fits):
        models, calendar = [_from_cells(one, calendar) for one in fits], []
    else:
        models = [one.model for one in fits]
    if len(fits) == 1 and fits[0].labels is not None and recipe.threshold is None:
        return [*calendar, ("model", models[0])]  # the user's own, which predicts as it does
    model = vote(models, featured, [member.weight for member in recipe.members])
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
