"""A step's final choice, fitted on all rows, as a model that takes a raw DataFrame."""

import warnings
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline

from tuneworth.data.dataset import Array, Dataset, load_dataset
from tuneworth.data.raw_rows import raw_rows_step
from tuneworth.decide.plan import DecidePlan, Trials
from tuneworth.decide.problem import study_seed
from tuneworth.decide.records import Decision, Member, Recipe
from tuneworth.decide.train.fitting import Configuration, fit_configuration
from tuneworth.decide.train.job import load_algorithm
from tuneworth.store.files import atomic
from tuneworth.store.records import read_record


def save_recommended_model(plan: DecidePlan, name: str, threads: int, path: Path) -> None:
    decision = read_record(plan.folder(name) / "decision.json", Decision)
    table = load_dataset(plan.datasets[name].folder)
    recipe = decision.steps[decision.recommended].recipe
    model = fit_recipe(recipe, plan.algorithms[name], table, threads)
    with atomic(path) as draft:
        joblib.dump(Pipeline([("columns", raw_rows_step(table)), ("model", model)]), draft)


def fit_recipe(recipe: Recipe, algorithms: list[Trials], table: Dataset, threads: int = 1) -> Any:
    """A model of the dataset's matrix that predicts the table's own labels."""
    by_name, rows = {one.learner.name: one for one in algorithms}, np.arange(len(table.y))
    for member in recipe.members:
        load_algorithm(by_name[member.algorithm])

    def fit(member: Member) -> Any:
        algorithm = by_name[member.algorithm]
        seed = study_seed(algorithm.settings)
        configuration = Configuration(algorithm.learner, member.params, seed, member.rounds)
        return fit_configuration(configuration, table, rows).model

    with warnings.catch_warnings(action="ignore"):
        parallel = joblib.Parallel(threads, prefer="threads")
        return _join(parallel(map(joblib.delayed(fit), recipe.members)), recipe, table)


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
