"""A step's final choice, fitted, as a model that takes a raw DataFrame."""

import warnings
from pathlib import Path
from typing import Any

import cloudpickle
import joblib
import numpy as np
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline

from tuneworth.data.dataset import Array, Dataset, load_dataset
from tuneworth.data.raw_rows import raw_rows_step
from tuneworth.data.summary import ModelReading, save_reading
from tuneworth.decisions.dates import calendar_step, with_calendar
from tuneworth.decisions.plan import DecidePlan, Trials
from tuneworth.decisions.problem import fit_seed, sample_rows, study_seed
from tuneworth.decisions.records import Decision, Recipe
from tuneworth.decisions.train.fitting import Configuration, fit_configuration
from tuneworth.decisions.train.job import load_algorithm
from tuneworth.decisions.train.rebuild import FinalFit, write_rebuild_script
from tuneworth.store.files import atomic
from tuneworth.store.records import read_record


def save_recommended_model(plan: DecidePlan, name: str, threads: int, path: Path) -> None:
    decision = read_record(plan.folder(name) / "decision.json", Decision)
    table = load_dataset(plan.datasets[name].folder).training_part
    recipe = decision.steps[decision.recommended].recipe
    fit = fit_recipe(recipe, plan.algorithms[name], table, threads)
    save_reading(plan.datasets[name], path)
    write_rebuild_script(
        path.parent, fit, read_record(ModelReading.path_beside(path), ModelReading)
    )
    with atomic(path) as draft, draft.open("wb") as file:
        # Unlike joblib, it can save a class that the user wrote in a notebook. joblib loads it.
        cloudpickle.dump(Pipeline([("columns", raw_rows_step(table)), *fit.steps]), file)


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
    with warnings.catch_warnings(action="ignore"):
        tasks = (joblib.delayed(fit_configuration)(one, featured, rows) for one in configurations)
        fits = joblib.Parallel(threads, prefer="threads")(tasks)
        steps = [("model", _join([one.model for one in fits], recipe, featured))]
    if featured is not table:
        steps.insert(0, ("calendar", calendar_step(table)))
    return FinalFit(steps, featured, rows, configurations, fits, recipe.threshold)


def _join(models: list[Any], recipe: Recipe, table: Dataset) -> Any:
    """The members are frozen, so these fits train nothing."""
    members = [(f"member{n}", FrozenEstimator(model)) for n, model in enumerate(models)]
    weights = [member.weight for member in recipe.members]
    if not table.labels:
        return VotingRegressor(members, weights=weights).fit(table.X[:2], table.y[:2])
    voter = VotingClassifier(members, voting="soft", weights=weights).fit(table.X, table.y)
    labels: Array = np.array(table.labels)
    if recipe.threshold is not None and labels.dtype.kind == "f":
        labels = labels.astype(str)  # scikit-learn's threshold takes 0.5 and 1.5 for no classes
    voter.classes_ = voter.le_.classes_ = labels
    if recipe.threshold is None:
        return voter
    cut = FixedThresholdClassifier(
        voter,
        threshold=recipe.threshold,
        pos_label=labels[table.positive],
        response_method="predict_proba",
    )
    cut.estimator_ = voter  # all that its `fit` would do, after refitting the voter
    return cut
