"""Settings that would do nothing, or never fit, are named before any training."""

from pathlib import Path

import lightgbm
import numpy as np
import pytest

from fork_server import run_forked
from samples import ALGORITHMS
from tuneworth.core.errors import UserError
from tuneworth.core.extensions import SCRIPTS
from tuneworth.models.checks import check_algorithm
from tuneworth.models.internals import lightgbm_synonyms
from tuneworth.pipeline.plan import make_plan
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.preparation import prepare
from tuneworth.store.records import CheckResult, read_record

pytestmark = pytest.mark.slow

X = np.random.default_rng(0).normal(size=(300, 4))
Y = X[:, 0] + X[:, 1] * X[:, 2]
TELLING_VALUES = {
    "num_leaves": 3,
    "learning_rate": 0.5,
    "num_iterations": 3,
    "min_gain_to_split": 5,
    "min_sum_hessian_in_leaf": 60,
    "min_data_in_leaf": 60,
    "feature_fraction": 0.5,
    "lambda_l1": 9,
    "lambda_l2": 90,
    "boosting": "dart",
    "objective": "huber",
}


def refusal(name, **changes):
    try:
        check_algorithm(ALGORITHMS[name].but(inert={}, **changes))
    except UserError as error:
        return str(error)
    return ""


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("main", TELLING_VALUES)
def test_exactly_the_names_that_lightgbm_ignores_are_refused(main):
    def predictions(**params):
        return lightgbm.LGBMRegressor(verbose=-1, **params).fit(X, Y).predict(X).tolist()

    default = predictions()
    for name in lightgbm_synonyms()[main]:
        is_ignored = predictions(**{name: TELLING_VALUES[main]}) == default
        assert (
            "would ignore" in refusal("LGBMRegressor", space={name: [TELLING_VALUES[main]]})
        ) == is_ignored


def test_subsampling_needs_its_frequency_and_a_parameter_one_name():
    space = {"subsample": [0.5, 0.8]}
    assert "subsample_freq: 1" in refusal("LGBMRegressor", space=space)
    assert "subsample_freq: 1" in refusal("LGBMRegressor", space=space, fixed={"bagging_freq": 0})
    assert not refusal("LGBMRegressor", space=space, fixed={"subsample_freq": 1})
    assert not refusal("XGBRegressor", space={"eta": [0.1]})
    assert "same parameter" in refusal(
        "XGBRegressor", space={"eta": [0.1]}, fixed={"learning_rate": 1}
    )


def check(folder, name, **entry):
    """In a process of its own, as the workflow runs it."""
    tuning = {"datasets": ["sklearn/diabetes"], "algorithms": [name]}
    settings = {"output_dir": str(folder), "algorithms": {name: entry}, "tuning": tuning}
    plan = make_plan(settings, [Path("unread.yaml")])
    dataset, notes = prepare(planned := plan.datasets["sklearn/diabetes"])
    save_dataset(dataset, planned.folder, notes)
    plan.save(folder / "config.yaml")
    arguments = [SCRIPTS / "check_algorithms.py", "--plan", plan.file, "--output", folder / "out"]
    done = run_forked(arguments, capture_output=True, text=True)
    return done.stderr if done.returncode else read_record(folder / "out", CheckResult).notes


@pytest.mark.parametrize(
    "entry",
    [
        {"space": {"max_depth": [2, 3]}, "fixed": {"early_stopping_rounds": 5}},
        {"space": {"early_stopping_rounds": [5, 10]}},
    ],
)
def test_a_setting_that_can_never_fit_is_refused(tmp_path, entry):
    (line,) = check(tmp_path, "XGBRegressor", **entry).splitlines()
    assert "XGBRegressor can never be fitted" in line and "validation dataset" in line


def test_a_parameter_that_changes_no_prediction_gets_a_warning(tmp_path):
    space = {"alpha": [0.1, 1], "degree": [2, 3], "gamma": {"float": [0.1, 1]}}
    (note,) = check(tmp_path, "KernelRidge", space=space, fixed={"kernel": "rbf"})
    assert "KernelRidge's degree changed no prediction" in note
