"""This module fits the baseline classifiers of the paper's Tables IV and V.

The classes are balanced by resampling the training rows. The test rows are never resampled.
"""

import time
import warnings
from typing import Any

import numpy as np
from imblearn.over_sampling import RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from sklearn import ensemble, linear_model, naive_bayes, svm, tree
from sklearn.utils import resample

from tuneworth.core.isolation import is_machine_fault
from tuneworth.core.seeds import derive_seed
from tuneworth.core.status import OK, Status
from tuneworth.data.dataset import Array
from tuneworth.networks.records import BaselineRecord
from tuneworth.networks.scores import score_classes
from tuneworth.networks.settings import BaselineSettings
from tuneworth.networks.train.split_data import SplitData

SAMPLERS = {"undersampling": RandomUnderSampler, "oversampling": RandomOverSampler}


def make_classifier(name: str, seed: int) -> Any:
    """Return the unfitted scikit-learn classifier with this name."""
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


def fit_baseline(data: SplitData, settings: BaselineSettings) -> BaselineRecord:
    """Fit and test one baseline classifier, and record the warnings that it raises.

    An error of the classifier is recorded as the status. A fault of the machine is raised.
    """
    seed = derive_seed(settings.seed, "baseline", settings.dataset.name)
    started = time.perf_counter()
    try:
        with warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always")
            record = _fit_and_score(data, settings, seed)
        record = record.but(warnings=sorted({warning.category.__name__ for warning in raised}))
    except Exception as error:
        if is_machine_fault(error):
            raise
        record = BaselineRecord(status=Status.of_error(error), test=None)
    return record.but(model_seed=seed, seconds=round(time.perf_counter() - started, 5))


def resampled_rows(data: SplitData, sampling: str, seed: int) -> Array:
    """Return the indices of the training rows after random under- or oversampling."""
    rows = np.arange(data.n_train)
    sampler = SAMPLERS[sampling](random_state=seed)
    resampled, _ = sampler.fit_resample(rows[:, None], data.y[rows])
    return np.ravel(resampled)


def _fit_and_score(data: SplitData, settings: BaselineSettings, seed: int) -> BaselineRecord:
    rows = resampled_rows(data, settings.sampling, seed)
    max_rows = settings.max_rows
    capped = max_rows is not None and len(rows) > max_rows
    if capped:
        strata = data.y[rows]
        rows = resample(rows, replace=False, n_samples=max_rows, stratify=strata, random_state=seed)
    weights = None if data.sample_weight is None else data.sample_weight[rows]
    model = make_classifier(settings.model, seed)
    model.fit(data.X[rows], data.y[rows], sample_weight=weights)
    test = slice(data.n_train, None)
    y_score = _class_scores(model, data.X[test], data.n_outputs)
    scores = score_classes(
        data.y[test], model.predict(data.X[test]), y_score, data.weights_of(test)
    )
    return BaselineRecord(status=OK, rows=len(rows), capped=capped, test=scores)


def _class_scores(model: Any, X: Array, n_outputs: int) -> Array:
    """Return the scores for the ROC AUC: of the positive class, or of each of more than two."""
    if n_outputs == 1 and hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(X))
    if n_outputs == 1:
        return np.asarray(model.predict_proba(X)[:, 1])
    scores = getattr(model, "predict_proba", None) or model.decision_function
    known = scores(X)
    # A class that the training rows lack gets the same score in every row.
    by_class = np.zeros((len(X), n_outputs))
    by_class[:, model.classes_] = known if known.ndim > 1 else np.column_stack([-known, known])
    return by_class
