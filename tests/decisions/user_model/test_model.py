"""The user's model gets the columns and the scikit-learn settings that it expects."""

import joblib
import pandas as pd
import pytest
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from decision_runs import X_and_y, decide_quickly, features, linear, scores_of, words_of, yes_or_no
from tuneworth.cli import main

pytestmark = pytest.mark.slow


def product_of_two_columns():
    X, rng = features(300, 2)
    y = X["x0"] * X["x1"] + rng.normal(size=300) / 3
    return X.assign(income=rng.normal(5e4, 1e4, 300).round(), y=y)


def test_a_fitted_model_gets_its_own_columns_in_its_own_order():
    X, y = X_and_y(frame := product_of_two_columns())
    model = KNeighborsRegressor().fit(X[["x1", "x0"]], y)
    answer = decide_quickly(frame, baseline=model, cv=3)
    expected = cross_val_score(model, X[["x1", "x0"]], y, cv=3).mean()
    assert scores_of(answer)["baseline"] == pytest.approx(expected)
    assert "Keep your " in answer.text and "fitted on before: “x1” and “x0”" in words_of(answer)
    assert answer.model.predict(X) == pytest.approx(model.predict(X[["x1", "x0"]]))


def test_a_saved_model_that_picks_by_position_gets_the_identifier_too(empty_folder, capsys):
    X, y = X_and_y(linear())
    X.insert(0, "id", range(len(X)))
    by_position = make_column_transformer((StandardScaler(), [1, 2]))
    joblib.dump(make_pipeline(by_position, Ridge()).fit(X, y), "mine.joblib")
    X.assign(y=y).to_csv("t.csv", index=False)
    command = "decide t.csv --target y --baseline mine.joblib --trials 1 --algorithms Linear"
    with pytest.raises(SystemExit, match=r"fitted on 'id', which it cannot get here"):
        main([*command.split(), "--drop", "id"])
    main(command.split())
    assert "Keep your " in capsys.readouterr().out
    assert pd.read_csv("results/tables/decision.csv").set_index("step")["score"]["baseline"] > 0.85


def test_a_model_that_was_fitted_on_an_array_of_another_width_is_refused():
    X, y = X_and_y(frame := product_of_two_columns())
    model = KNeighborsRegressor().fit(X[["x0", "x1"]].to_numpy(), y)
    with pytest.raises(ValueError, match="fitted on 2 columns that cannot be matched by name"):
        decide_quickly(frame, baseline=model)


def test_the_callers_scikit_learn_settings_reach_the_workers_and_the_saved_model():
    X, y = X_and_y(frame := yes_or_no())
    by_name = make_column_transformer((StandardScaler(), ["x0", "x1"]))
    model = make_pipeline(SimpleImputer(), by_name, LogisticRegression())
    with sklearn.config_context(transform_output="pandas"):
        answer = decide_quickly(frame, baseline=model, cv=3)
        expected = cross_val_score(model, X, y, cv=3, scoring="roc_auc").mean()
        probabilities = model.fit(X, y).predict_proba(X)
    assert scores_of(answer)["baseline"] == pytest.approx(expected)
    assert answer.model.predict_proba(X) == pytest.approx(probabilities)


def test_a_classifier_for_a_regression_is_refused():
    with pytest.raises(ValueError, match="your model is for classification"):
        decide_quickly(linear(), baseline=LogisticRegression(), task="regression")
