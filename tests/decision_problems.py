"""The parts of a decision, built without a search, for tests of one part at a time."""

import numpy as np

from tuneworth.decisions.catalog import built_in_learners
from tuneworth.decisions.folds import draw_folds
from tuneworth.decisions.problem import CVProblem
from tuneworth.decisions.records import CVConfig
from tuneworth.decisions.scoring import Scoring

TASKS = ["classification", "regression"]
NEIGHBOURS = {"class": "sklearn.neighbors.KNeighborsRegressor", "task": "regression"}


def learners_of(task):
    return [name for name in built_in_learners(task) if name != "Constant"]


def problem_of(dataset):
    """Return five folds of the whole dataset, scored by RMSE."""
    config, scoring = CVConfig(rows=len(dataset.y), folds=5), Scoring.by_name("rmse", dataset)
    folds = draw_folds(dataset, 5, seed=0)
    return CVProblem(dataset, np.arange(config.rows), config.rows, config, 0, scoring, folds)
