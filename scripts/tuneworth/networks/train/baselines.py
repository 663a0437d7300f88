"""The classic classifiers of Tables IV and V, after resampling the training part alone."""

import time
import warnings
from typing import Any

import numpy as np
from imblearn.over_sampling import RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from sklearn import ensemble, linear_model, naive_bayes, svm, tree
from sklearn.utils import resample

from tuneworth.core.seeds import derive_seed
from tuneworth.core.status import OK, Status
from tuneworth.data.dataset import Array
from tuneworth.networks.records import BaselineRecord
from tuneworth.networks.settings import BaselineSettings
from tuneworth.networks.train.problem import NetworkProblem
from tuneworth.networks.train.scores import score_answers
from tuneworth.store.isolation import is_machine_fault

SAMPLERS = {"undersampling": RandomUnderSampler, "oversampling": RandomOverSampler}


def make_classifier(name: str, seed: int) -> Any:
    return {
        "SVM (linear kernel)": svm.LinearSVC(random_state=seed),
        "SVM (polynomial kernel)": svm.SVC(kernel="poly"),
        "SVM (RBF kernel)": svm.SVC(kernel="rbf"),
        "Naive Bayes": naive_bayes.GaussianNB(),
        "Logistic regression": linear_model.LogisticRegression(max_iter=1000),
        "Decision tree": tree.DecisionTreeClassifier(random_state=seed),
        "Random forest": ensemble.RandomForestClassifier(random_state=seed),
        "Gradient boosting": ensemble.GradientBoostingClassifier(random_state=seed),
        "AdaBoost": ensemble.AdaBoostClassifier(random_state=seed),
    }[name]


def fit_baseline(problem: NetworkProblem, settings: BaselineSettings) -> BaselineRecord:
    seed = derive_seed(settings.seed, "baseline", settings.dataset.name)
    started = time.perf_counter()
    try:
        with warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always")
            record = _fit_and_score(problem, settings, seed)
        record = record.but(warnings=sorted({warning.category.__name__ for warning in raised}))
    except Exception as error:
        if is_machine_fault(error):
            raise
        record = BaselineRecord(status=Status.of_error(error), test=None)
    return record.but(model_seed=seed, seconds=round(time.perf_counter() - started, 5))


def resampled_rows(problem: NetworkProblem, sampling: str, seed: int) -> Array:
    rows = np.arange(problem.n_train)
    sampler = SAMPLERS[sampling](random_state=seed)
    return np.ravel(sampler.fit_resample(rows[:, None], problem.y[rows])[0])


def _fit_and_score(
    problem: NetworkProblem, settings: BaselineSettings, seed: int
) -> BaselineRecord:
    rows = resampled_rows(problem, settings.sampling, seed)
    cap = settings.max_rows
    capped = cap is not None and len(rows) > cap
    if capped:
        strata = problem.y[rows]
        rows = resample(rows, replace=False, n_samples=cap, stratify=strata, random_state=seed)
    model = make_classifier(settings.model, seed).fit(problem.X[rows], problem.y[rows])
    X, y = problem.X[problem.n_train :], problem.y[problem.n_train :]
    has_margin = hasattr(model, "decision_function")
    confidence = model.decision_function(X) if has_margin else model.predict_proba(X)[:, 1]
    test = score_answers(y, model.predict(X), confidence)
    return BaselineRecord(status=OK, rows=len(rows), capped=capped, test=test)
