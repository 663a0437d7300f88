"""A scikit-learn scorer gives on stored predictions what it gives on a model."""

from itertools import permutations

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, Ridge

from decision_runs import features
from tuneworth.data.dataset import Dataset
from tuneworth.decisions.objective import names_for
from tuneworth.decisions.scoring import Scoring


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_scorer_gives_on_stored_outputs_what_it_gives_on_the_model(task):
    """The positive class is the first here, and the second for scikit-learn."""
    X, rng = features(300, 2)
    rows, is_classes = np.arange(300), task == "classification"
    y = (X["x0"] + rng.normal(size=300)).to_numpy()
    y = (y > 0.5).astype(int) if is_classes else y + 9
    model = (LogisticRegression() if is_classes else Ridge()).fit(X, y)
    output = model.predict_proba(X)[:, ::-1] if is_classes else model.predict(X)[:, None]
    labels, positive = (["bad", "good"], 0) if is_classes else ([], None)
    dataset = Dataset(X.to_numpy(), 1 - y if is_classes else y, task, [], labels, positive)
    for name in set(names_for(task)) & set(metrics.get_scorer_names()):
        scoring = Scoring.by_name(name, dataset)
        found = scoring.score(rows, output, scoring.predictions(output))
        assert found == pytest.approx(metrics.get_scorer(name)(model, X, y)), name


def by_hand(name, truth, chances):
    """From the definitions. An AUC is a mean over the classes that are present, or their pairs."""
    present, is_true = np.unique(truth), np.eye(chances.shape[1])[truth]
    errors = [
        (-np.log(guess[is_true == 1]).mean(), ((guess - is_true) ** 2).sum(axis=1).mean())
        for guess in (chances, np.tile(is_true.mean(axis=0), (len(truth), 1)))
    ]
    (log_loss, brier), (least_log_loss, least_brier) = errors

    def auc(own, rivals):
        return (chances[truth == own, own][:, None] > chances[np.isin(truth, rivals), own]).mean()

    if name.startswith(("roc", "d2")) and len(present) < 2:
        return np.nan
    return {
        "neg_log_loss": lambda: -log_loss,
        "neg_brier_score": lambda: -brier / (2 if chances.shape[1] == 2 else 1),
        "d2_log_loss_score": lambda: 1 - log_loss / least_log_loss,
        "d2_brier_score": lambda: 1 - brier / least_brier,
        "top_k_accuracy": lambda: ((chances > chances[is_true == 1][:, None]).sum(1) < 2).mean(),
        "roc_auc_ovr": lambda: np.mean([auc(c, present[present != c]) for c in present]),
        "roc_auc_ovr_weighted": lambda: np.mean([auc(c, present[present != c]) for c in truth]),
        "roc_auc_ovo": lambda: np.mean([auc(a, [b]) for a, b in permutations(present, 2)]),
    }[name]()


@pytest.mark.parametrize(
    ("classes", "present"), [(4, [0, 2, 3]), (3, [1, 2]), (3, [1]), (2, [0]), (2, [1])]
)
def test_a_scorer_gives_the_right_score_on_rows_that_lack_a_class(classes, present):
    rng = np.random.default_rng(0)
    truth, chances = rng.integers(0, classes, 60), rng.dirichlet(np.ones(classes), 60)
    labels, positive = list("abcd"[:classes]), 0 if classes == 2 else None
    dataset = Dataset(chances, truth, "classification", [], labels, positive)
    rows = np.flatnonzero(np.isin(truth, present))
    own = metrics.make_scorer(
        metrics.log_loss, greater_is_better=False, response_method="predict_proba"
    )
    names = ["neg_log_loss", "neg_brier_score", "d2_log_loss_score", "d2_brier_score"]
    names += ["top_k_accuracy", "roc_auc_ovr", "roc_auc_ovr_weighted", "roc_auc_ovo"]
    for name, scorer in [*dict.fromkeys(names).items(), ("neg_log_loss", own)]:
        scoring = Scoring.by_name(name, dataset, scorer)
        found = scoring.score(rows, chances[rows], scoring.predictions(chances[rows]))
        expected = by_hand(name, truth[rows], chances[rows])
        assert found == pytest.approx(expected, nan_ok=True), name


def test_a_scorer_object_sees_the_users_labels_whatever_it_is_called():
    truth, predictions = np.array([0, 0, 0, 1, 1]), np.array([0, 1, 1, 1, 1])
    dataset = Dataset(np.zeros((5, 1)), truth, "classification", [], ["bad", "good"], 1)
    scorer = metrics.make_scorer(metrics.recall_score, pos_label="bad")
    scoring = Scoring.by_name("accuracy", dataset, scorer)
    assert scoring.score(np.arange(5), np.eye(2)[predictions], predictions) == pytest.approx(1 / 3)
