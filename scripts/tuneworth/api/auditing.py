"""The public function `tuneworth.audit`. Importing it imports no numeric library."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tuneworth.api.audit_result import Audit


def audit(
    search: Any,
    X: Any = None,
    y: Any = None,
    *,
    estimator: Any = None,
    cv: Any = None,
    groups: Any = None,
    scoring: Any = None,
    min_gain: float | None = None,
) -> "Audit":
    """Find out what a finished search was worth, and whether to run more trials.

    The search is only read. Nothing is fitted unless `X` and `y` are given. With those, the best
    parameters and the estimator's own are each cross-validated once, which gives the verdict.

    Parameters
    ----------
    search : optuna.Study, fitted search or dict
        An Optuna study with one objective, a fitted search such as ``RandomizedSearchCV``, or its
        ``cv_results_``.
    X : DataFrame or array, optional
        The features on which the search ran.
    y : Series or array, optional
        The target on which the search ran.
    estimator : estimator, optional
        The model that was tuned, with its default parameters. A fitted search has its own.
    cv : int, splitter or iterable of index pairs, optional
        The folds, as in ``cross_val_score``. By default they are a fitted search's own, or five.
    groups : Series or array, optional
        The group of each row, for a splitter that needs it.
    scoring : str or callable, optional
        The search's metric, as in ``cross_val_score``. If the search had several, this names one.
    min_gain : float, optional
        The minimum useful gain, in the objective's units. By default it is 0.01 for one of
        scikit-learn's scores, such as "roc_auc", and otherwise 1% of the best value.

    Returns
    -------
    Audit
        The score to expect on new rows, the forecast, and the other findings.

    Raises
    ------
    ValueError
        If the search has several objectives or no completed trial, or does not fit the data.

    Examples
    --------
    >>> from scipy.stats import loguniform
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.model_selection import RandomizedSearchCV
    >>> from sklearn.svm import SVC
    >>> import tuneworth
    >>> X, y = load_wine(return_X_y=True)
    >>> space = {"C": loguniform(1, 1e6), "gamma": loguniform(1e-7, 1e-3)}
    >>> search = RandomizedSearchCV(SVC(), space, n_iter=30, random_state=0).fit(X, y)
    >>> result = tuneworth.audit(search, X, y)
    >>> result.verdict
    'tune'
    >>> result.expected_score.value <= result.best_score
    True
    """
    from tuneworth.api.audit_result import audit_search

    return audit_search(search, X, y, estimator, cv, groups, scoring, min_gain)
