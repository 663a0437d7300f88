"""The user's model is tuned only in parameters that it takes and heeds."""

import numpy as np
import pytest
from lightgbm import LGBMRegressor
from scipy import stats
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import BayesianRidge, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR

from decision_problems import ridge, space_of
from decision_runs import X_and_y, features, linear
from tuneworth.core.errors import UserError
from tuneworth.decisions.catalog import built_in_learners
from tuneworth.decisions.train.search import propose
from tuneworth.decisions.user_model.parameters import as_arguments
from tuneworth.models.calls import EstimatorCall
from tuneworth.models.catalog import catalog
from tuneworth.models.libraries import library_of
from tuneworth.search.contract import Trial
from tuneworth.search.spaces import parse_space


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("name", [name for name, entry in catalog().items() if entry.baseline])
def test_every_known_space_fits_its_class(name, task, empty_folder):
    if not (path := catalog()[name].classes.get(task)):
        assert name not in built_in_learners(task)
        return
    pytest.importorskip(path.split(".")[0])
    model = make_pipeline(MinMaxScaler(), EstimatorCall(path).build())
    learner, X = space_of(model, task), features(40)[0]
    declared = catalog()[name].declared("baseline", task)["space"]
    idle = library_of(model[-1]).ignored_parameters(model[-1].get_params())
    assert {key.partition("__")[2] for key in learner.space} >= declared.keys() - idle.keys()
    for params in [*learner.portfolio[:1], propose(learner, 3, [], [], seed=0)]:
        assert params and params.keys() <= learner.space.keys()
        few_rounds = {key: 3 for key in params if key.endswith(("n_estimators", "iterations"))}
        clone(model).set_params(**as_arguments(params | few_rounds, {})).fit(X, (X["x0"] > 0) * 1)


def test_the_space_takes_in_the_users_values_and_their_spellings():
    booster = LGBMRegressor(learning_rate=0.9, max_depth=1, min_data_in_leaf=300)
    learner = space_of(TransformedTargetRegressor(make_pipeline(booster)))
    space = {name.rpartition("__")[2]: one for name, one in parse_space(learner.space).items()}
    assert 0.9 in space["learning_rate"] and space["max_depth"].values == (-1, 1)
    assert 300 in space["min_data_in_leaf"] and "min_child_samples" not in space
    assert learner.start["regressor__lgbmregressor__learning_rate"] == 0.9


def test_a_choice_may_be_any_object_and_a_wrong_name_is_refused():
    learner = space_of(ridge(1), scale=[MinMaxScaler(), "passthrough"])
    chosen = as_arguments({"scale": learner.space["scale"][0]}, learner.user_model.choices)
    assert isinstance(chosen["scale"], MinMaxScaler)
    with pytest.raises(UserError, match=r"no parameter 'alpha'\. Did you mean 'ridge__alpha'"):
        space_of(ridge(1), alpha=[1, 2])
    assert not space_of(BayesianRidge()).space


def test_odd_pipelines_and_spaces_give_only_trials_that_can_run():
    whole = space_of(ridge(1), ridge__alpha=stats.randint(1, 100))
    assert all(type(params["ridge__alpha"]) is int for params in whole.portfolio)
    assert list(space_of(ridge(1), ridge=[LGBMRegressor(), Ridge()]).space) == ["ridge"]
    assert not space_of(TransformedTargetRegressor(func=np.log1p, inverse_func=np.expm1)).space


def proposals(learner, count=25):
    tried = list(learner.portfolio)
    for number in range(len(tried) + 1, count):
        scored = [Trial(params, score) for score, params in enumerate(tried)]
        tried += filter(None, [propose(learner, number, scored, tried, seed=0)])
    return tried


def test_a_given_space_is_the_whole_space():
    learner = space_of(LGBMRegressor(), num_leaves=[4, 8, 16])
    assert sorted(params.pop("num_leaves") for params in proposals(learner)) == [4, 8, 16]
    assert all(params.keys() <= {"num_leaves"} for params in proposals(learner))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"subsample_freq": 1},
        {"boosting_type": "goss"},
        {"data_sample_strategy": "goss", "subsample_freq": 1},
    ],
    ids=str,
)
def test_lightgbm_accepts_every_proposal_and_heeds_its_subsample(settings):
    X, y = X_and_y(linear(120))
    model = LGBMRegressor(verbose=-1, **settings)
    for params in proposals(space_of(model), count=8):
        params |= {"n_estimators": 20, "min_child_samples": 3, "learning_rate": 0.2}
        predictions = clone(model).set_params(**params).fit(X, y).predict(X)
        if params.get("subsample", 1) < 0.98:
            unsampled = clone(model).set_params(**params | {"subsample": 1.0}).fit(X, y)
            assert not np.allclose(predictions, unsampled.predict(X))


def test_a_given_parameter_that_can_have_no_effect_is_refused():
    with pytest.raises(UserError, match="subsample has no effect while subsample_freq is 0"):
        space_of(LGBMRegressor(), subsample=[0.5, 0.8])
    learner = space_of(SVR(), kernel=["linear", "rbf"], gamma=[0.1, 1.0])
    linear_ones = [params for params in proposals(learner) if params["kernel"] == "linear"]
    assert linear_ones == [{"kernel": "linear"}]
