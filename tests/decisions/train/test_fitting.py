"""Every built-in algorithm can be fitted on an awkward table."""

import numpy as np
import pytest

from decision_problems import TASKS, learners_of
from tuneworth.data.dataset import Dataset
from tuneworth.data.summary import Column
from tuneworth.decisions.catalog import built_in_learners
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.train.fitting import fit_configuration
from tuneworth.decisions.train.search import propose


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("task", "name"), [(task, name) for task in TASKS for name in learners_of(task)]
)
def test_every_algorithm_takes_categories_missing_values_and_a_class_that_it_never_saw(name, task):
    learner = built_in_learners(task)[name]
    pytest.importorskip(learner.class_path.split(".")[0])
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=500), rng.integers(0, 6, 500)]
    y = 2 * (X[:, 1] % 2).astype(int)  # only as a category is the second column simple
    X[::9, 0], X[::50, 1], X[-1, 1], y[-2] = np.nan, np.nan, 6, 1
    columns = [Column(kind="number"), Column(kind="category", levels=list("abcdefg"))]
    labels = list("xyz") if task == "classification" else []
    dataset = Dataset(X, y if labels else 1e-6 * y, task, columns, labels)
    tuned = propose(learner, 2, [], [], seed=1)
    for params in ({}, tuned):
        fitted = fit_configuration(
            ModelConfiguration(learner, params, 0, 200 if params else None), dataset, np.arange(400)
        )
        output = fitted.output(dataset, np.arange(400, 500))
        assert np.isfinite(output).all()
        found = output.argmax(axis=1) if labels else 2 * (output[:, 0] > 1e-6)
        assert np.mean(found == y[400:]) > 0.85
