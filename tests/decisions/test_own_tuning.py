"""The user's own pipeline is tuned: planted truths, and the call to paste under scikit-learn."""

import re

import joblib
import numpy as np
import optuna
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from scipy import stats
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import BayesianRidge, LogisticRegression, Ridge
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from tuneworth.decisions.own_space import as_arguments, with_space

import tuneworth
from decision_runs import Decide, features, without_tuneworth
from tuneworth.api.spaces import declared_space
from tuneworth.cli import main
from tuneworth.core.errors import UserError
from tuneworth.decisions.catalog import built_in_learners
from tuneworth.decisions.records import Step
from tuneworth.decisions.settings import Learner
from tuneworth.decisions.train.search import propose
from tuneworth.models.calls import EstimatorCall
from tuneworth.models.catalog import catalog
from tuneworth.search.spaces import parse_space

pytestmark = pytest.mark.slow

QUICK = {"algorithms": ["Linear"], "cores": 1}


def linear(rows=300, seed=0):
    X, rng = features(rows, 3, seed)
    return X.assign(y=X["x0"] - X["x1"] + 0.5 * rng.normal(size=rows))


def ridge(alpha):
    return Pipeline([("scale", StandardScaler()), ("ridge", Ridge(alpha))])


def pasted(text, model):
    """The user's model, after the call that the answer gives."""
    (call,) = re.findall(r"To tune yours: (model\.set_params\(.*?\))\s+-", " ".join(text.split()))
    return eval(call, {"model": clone(model)})


def test_a_mistuned_pipeline_is_mended_by_the_call_that_the_answer_gives(tmp_path):
    frame, new = linear(), linear(2000, seed=1)
    answer = tuneworth.decide(frame, "y", baseline=ridge(2000), trials=6, folder=tmp_path, **QUICK)
    steps = answer.table.set_index("step")
    assert "Tuning your model pays" in answer.text and "Keep your model, but tune it" in answer.text
    assert "Switching to ours is not worth it" in " ".join(answer.text.split())
    assert answer.baseline_verdict == "tune"

    X, X_new = frame.drop(columns="y"), new.drop(columns="y")
    before, after = (
        one.fit(X, frame["y"]).predict(X_new)
        for one in (ridge(2000), pasted(answer.text, ridge(2000)))
    )
    true_gain = r2_score(new["y"], after) - r2_score(new["y"], before)
    assert steps.loc["baseline_tuned", "low"] < true_gain < steps.loc["baseline_tuned", "high"]
    assert answer.model.predict(X_new) == pytest.approx(after)
    (saved,) = tmp_path.glob("**/model.joblib")
    assert without_tuneworth(saved, X_new[:5]) == pytest.approx(after[:5])


def test_a_well_tuned_pipeline_is_kept_and_the_command_takes_it_from_a_file(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (frame := linear()).to_csv("t.csv", index=False)
    joblib.dump(fitted := ridge(1).fit(frame.drop(columns="y"), frame["y"]), "mine.joblib")
    (tmp_path / "space.yaml").write_text("scale__with_std: [true, false]\n")
    options = "--baseline mine.joblib --space space.yaml --trials 4 --algorithms Linear --cores 1"
    assert main(["decide", "t.csv", "--target", "y", *options.split()]) == 0
    said = capsys.readouterr().out
    assert "Tuning your model does not pay" in said and "Keep your model." in said
    assert "set_params" not in said
    tried = pd.read_csv("results/tables/decision_algorithms.csv").set_index("algorithm")
    assert tried.loc["Linear on your features", "default"] > 0.8
    assert main(["predict", "t.csv", "-o", "out.csv"]) == 0
    expected = fitted.predict(frame.drop(columns="y"))
    assert pd.read_csv("out.csv")["prediction"].to_numpy() == pytest.approx(expected)

    (tmp_path / "space.yaml").write_text("")
    with pytest.raises(SystemExit, match="names no parameter"):
        main(["decide", "t.csv", "--target", "y", *options.split()])
    options = options.replace("mine.joblib --space space.yaml", "results/decide/t/model.joblib")
    with pytest.raises(SystemExit, match="cannot be the baseline"):
        main(["decide", "t.csv", "--target", "y", *options.split()])


def test_with_no_known_space_nothing_is_claimed_about_tuning_the_model(tmp_path):
    model = {"class": "sklearn.linear_model.BayesianRidge"}
    made = Decide(tmp_path, linear(), "regression", ["Linear"], trials=2, baseline=model)
    assert made.answer[0].startswith(
        "Whether tuning your model pays is unknown: no space is known for BayesianRidge."
    )
    assert Step.BASELINE_TUNED not in made.decision.steps


def negations(rows, seed):
    """Only the order of two words tells the class."""
    rng = np.random.default_rng(seed)
    is_good, pairs = rng.random(rows) < 0.5, np.array(["not good but bad", "not bad but good"])
    texts = [f"{pairs[int(one)]} on day{rng.integers(999)}" for one in is_good]
    return pd.DataFrame({"text": texts, "x": rng.normal(size=rows), "y": is_good})


def test_a_given_space_reaches_the_preprocessing_and_earlier_steps_are_fitted_once_a_fold(tmp_path):
    def note_fit(frame, log=tmp_path / "fits"):
        with log.open("a") as file:
            print(len(frame), file=file)
        return frame

    words = make_column_transformer((TfidfVectorizer(), "text"))
    steps = {"note": FunctionTransformer(note_fit), "words": words, "lr": LogisticRegression()}
    model, frame = Pipeline(list(steps.items())), negations(200, 0)
    space = {
        "words__tfidfvectorizer__ngram_range": [(1, 2), (2, 2)],
        "lr__C": stats.loguniform(1, 9),
    }
    answer = tuneworth.decide(
        frame, "y", baseline=model, space=space, trials=5, algorithms=["ExtraTrees"], cores=1
    )
    new, mended = negations(300, 1), pasted(answer.text, model)
    # Each fold's 160 rows pass the first step for the user's own values, and once for four trials.
    assert (tmp_path / "fits").read_text().split().count("160") <= 5 + 5 + 3
    assert roc_auc_score(new["y"], mended.fit(frame, frame["y"]).predict_proba(new)[:, 1]) > 0.99
    assert answer.table.set_index("step").loc["baseline_tuned", "gain"] > 0.3


def test_our_algorithm_wins_behind_the_users_features(tmp_path):
    """The target bends with a ratio that only their step computes."""
    X, rng = features(300, 2)
    frame = X.assign(y=np.abs(np.sin(9 * X["x0"] + 7 * X["x1"])) + 0.02 * rng.normal(size=300))
    wave = FunctionTransformer(lambda rows: np.sin(9 * rows[["x0"]] + 7 * rows[["x1"]].to_numpy()))
    options = {"algorithms": ["LightGBM"], "trials": 2, "cores": 1, "simple": True}
    answer = tuneworth.decide(frame, "y", baseline=make_pipeline(wave, Ridge()), **options)
    text = " ".join(answer.text.split())
    assert "Switching to ours is worth it" in text and "your pipeline’s earlier steps" in text
    new = features(200, 2, seed=1)[0]
    assert r2_score(np.abs(np.sin(9 * new["x0"] + 7 * new["x1"])), answer.model.predict(new)) > 0.9


def space_of(model, task="regression", **given):
    declared, objects = declared_space(given)
    baseline = Learner(name="Baseline", class_path="a.B", space=declared, objects=objects)
    return with_space(baseline, model, task)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("name", [name for name, entry in catalog().items() if entry.baseline])
def test_every_known_space_fits_its_class(name, task):
    if not (path := catalog()[name].classes.get(task)):
        assert name not in built_in_learners(task)
        return
    pytest.importorskip(path.split(".")[0])
    model = make_pipeline(MinMaxScaler(), EstimatorCall(path).build())
    learner, X = space_of(model, task), features(40)[0]
    assert len(learner.space) == len(catalog()[name].declared("baseline", task)["space"])
    for params in [*learner.portfolio[:1], propose(learner, 3, [], [], seed=0)]:
        assert params.keys() == learner.space.keys()
        few_rounds = {key: 3 for key in params if key.endswith(("n_estimators", "iterations"))}
        clone(model).set_params(**as_arguments(params | few_rounds, {})).fit(X, (X["x0"] > 0) * 1)


def test_the_space_takes_in_the_users_values_and_their_spellings():
    booster = LGBMRegressor(learning_rate=0.9, max_depth=1, min_data_in_leaf=300)
    learner = space_of(TransformedTargetRegressor(make_pipeline(booster)))
    space = {name.rpartition("__")[2]: one for name, one in parse_space(learner.space).items()}
    assert 0.9 in space["learning_rate"] and space["max_depth"].values == (-1, 1)
    assert 300 in space["min_data_in_leaf"] and "min_child_samples" not in space
    assert learner.start["regressor__lgbmregressor__learning_rate"] == 0.9


@pytest.mark.parametrize(
    ("given", "declared"),
    [
        (stats.loguniform(0.01, 100), {"float": [0.01, 100], "log": True}),
        (stats.uniform(2, 3), {"float": [2, 5], "log": False}),
        (stats.randint(1, 9), {"int": [1, 8], "log": False}),
        (stats.norm(), {"float": pytest.approx([-2.326, 2.326], abs=1e-3), "log": False}),
        (optuna.distributions.FloatDistribution(1, 9, log=True), {"float": [1, 9], "log": True}),
        (optuna.distributions.IntDistribution(2, 8), {"int": [2, 8], "log": False}),
        (optuna.distributions.IntDistribution(2, 8, step=3), [2, 5, 8]),
        (optuna.distributions.CategoricalDistribution(["a", None]), ["a", None]),
        (np.logspace(0, 1, 2), [1, 10]),
        ("l2", ["l2"]),
    ],
)
def test_distributions_are_taken_as_their_libraries_mean_them(given, declared):
    assert declared_space({"p": given}) == ({"p": declared}, {})


def test_a_choice_may_be_any_object_and_a_wrong_name_is_refused():
    learner = space_of(ridge(1), scale=[MinMaxScaler(), "passthrough"])
    chosen = as_arguments({"scale": learner.space["scale"][0]}, learner.objects)
    assert isinstance(chosen["scale"], MinMaxScaler)
    with pytest.raises(UserError, match=r"no parameter 'alpha'\. Did you mean 'ridge__alpha'"):
        space_of(ridge(1), alpha=[1, 2])
    assert not space_of(BayesianRidge()).space


def test_odd_pipelines_and_spaces_give_only_trials_that_can_run():
    whole = space_of(ridge(1), ridge__alpha=stats.randint(1, 100))
    assert all(type(params["ridge__alpha"]) is int for params in whole.portfolio)
    assert list(space_of(ridge(1), ridge=[LGBMRegressor(), Ridge()]).space) == ["ridge"]
    assert not space_of(TransformedTargetRegressor(func=np.log1p, inverse_func=np.expm1)).space
