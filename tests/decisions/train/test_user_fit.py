"""A property test: for any ordinary composition of estimators, our predictions are scikit-learn's.

Each seed draws a table, a model, weights, groups and a type of label. The oracle is
`cross_val_predict` on the folds that we used. Set TUNEWORTH_PROPERTY_MODELS to try more seeds.
"""

import os
import random

import numpy as np
import pandas as pd
import pytest
import sklearn
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, linear_model, model_selection, preprocessing, svm, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import (
    TransformedTargetRegressor,
    make_column_selector,
    make_column_transformer,
)
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.metrics import log_loss, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import has_fit_parameter
from xgboost import XGBClassifier, XGBRegressor

from decision_runs import decide_quickly, held_out, scores_of

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]

SEEDS = range(int(os.environ.get("TUNEWORTH_PROPERTY_MODELS", "40")))
ROWS = 120
LABELS = [
    (0, 1),
    (0, 1, 2),
    (7, 3),
    (-1, 1),
    (True, False),
    (2.0, 1.0),
    ("yes", "no"),
    ("c", "a", "b"),
]
QUIET = {"verbose": False, "allow_writing_files": False, "thread_count": 1}


def draw_table(rng, labels):
    """Return features with a category and missing values, and a target with these labels."""
    X = pd.DataFrame(rng.normal(size=(ROWS, 3)).round(3), columns=["b", "a", "with gaps"])
    X.insert(1, "city", rng.choice(["Oslo", "Bern", "Lima"], ROWS))
    signal = X["a"] + X["b"] / 2 + (X["city"] == "Oslo") + rng.normal(size=ROWS)
    X.loc[::7, "with gaps"] = np.nan
    if not labels:
        return X, np.exp(signal / 3)
    return X, pd.Series(np.array(labels)[pd.qcut(signal, len(labels), labels=False)])


def draw_estimator(draw, labels):
    lightgbm = {"n_estimators": 8, "min_child_samples": 5, "verbose": -1, "n_jobs": 1}
    if not labels:
        return draw.choice(
            [
                linear_model.Ridge(),
                linear_model.PoissonRegressor(alpha=0.1),
                svm.SVR(),
                ensemble.RandomForestRegressor(4, random_state=1),
                ensemble.HistGradientBoostingRegressor(max_iter=5),
                LGBMRegressor(**lightgbm),
                XGBRegressor(n_estimators=5, n_jobs=1),
                CatBoostRegressor(5, depth=3, **QUIET),
            ]
        )
    choices = [
        linear_model.LogisticRegression(),
        linear_model.LogisticRegression(class_weight="balanced"),
        tree.DecisionTreeClassifier(max_depth=3, random_state=1),
        ensemble.ExtraTreesClassifier(4, min_samples_leaf=3, random_state=1),
        LGBMClassifier(**lightgbm),
        CatBoostClassifier(5, depth=3, **QUIET),
    ]
    if labels in [(0, 1), (0, 1, 2)]:  # XGBoost takes no other labels.
        choices += [XGBClassifier(n_estimators=5, n_jobs=1)] * 3
    return draw.choice(choices)


def draw_wrapped(draw, labels, depth):
    """Return an estimator within up to `depth` pipelines, ensembles, wrappers and searches."""
    if not depth:
        return draw_estimator(draw, labels)

    def inner():
        return draw_wrapped(draw, labels, draw.randrange(depth))

    def members():
        return [("first", inner()), ("second", inner())]

    def searched():
        grid = {"pca__n_components": [2, 4]}
        return model_selection.GridSearchCV(make_pipeline(PCA(), inner()), grid, cv=2)

    wrappers = [lambda: make_pipeline(preprocessing.MinMaxScaler(), inner()), searched]
    if labels:
        wrappers += [
            lambda: ensemble.VotingClassifier(members(), voting="soft"),
            lambda: ensemble.StackingClassifier(members(), linear_model.LogisticRegression(), cv=2),
            lambda: CalibratedClassifierCV(inner(), cv=2),
        ]
    else:
        wrappers += [
            lambda: ensemble.VotingRegressor(members()),
            lambda: ensemble.StackingRegressor(members(), linear_model.Ridge(), cv=2),
            lambda: TransformedTargetRegressor(inner(), func=np.sqrt, inverse_func=np.square),
        ]
    return draw.choice(wrappers)()


def draw_model(draw, labels):
    text, numbers = draw.choice(
        [
            (["city"], ["a", "b", "with gaps"]),
            ([1], [0, 2, 3]),
            (
                make_column_selector(dtype_exclude="number"),
                make_column_selector(dtype_include="number"),
            ),
        ]
    )
    encoder = make_column_transformer(
        (preprocessing.OneHotEncoder(sparse_output=False), text), (SimpleImputer(), numbers)
    )
    return make_pipeline(encoder, draw_wrapped(draw, labels, draw.randrange(3)))


def with_weights_requested(model):
    """Return a clone whose predictors and scores ask for the weights, as a careful user's would."""
    model = sklearn.clone(model)
    values = model.get_params().values()
    for part in (value for value in values if hasattr(value, "fit")):
        is_predictor = hasattr(type(part), "predict")
        if hasattr(part, "set_fit_request") and has_fit_parameter(part, "sample_weight"):
            part.set_fit_request(sample_weight=is_predictor)
        if hasattr(part, "set_score_request") and is_predictor and not hasattr(part, "steps"):
            part.set_score_request(sample_weight=True)
    return model


def oracle(model, X, y, folds, weights, method):
    if weights is None:
        return model_selection.cross_val_predict(model, X, y, cv=folds, method=method)
    with sklearn.config_context(enable_metadata_routing=True):
        return model_selection.cross_val_predict(
            with_weights_requested(model),
            X,
            y,
            cv=folds,
            method=method,
            params={"sample_weight": weights},
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_our_held_out_predictions_are_those_of_cross_val_predict(seed):
    draw, rng = random.Random(seed), np.random.default_rng(seed)
    labels = draw.choice(LABELS) if draw.random() < 0.6 else ()
    (X, y), model = draw_table(rng, labels), draw_model(draw, labels)
    # CatBoost takes no part in scikit-learn's metadata routing, on which the oracle relies.
    has_weights = draw.random() < 0.5 and "CatBoost" not in str(model.get_params())
    weights = rng.choice([0.5, 1.0, 6.0], ROWS) if has_weights else None
    groups = rng.integers(0, 30, ROWS) if draw.random() < 0.4 else None
    metric = "neg_log_loss" if labels else "r2"
    table, options = (X.assign(w=weights), {"weight": "w"}) if has_weights else (X, {})
    answer = decide_quickly(table, y, baseline=model, groups=groups, metric=metric, **options)

    lines = held_out(answer)
    folds = model_selection.PredefinedSplit(lines["fold"])
    expected = oracle(model, X, y, folds, weights, "predict_proba" if labels else "predict")
    ours = lines[[f"p_{label}" for label in sorted(labels)] if labels else "prediction"]
    assert ours.to_numpy(float) == pytest.approx(expected, abs=1e-6)
    score = (log_loss if labels else r2_score)(y, expected, sample_weight=weights)
    assert scores_of(answer)["baseline"] == pytest.approx(-score if labels else score, abs=1e-5)
    if groups is not None:
        assert (lines["fold"].groupby(groups).nunique() == 1).all()
