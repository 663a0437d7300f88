"""A booster's number of rounds is found from a single fit."""

import numpy as np
import pytest

from decision_problems import problem_of
from tuneworth.data.dataset import Dataset
from tuneworth.data.summary import Column
from tuneworth.decisions.catalog import built_in_learners
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.train.boosting import find_stages, fit_stages
from tuneworth.decisions.train.fitting import fit_configuration
from tuneworth.decisions.train.search import propose


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["LightGBM", "XGBoost", "HistGradientBoosting"])
def test_boosting_stops_soon_on_noise_and_goes_on_where_it_learns(name):
    rng, learner = np.random.default_rng(0), built_in_learners("regression")[name]
    X = rng.normal(size=(400, 2))

    def rounds(y, rate, time_limit=np.inf):
        problem = problem_of(Dataset(X, y, "regression", [Column(kind="number")] * 2, []))
        configuration = ModelConfiguration(learner, {"learning_rate": rate}, 0)
        return find_stages(
            configuration, problem.dataset, problem.folds.split(0), time_limit
        ).rounds[-1]

    assert rounds(rng.normal(size=400), 0.1) == 50
    hard = np.sin(3 * X[:, 0]) * X[:, 1] if name != "XGBoost" else X[:, 0]
    assert rounds(hard, 0.1, time_limit=0) <= 100 <= rounds(hard, 0.1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("name", ["LightGBM", "XGBoost", "HistGradientBoosting", "CatBoost"])
def test_the_first_rounds_of_a_booster_are_the_model_that_stops_there(name, classes):
    learner = built_in_learners(task := "classification" if classes else "regression")[name]
    pytest.importorskip(learner.class_path.split(".")[0])
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=200), rng.integers(0, 6, 200)]
    y = X[:, 0] + X[:, 1] % 2 + rng.normal(size=200)
    y = np.digitize(y, [0, 1][: classes - 1]) if classes else 50 + 9 * y
    columns = [Column(kind="number"), Column(kind="category", levels=list("abcdef"))]
    problem = problem_of(Dataset(X, y, task, columns, list("xyz"[:classes])))
    params, (fitted, scored) = propose(learner, 2, [], [], seed=1), problem.folds.split(0)
    staged = fit_stages(
        ModelConfiguration(learner, params, 0), problem.dataset, (fitted, scored), [7, 20]
    )
    for rounds, output in zip(staged.rounds, staged.outputs, strict=True):
        alone = fit_configuration(
            ModelConfiguration(learner, params, 0, rounds), problem.dataset, fitted
        )
        assert output == pytest.approx(alone.output(problem.dataset, scored), rel=1e-5)
    assert not np.allclose(*staged.outputs)
