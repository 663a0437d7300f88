"""A step's final choice, fitted, as a model that takes a raw DataFrame."""

import warnings
from multiprocessing.pool import ThreadPool
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from tuneworth.data.dataset import Dataset, load_dataset
from tuneworth.data.summary import ModelReading
from tuneworth.decisions.dates import calendar_step, with_calendar
from tuneworth.decisions.plan import DecidePlan, Trials
from tuneworth.decisions.problem import fit_seed, sample_rows, study_seed
from tuneworth.decisions.records import Decision, Recipe
from tuneworth.decisions.train.fitting import Configuration, fit_configuration
from tuneworth.decisions.train.job import load_algorithm
from tuneworth.decisions.train.rebuild import FinalFit, write_rebuild_script
from tuneworth.models.export import save_model, vote, with_threshold
from tuneworth.store.records import read_record


def save_recommended_model(plan: DecidePlan, name: str, threads: int, path: Path) -> None:
    decision = read_record(plan.folder(name) / "decision.json", Decision)
    table = load_dataset(plan.datasets[name].folder).training_part
    recipe = decision.steps[decision.recommended].recipe
    fit = fit_recipe(recipe, plan.algorithms[name], table, threads)
    save_model(fit.steps, table, plan.datasets[name], path)
    write_rebuild_script(
        path.parent, fit, read_record(ModelReading.path_beside(path), ModelReading)
    )


def fit_recipe(
    recipe: Recipe, algorithms: list[Trials], table: Dataset, threads: int = 1
) -> FinalFit:
    by_name = {one.learner.name: one for one in algorithms}
    seed, featured = study_seed(algorithms[0].settings), with_calendar(table)
    rows = sample_rows(len(table.y), recipe.rows, seed)
    if table.labels:  # every member must know every class
        rows = np.union1d(rows, np.unique(table.y, return_index=True)[1])
    for member in recipe.members:
        load_algorithm(by_name[member.algorithm])
    configurations = [
        Configuration(by_name[one.algorithm].learner, one.params, fit_seed(seed), one.rounds)
        for one in recipe.members
    ]
    np.random.seed(fit_seed(seed))  # for an estimator that takes no seed
    # OpenMP's limit holds only for the thread that sets it.
    pool = ThreadPool(threads, threadpool_limits, [1])
    with warnings.catch_warnings(action="ignore"), pool:
        fits = pool.starmap(fit_configuration, [(one, featured, rows) for one in configurations], 1)
        model = vote([one.model for one in fits], featured, [m.weight for m in recipe.members])
    if recipe.threshold is not None and table.positive is not None:
        model = with_threshold(model, table.positive, recipe.threshold)
    steps = [("model", model)]
    if featured is not table:
        steps.insert(0, ("calendar", calendar_step(table)))
    return FinalFit(steps, featured, rows, configurations, fits, recipe.threshold)
