"""With the data, an audit's gain over the defaults holds on new rows."""

import numpy as np
import pytest
from scipy.stats import loguniform
from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, RandomizedSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeClassifier

import tuneworth
from decision_runs import features
from searches import finished_study, fitted_search, scaled_table


def test_the_gain_of_a_search_that_paid_holds_on_new_rows():
    search, (X, y), new = fitted_search(), scaled_table(), scaled_table(3000, seed=1)
    result = tuneworth.audit(search, X, y)
    true_gain = search.score(*new) - SVR().fit(X, y).score(*new)
    assert result.verdict == "tune" and result.gain.low < true_gain < result.gain.high
    assert result.to_dict()["default_score"] == pytest.approx(
        cross_val_score(SVR(), X, y, cv=4).mean()
    )
    assert result.expected_score.low < search.score(*new) < result.expected_score.high
    assert "Tuning paid" in result.text.splitlines()[1]


def ridge_study(X, y, scoring="neg_mean_absolute_error", **folds):
    model = make_pipeline(StandardScaler(), Ridge())

    def objective(trial):
        tuned = clone(model).set_params(
            ridge__alpha=trial.suggest_float("alpha", 0.01, 100, log=True)
        )
        return -cross_val_score(tuned, X, y, scoring=scoring, **folds).mean()

    return finished_study(objective, 12, direction="minimize"), model


def test_a_minimised_study_whose_default_was_right_did_not_pay():
    (X, y), groups = scaled_table(), np.arange(200) // 4
    study, model = ridge_study(X, y, cv=GroupKFold(), groups=groups)
    result = tuneworth.audit(
        study, X, y, estimator=model, groups=groups, scoring="neg_mean_absolute_error"
    )
    assert result.verdict == "keep defaults" and abs(result.gain.value) < 0.01 * study.best_value
    assert result.to_dict()["default_score"] == pytest.approx(study.best_value, rel=0.01)
    text = " ".join(result.text.split())  # Twelve trials are too few to advise a stop.
    assert "Keep searching" in text and "The defaults will do" not in text


def test_random_labels_get_no_verdict():
    X, rng = features(150)
    space, y = {"max_depth": range(1, 9), "min_samples_leaf": range(1, 30)}, rng.integers(0, 2, 150)
    search = RandomizedSearchCV(
        DecisionTreeClassifier(random_state=0), space, n_iter=25, random_state=0
    )
    result = tuneworth.audit(search.fit(X, y), X, y)
    assert result.verdict == "undecided" and "better than a constant" in " ".join(
        result.text.split()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": None}, "does not hold its estimator"),
        ({"estimator": SVR()}, "'alpha' is not one parameter of `estimator`"),
        ({"scoring": "r2"}, "but the search reports"),
        ({"y": None}, "both X and y"),
        ({"X": None, "y": None}, "need the data"),
    ],
)
def test_data_that_does_not_fit_the_study_is_refused(options, message):
    X, y = scaled_table(60)
    study, model = ridge_study(X, y, cv=2)
    given = {"X": X, "y": y, "estimator": model, "cv": 2, "scoring": "neg_mean_absolute_error"}
    with pytest.raises(ValueError, match=message):
        tuneworth.audit(study, **given | options)


def test_a_subtracted_bias_does_not_prove_a_loss_for_a_model_that_equals_the_default():
    X, y = load_diabetes(return_X_y=True)
    model, space = make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": loguniform(1e-3, 1e3)}
    search = RandomizedSearchCV(model, space, n_iter=30, random_state=0).fit(X, y)
    assert search.best_score_ == pytest.approx(cross_val_score(model, X, y).mean(), abs=0.001)
    gain = tuneworth.audit(search, X, y).gain
    assert gain.low < gain.value < 0 < gain.high
