"""A model is never scored on rows that it has been trained on."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier, StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from decision_runs import X_and_y, decide_quickly, features, scores_of, words_of, yes_or_no

pytestmark = pytest.mark.slow


def memorised():
    """Return a table of random labels, and a forest that has memorised them."""
    X, rng = features(200)
    y = rng.choice(["yes", "no"], 200)
    return X.assign(y=y), RandomForestClassifier(10, random_state=0).fit(X, y)


class Holder(ClassifierMixin, BaseEstimator):
    """A wrapper of the user's, which keeps a fitted model where `get_params` cannot see it."""

    def __init__(self, predictor=None):
        self.predictor = predictor

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        return self.predictor(X)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


@pytest.mark.parametrize(
    "wrap",
    [
        FrozenEstimator,
        lambda forest: CalibratedClassifierCV(FrozenEstimator(forest)),
        lambda forest: make_pipeline(
            FunctionTransformer(),
            VotingClassifier([("a", FrozenEstimator(forest)), ("b", LogisticRegression())]),
        ),
        lambda forest: StackingClassifier([("a", forest)], cv="prefit"),
        lambda forest: make_pipeline(
            FunctionTransformer(forest.predict_proba), LogisticRegression()
        ),
        lambda forest: Holder(lambda X: forest.predict_proba(X)),
    ],
)
def test_a_predictor_that_is_not_refitted_is_refused_with_the_remedy(wrap):
    frame, forest = memorised()
    with pytest.raises(ValueError, match=r"Give an unfitted estimator in its place, or wrap it"):
        decide_quickly(frame, baseline=wrap(forest))


def test_a_frozen_scaler_knows_no_target_and_is_accepted():
    X, y = X_and_y(frame := yes_or_no())
    model = make_pipeline(FrozenEstimator(StandardScaler().fit(X)), LogisticRegression())
    expected = cross_val_score(model, X, y, cv=3, scoring="roc_auc").mean()
    assert scores_of(decide_quickly(frame, baseline=model, cv=3))["baseline"] == pytest.approx(
        expected
    )


def test_a_test_set_scores_a_frozen_model_and_its_memory_earns_it_nothing():
    frame, test = yes_or_no(200), yes_or_no(400, seed=1)
    forest = RandomForestClassifier(3, random_state=0).fit(*X_and_y(frame))
    answer = decide_quickly(frame, baseline=FrozenEstimator(forest), test=test, trials=2)
    expected = roc_auc_score(test["y"], forest.predict_proba(test.drop(columns="y"))[:, 1])
    assert scores_of(answer)["baseline"] == pytest.approx(expected)
    assert "it is frozen" in words_of(answer) and "Replace your " in words_of(answer)
    assert "your model" not in answer.table.set_index("step")["model"]["blend"]
