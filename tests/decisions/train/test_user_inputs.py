"""The user's model is fitted as it was given. The oracle is plain scikit-learn, on our folds."""

import io
from pathlib import Path
from types import SimpleNamespace

import joblib
import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import (
    make_column_selector,
    make_column_transformer,
)
from sklearn.ensemble import (
    HistGradientBoostingRegressor,
)
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier, XGBRegressor

from decision_problems import inputs_of_a_call, model_with, spec_with
from decision_runs import (
    PlannedDecision,
    X_and_y,
    customers,
    decide_quickly,
    features,
    held_out,
    without_tuneworth,
    yes_or_no,
)
from tuneworth.data.settings import DatasetOptions
from tuneworth.decision_study.loading import load_inputs
from tuneworth.decisions.records import Step
from tuneworth.decisions.train.final_model import FinalModelFitter
from tuneworth.decisions.train.fitting import fit_configuration
from tuneworth.pipeline.plan import make_plan
from tuneworth.pipeline.predictions import predict_file
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.preparation import prepare

pytestmark = pytest.mark.slow


def orders(rows=120, seed=0):
    """Only the remark tells the class well. Some rows have no target."""
    rng = np.random.default_rng(seed)
    is_late = rng.random(rows) < 0.4
    words = np.where(is_late, "very slow", "quite quick")
    frame = pd.DataFrame(
        {
            "amount": (rng.normal(size=rows) + is_late).round(3),
            "remark": [f"it was {word} on trip {seed}x{n}" for n, word in enumerate(words)],
            "size": pd.Categorical(rng.choice([*"SML"], rows), [*"SML", "XL"], ordered=True),
            "shop": rng.choice(["None", "north ", "south"], rows),
            "items": rng.integers(1, 9, rows),
            "y": np.where(is_late, "late", "on time"),
        },
        index=rng.permutation(rows) + 1000,
    )
    frame.iloc[5::40, -1] = None
    return frame


def text_pipeline():
    encoder = make_column_transformer(
        (TfidfVectorizer(), "remark"),
        (OrdinalEncoder(), make_column_selector(dtype_include="category")),
        (
            OneHotEncoder(categories=[["None", "north ", "south"]], handle_unknown="ignore"),
            ["shop"],
        ),
        ("passthrough", ["amount", "items"]),
    )
    return make_pipeline(encoder, LogisticRegression(C=30, max_iter=1000))


def decide(frame, baseline, folder, **options):
    answer = decide_quickly(frame, baseline=baseline, folder=folder, **options)
    return answer, held_out(answer)


def oracle(model, frame, lines, method="predict", **options):
    frame = frame.dropna(subset="y")
    X, y, folds = frame.drop(columns="y"), frame["y"], PredefinedSplit(lines["fold"])
    return cross_val_predict(model, X, y, cv=folds, method=method, **options)


def from_file(model, new, folder):
    new.to_csv(path := folder / "new.csv", index=False)
    predict_file(model, path, folder / "out.csv", DatasetOptions())
    return pd.read_csv(folder / "out.csv")


def test_a_pipeline_gets_its_dtypes_and_text_and_is_saved_as_it_was_scored(tmp_path):
    frame, new = orders(), orders(30, seed=1).drop(columns="y")
    answer, lines = decide(frame, text_pipeline(), tmp_path)
    expected = oracle(text_pipeline(), frame, lines, "predict_proba")
    assert lines["p_late"].to_numpy() == pytest.approx(expected[:, 0], abs=1e-6)
    assert "Keep your " in answer.text and "cannot take" not in answer.text

    frame = frame.dropna(subset="y")
    expected = text_pipeline().fit(frame.drop(columns="y"), frame["y"]).predict_proba(new)
    assert answer.model.predict_proba(new) == pytest.approx(expected)
    (saved,) = tmp_path.glob("**/model.joblib")
    assert from_file(saved, new[new.columns[::-1]], tmp_path)["p_late"].to_numpy() == pytest.approx(
        expected[:, 0]
    )
    as_read = pd.read_csv(tmp_path / "new.csv", keep_default_na=False)
    assert without_tuneworth(saved, as_read, "predict_proba") == pytest.approx(expected)


def inputs_from_a_file(folder, frame, model, task, **entry):
    frame.to_csv(path := folder / "path.csv", index=False)
    config = {
        "output_dir": str(folder / "results"),
        "datasets": {"t": {"path": str(path), "target": "y", "task": task} | entry},
        "decide": {"datasets": ["t"], "algorithms": ["Linear"], "baseline": model},
        "tuning": {"datasets": []},
        "nn": {"datasets": []},
    }
    plan = make_plan(config, [Path(__file__)]).decide
    dataset, notes = prepare(planned := plan.datasets["t"])
    save_dataset(dataset, planned.folder, notes)
    return load_inputs(plan, "t")


def fitted_as_baseline(folder, frame, model, task="classification", test=None, **options):
    """Fit the user's model without a worker. `model` is an object, or a config's entry."""
    if isinstance(model, dict):
        inputs = inputs_from_a_file(folder, frame, model, task, **options)
    else:
        inputs = inputs_of_a_call(frame, model, test, task=task, **options)
    fitter = FinalModelFitter(inputs.table.training_part, inputs.learners, inputs.seed)
    (configuration,) = fitter.configurations(spec := spec_with(inputs, {"Baseline": 1}))
    fitted = fit_configuration(configuration, inputs.table, fitter.rows(spec))
    return SimpleNamespace(saved=model_with(inputs, {"Baseline": 1}), fitted=fitted, inputs=inputs)


@pytest.mark.filterwarnings("ignore:.*never saw")
def test_an_ensemble_gives_the_users_model_its_frame_and_ours_the_matrix(tmp_path):
    frame, new = (
        orders(rows, seed).assign(day=pd.date_range("2024-01-01", periods=rows))
        for rows, seed in ((120, 0), (30, 1))
    )
    frame = frame.sample(frac=1, random_state=0)
    made = fitted_as_baseline(tmp_path, frame, text_pipeline(), time="day")
    own = text_pipeline().fit(*X_and_y(frame)).predict_proba(new)
    expected = 0.75 * own + 0.25 * model_with(made.inputs, {"Linear": 1}).predict_proba(new)
    ensemble = model_with(made.inputs, {"Baseline": 0.75, "Linear": 0.25}, threshold=0.3)
    assert ensemble.predict_proba(new) == pytest.approx(expected)
    decide_quickly(frame, time="day", folder=tmp_path)  # This describes the table for `predict`.
    joblib.dump(ensemble, saved := tmp_path / "results/decide/table/model.joblib")
    lines = from_file(saved, new, tmp_path)
    assert lines["p_late"].to_numpy() == pytest.approx(expected[:, 0])
    assert lines["prediction"].eq("late").tolist() == (expected[:, 0] >= 0.3).tolist()


class Recorder(RegressorMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None):
        self.X_, self.y_, self.weights_ = X, y, sample_weight
        return self

    def predict(self, X):
        self.new_ = X
        return np.zeros(len(X))


def typed(rows, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            7: rng.normal(size=rows).astype("float32"),
            "y": rng.normal(size=rows),
            "code": pd.Categorical(rng.choice([30, 10], rows), [30, 20, 10]),
            "flag": rng.random(rows) < 0.5,
            "count": pd.array(rng.choice([1, 2, 5, None], rows), "Int16"),
            "at": pd.Timestamp("2024-03-01", tz="Europe/Oslo")
            + pd.to_timedelta(rng.integers(0, 10**7, rows), "s"),
            "day as text": [f"2024-01-{day:02}" for day in rng.integers(1, 29, rows)],
            "city": pd.Series(rng.choice(["Oslo", "Bern", None, f"new {seed}"], rows), dtype="str"),
            "same": 1.5,
            "age": np.where(np.arange(rows) % 6, rng.integers(20, 60, rows), -999),
            "private": rng.normal(size=rows),
            "w": rng.integers(0, 4, rows),
        }
    )


@pytest.mark.filterwarnings("ignore:.*never saw")
def test_the_frame_is_the_callers_in_training_in_the_test_and_from_a_file(tmp_path):
    frame, test = typed(60, 0), typed(40, 1)
    frame = pd.concat([frame, frame.head(5)])
    keys = {"drop": ["private"], "weight": "w", "duplicates": "drop"}
    made = fitted_as_baseline(tmp_path, frame, Recorder(), "regression", test, **keys)
    kept, tested = (one[one["w"] > 0] for one in (frame.head(60), test))
    model, dataset = made.fitted.model.estimator, made.inputs.table
    pd.testing.assert_frame_equal(model.X_, kept.drop(columns=["y", "private", "w"]))
    assert model.y_.tolist() == kept["y"].tolist() and model.weights_.tolist() == kept["w"].tolist()

    expected = tested.drop(columns=["y", "private", "w"])
    made.fitted.output(dataset, np.arange(len(kept), len(dataset.y)))
    pd.testing.assert_frame_equal(model.new_, expected)
    made.saved.predict(pd.read_csv(io.StringIO(tested.to_csv(index=False)), dtype="str"))
    pd.testing.assert_frame_equal(
        made.saved[-1].model_.members[0][-1].estimator.new_, expected.reset_index(drop=True)
    )


def test_a_class_gets_a_file_as_typed_columns_in_its_order(tmp_path):
    frame = typed(60, 0).rename(columns=str).drop(columns=["at", "w"])
    frame["id"] = [f"c{n}" for n in range(60)]
    mine = {"class": f"{__name__}.Recorder", "keep": ["id"]}
    made = fitted_as_baseline(
        tmp_path, frame, mine, "regression", drop=["id", "private"], categorical=["code"]
    )
    expected = pd.read_csv(tmp_path / "path.csv", parse_dates=["day as text"]).drop(
        columns=["y", "private"]
    )
    expected = expected.astype({"code": "category", "day as text": "datetime64[us]"})
    pd.testing.assert_frame_equal(made.fitted.model.estimator.X_.reset_index(drop=True), expected)


@pytest.mark.parametrize("dtype", ["category", "str"])
@pytest.mark.parametrize("kind", [LGBMRegressor, HistGradientBoostingRegressor, XGBRegressor])
def test_a_constraint_stays_with_its_column_though_text_must_become_categories(
    tmp_path, kind, dtype
):
    frame, rng = features(200, 2)
    frame["city"] = pd.Series(rng.choice(["Bern", "Oslo"], 200), dtype=dtype)
    frame["y"] = frame["x0"] - frame["x1"] + frame["city"].eq("Oslo")
    model = {
        LGBMRegressor: LGBMRegressor(
            monotone_constraints=[1, -1, 0], subsample=0.7, subsample_freq=1, verbose=-1
        ),
        HistGradientBoostingRegressor: HistGradientBoostingRegressor(monotonic_cst=[1, -1, 0]),
        XGBRegressor: XGBRegressor(
            monotone_constraints={"x0": 1, "x1": -1}, enable_categorical=True
        ),
    }[kind]
    made = fitted_as_baseline(tmp_path, frame, model, "regression")
    X, y = X_and_y(frame.astype({"city": "category"}))
    assert made.saved.predict(frame) == pytest.approx(model.fit(X, y).predict(X), abs=1e-5)
    assert made.fitted.preparation.changes_values == (dtype == "str")


@pytest.mark.parametrize("labels", [(1, 2), (" no", " yes"), (False, True)])
@pytest.mark.parametrize("kind", [LogisticRegression, LinearSVC])
def test_a_class_weight_goes_to_the_class_that_it_names(tmp_path, kind, labels):
    frame, rng = features(90, 2)
    frame["y"] = np.where(frame["x0"] + rng.normal(size=90) > 0, *labels)
    model = kind(class_weight={labels[0]: 8, labels[1]: 1})
    made = fitted_as_baseline(tmp_path, frame, model)
    X, y = X_and_y(frame)
    assert made.saved.predict(frame).tolist() == model.fit(X, y).predict(X).tolist()
    order = np.argsort(model.decision_function(X))
    assert (np.diff(made.saved.predict_proba(frame)[order, 1]) >= 0).all()
    assert len(made.saved.predict(frame.head(3).assign(x0=[0, np.nan, 1]))) == 3


def test_xgboost_gets_the_positions_of_labels_that_it_cannot_take(tmp_path):
    frame = orders().drop(columns=["remark", "shop", "size"])
    model = make_pipeline(StandardScaler(), XGBClassifier(n_estimators=5))
    made, (X, y) = fitted_as_baseline(tmp_path, frame, model), X_and_y(frame)
    expected = np.array(["late", "on time"])[model.fit(X, y == "on time").predict(X)]
    assert made.saved.predict(X).tolist() == expected.tolist()


def test_catboost_keeps_its_seed_its_silence_and_its_categories(tmp_path):
    catboost = pytest.importorskip("catboost")
    frame = orders().drop(columns="remark")
    own = {"random_seed": 3, "silent": True, "cat_features": ["size", "shop"], "iterations": 10}
    model = catboost.CatBoostClassifier(**own, allow_writing_files=False)
    made, (X, y) = fitted_as_baseline(tmp_path, frame, model), X_and_y(frame)
    assert made.saved.predict_proba(X) == pytest.approx(model.fit(X, y).predict_proba(X))
    assert not made.fitted.preparation.changes_values
    # From a file, "None" is a missing value, which CatBoost refuses in its `cat_features`.
    mine = {"class": "catboost.CatBoostClassifier", "params": own}
    with pytest.raises(catboost.CatBoostError, match="cat_feature"):
        fitted_as_baseline(tmp_path, frame, mine)
    del own["cat_features"]
    made = fitted_as_baseline(tmp_path, frame, mine)
    assert made.fitted.preparation.categories == "native" and len(made.saved.predict(X)) == len(X)


def test_a_plain_model_gets_one_hot_text_and_imputed_values_and_keeps_its_threshold(tmp_path):
    frame = customers(120)
    mine = FixedThresholdClassifier(
        LogisticRegression(), threshold=0.15, pos_label="left", response_method="predict_proba"
    )
    answer, lines = decide(frame, mine, tmp_path, metric="f1")
    encoder = make_column_transformer(
        (OneHotEncoder(), ["city"]),
        (SimpleImputer(strategy="median", add_indicator=True), ["x0", "x1"]),
    )
    expected = oracle(make_pipeline(encoder, mine), frame, lines)
    assert lines["prediction"].tolist() == expected.tolist()
    assert (lines["prediction"].eq("left") != (lines["p_left"] > 0.5)).any()
    said = "got one-hot categories and imputed missing values. "
    said += "Your model was fitted without “customer_id”"
    assert said in " ".join(answer.text.split())


def test_a_plain_class_on_a_sorted_file_gains_nothing_from_its_row_numbers(tmp_path):
    X, _ = features(200)
    frame = X.assign(row_id=np.arange(200), y=np.repeat(["a", "b"], 100))
    tree, entry = {"class": "sklearn.tree.DecisionTreeClassifier"}, {"time": "none"}
    made = PlannedDecision(
        tmp_path, frame, "classification", ["Linear"], None, entry, trials=1, baseline=tree
    )
    assert made.decision.steps[Step.BASELINE].score.value < 0.65
    assert "Your model was fitted without “row_id”." in made.answer


def test_probabilities_follow_the_models_own_order_of_classes_in_an_ensemble_too():
    catboost = pytest.importorskip("catboost")
    X, y = X_and_y(frame := yes_or_no())
    model = catboost.CatBoostClassifier(
        20, class_weights={"yes": 3, "no": 1}, verbose=False, allow_writing_files=False
    )
    inputs = inputs_of_a_call(frame, model)
    assert model.fit(X, y).classes_.tolist() == ["yes", "no"]
    own, ours = model.predict_proba(X)[:, ::-1], model_with(inputs, {"Linear": 1}).predict_proba(X)
    ensemble = model_with(inputs, {"Baseline": 0.5, "Linear": 0.5})
    assert ensemble.classes_.tolist() == ["no", "yes"]
    assert ensemble.predict_proba(X) == pytest.approx((own + ours) / 2)


def test_catboosts_own_cat_features_survive_missing_numbers():
    catboost = pytest.importorskip("catboost")
    X, rng = features(200, 1)
    X["code"], X["size"] = rng.integers(0, 9, 200), rng.integers(0, 9, 200)
    y = X["x0"] + X["code"] % 2 + X["size"] / 3
    X.loc[::9, "x0"] = np.nan
    model = catboost.CatBoostRegressor(
        20, cat_features=["code"], verbose=False, allow_writing_files=False
    )
    saved = model_with(inputs_of_a_call(X.assign(y=y), model), {"Baseline": 1})
    assert saved.predict(X) == pytest.approx(model.fit(X, y).predict(X))
