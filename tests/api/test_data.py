"""X and y are taken as scikit-learn takes them."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from decision_runs import (
    X_and_y,
    customers,
    decide_quickly,
    held_out,
    linear,
    scores_of,
    words_of,
    yes_or_no,
)

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "container", [np.asarray, sparse.csr_matrix, lambda X: X.to_numpy().tolist()]
)
def test_an_array_gives_the_same_answer_as_a_frame_and_its_model_takes_arrays(container):
    X, y = X_and_y(frame := yes_or_no())
    expected, answer = decide_quickly(frame), decide_quickly(container(X), y.tolist())
    assert scores_of(answer).tolist() == pytest.approx(scores_of(expected).tolist())
    assert answer.model.predict_proba(container(X)) == pytest.approx(
        expected.model.predict_proba(X)
    )


def test_the_users_model_gets_an_array_if_it_was_given_one():
    X, y = (part.to_numpy() for part in X_and_y(linear()))
    model = make_pipeline(FunctionTransformer(lambda rows: rows[:, :2]), Ridge())
    answer = decide_quickly(X[:200], y[:200], baseline=model, test=(X[200:], y[200:]))
    assert scores_of(answer)["baseline"] == pytest.approx(
        model.fit(X[:200], y[:200]).score(X[200:], y[200:])
    )


def test_a_series_is_matched_by_position_and_named_in_the_answer():
    X, y = X_and_y(linear())
    with pytest.warns(UserWarning, match="matched by position"):
        answer = decide_quickly(X, y.set_axis(y.index[::-1]).rename("price"))
    assert scores_of(answer)["baseline"] > 0.8 and "for “price”" in words_of(answer)


def test_a_scorer_gets_the_features_of_the_rows_that_it_scores():
    def error_where_x2_is_positive(estimator, X, y):
        rows = X[X["x2"] > 0]
        return -mean_absolute_error(y[rows.index], estimator.predict(rows))

    X, y = X_and_y(linear())
    answer = decide_quickly(X, y, baseline=Ridge(), metric=error_where_x2_is_positive, cv=3)
    expected = cross_val_score(Ridge(), X, y, scoring=error_where_x2_is_positive, cv=3).mean()
    assert scores_of(answer)["baseline"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (["y", "x0"], "the target must be one column"),
        (np.zeros((300, 2)), "To predict several columns, run once for each"),
        (np.arange(299), "a value for each of the 300 rows"),
    ],
)
def test_a_target_that_is_not_one_column_is_refused(target, message):
    with pytest.raises(ValueError, match=message):
        decide_quickly(linear(), target)


def test_sparse_columns_attributes_and_huge_integers_are_taken():
    frame = pd.get_dummies(customers().drop(columns="customer_id"), columns=["city"], sparse=True)
    frame["huge"], frame.attrs["read"] = (
        [10**20 * (row % 3) for row in range(300)],
        pd.Timestamp("2024"),
    )
    answer = decide_quickly(frame)
    assert scores_of(answer)["baseline"] > 0.9 and len(answer.model.predict(frame)) == 300


def documents(rows=150):
    rng = np.random.default_rng(0)
    y = rng.choice(["sport", "art"], rows)
    words = [
        [f"w{n}" for n in rng.integers(0, 40, 7)] + [label] * (row % 3)
        for row, label in enumerate(y)
    ]
    return pd.Series(map(" ".join, words), name="text"), y


@pytest.mark.parametrize("container", [pd.Series, list, np.array])
def test_a_text_pipeline_gets_its_documents_as_one_column(container):
    texts, y = documents()
    X, model = container(texts), make_pipeline(TfidfVectorizer(), LogisticRegression())
    answer = decide_quickly(X, y, baseline=model, cv=3, simple=True, min_gain=0.5)
    expected = cross_val_score(model, X, y, cv=3, scoring="roc_auc").mean()
    assert scores_of(answer)["baseline"] == pytest.approx(expected)
    assert answer.model.predict_proba(X) == pytest.approx(model.fit(X, y).predict_proba(X))


def test_the_zeros_of_a_sparse_matrix_are_numbers():
    texts, y = documents()
    X = TfidfVectorizer().fit_transform(texts)
    answer = decide_quickly(X, y, cv=3, duplicates="keep")
    plain = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    expected = cross_val_score(plain, X.toarray(), y, cv=3, scoring="roc_auc").mean()
    assert scores_of(answer)["baseline"] == pytest.approx(expected, abs=1e-3)
    assert "sentinel" not in answer.text


def test_weights_may_be_an_array():
    (X, y), weights = X_and_y(linear()), np.arange(300) % 4 + 1.0
    answer = decide_quickly(X, y, baseline=Ridge(), weight=weights)
    as_column = decide_quickly(X.assign(w=weights), y, baseline=Ridge(), weight="w")
    assert answer.predictions.equals(as_column.predictions) and "weight" in held_out(answer)
