"""The parts of a decision, built without a search, for tests of one part at a time."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from samples import as_dataset
from tuneworth.api.arguments import check_arguments
from tuneworth.decisions.catalog import built_in_learners
from tuneworth.decisions.folds import draw_folds
from tuneworth.decisions.problem import CVProblem
from tuneworth.decisions.records import CVConfig, ModelMember, ModelSpec
from tuneworth.decisions.scoring import Scoring
from tuneworth.decisions.settings import Learner
from tuneworth.decisions.train.final_model import FinalModelFitter
from tuneworth.decisions.train.refitting import as_saved_model
from tuneworth.decisions.user_model.given_space import declared_space
from tuneworth.decisions.user_model.model import UserModel
from tuneworth.decisions.user_model.space import with_search_space

TASKS = ["classification", "regression"]
NEIGHBOURS = {"class": "sklearn.neighbors.KNeighborsRegressor", "task": "regression"}


def learners_of(task):
    return [name for name in built_in_learners(task) if name != "Constant"]


def problem_of(dataset):
    """Return five folds of the whole dataset, scored by RMSE."""
    config, scoring = CVConfig(rows=len(dataset.y), folds=5), Scoring.by_name("rmse", dataset)
    folds = draw_folds(dataset, 5, seed=0)
    return CVProblem(dataset, np.arange(config.rows), config.rows, config, 0, scoring, folds)


def ridge(alpha):
    return Pipeline([("scale", StandardScaler()), ("ridge", Ridge(alpha))])


def space_of(model, task="regression", spread=1, **given):
    """Return the user's model as an algorithm, with the space that it gets on 1,000 rows."""
    declared, choices = declared_space(given)
    user = UserModel(model, choices=choices)
    baseline = Learner(name="Baseline", class_path="a.B", space=declared, user_model=user)
    y = np.random.default_rng(0).normal(size=1000)
    table = as_dataset(y[:, None], spread * y if task == "regression" else y > 0, task)
    return with_search_space(baseline, table)


def inputs_of_a_call(frame, baseline=None, test=None, algorithms=("Linear",), **options):
    """Return the inputs that `tuneworth.decide` would make of these arguments."""
    data = {"X": frame, "y": "y", "groups": None, "test": test}
    settings = {"space": None, "algorithms": list(algorithms)}
    arguments = check_arguments(data, settings, options, baseline, None, None, None)
    return arguments.with_learners(arguments.inputs(arguments.prepare(arguments.table_options)))


def spec_with(inputs, weights, threshold=None):
    """Return an ensemble of the algorithms with these weights, each with default parameters."""
    members = [
        ModelMember(algorithm=name, params={}, weight=weight, rounds=None)
        for name, weight in weights.items()
    ]
    return ModelSpec(members=members, rows=inputs.table.training_rows, threshold=threshold)


def model_with(inputs, weights, threshold=None):
    """Return that ensemble, fitted in this process, as a decision would save it."""
    fitter = FinalModelFitter(inputs.table.training_part, inputs.learners, inputs.seed)
    spec = spec_with(inputs, weights, threshold)
    return as_saved_model(fitter.fit_whole(spec), fitter, spec)
