"""The public function `tuneworth.decide`. Every job imports this module, so it imports little."""

import time
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tuneworth.api.answer import Answer


def decide(
    frame: Any,
    target: Any,
    *,
    minutes: float | None = None,
    trials: int | None = None,
    metric: Any = None,
    costs: Mapping[str, float] | None = None,
    baseline: Any = None,
    space: Mapping[str, Any] | None = None,
    simple: bool | None = None,
    algorithms: Sequence[str] | None = None,
    cv: Any = None,
    groups: Any = None,
    test: Any = None,
    seed: int | None = None,
    min_gain: float | None = None,
    cores: int | None = None,
    verbose: bool = True,
    folder: str | PathLike[str] | None = None,
    **options: Any,
) -> "Answer":
    """Find out whether tuning pays on a table, and which model to use.

    Several algorithms are cross-validated with their defaults and tuned, in worker processes. The
    best model is then fitted on all rows. No file is written unless `folder` is given.

    Parameters
    ----------
    frame : DataFrame, array or sparse matrix
        The table, or the features X. A DataFrame may be of pandas, polars or another library that
        narwhals knows, and may hold text, categories, dates and missing values.
    target : column name, Series or array
        The column to predict, or the target y with one value for each row.
    minutes : float, optional
        The wall time until the answer. By default the search ends as soon as more is not worth
        it, and after two minutes at most.
    trials : int, optional
        The number of configurations of each algorithm, in place of `minutes`. The result then
        reproduces exactly.
    metric : str or callable, optional
        The name of a metric or of a scikit-learn scorer, or a ``scorer(estimator, X, y)``. The
        default is ROC AUC for two classes, the Brier skill score for more, and R² for a regression.
    costs : dict, optional
        The costs of a false positive and a false negative, in place of a metric, such as
        ``{"fp": 1, "fn": 10}``.
    baseline : estimator, optional
        Your own model. It is cloned and tuned too, and every gain is then measured against it.
        A search such as ``RandomizedSearchCV`` also gives the space.
    space : dict, optional
        All parameters to tune in `baseline`, by their nested names. Each has a list of choices, or
        an Optuna or SciPy distribution. By default its last step is tuned in ranges of ours.
    simple : bool, default=False
        Whether to recommend the simplest model within `min_gain` of the best, and not the best.
    algorithms : list of str, optional
        The algorithms to try, such as ``["LightGBM", "Linear"]``. By default all are tried.
    cv : int, splitter or iterable of index pairs, optional
        The folds, as in ``cross_val_score``. By default there are five shuffled folds, which follow
        any groups or time order that a random split would leak.
    groups : Series or array, optional
        A group for each row, as in ``cross_val_score``. Without `cv`, the folds keep groups whole.
    test : DataFrame or tuple (X, y), optional
        A fixed test set, which gives the reported scores and selects nothing.
    seed : int, default=0
        The seed of the folds, the searches and our models.
    min_gain : float, default=0.01
        The minimum useful gain: a difference of scores or, for an error, a relative reduction.
    cores : int, optional
        The number of worker processes. By default there is one for each core.
    verbose : bool, default=True
        Whether to show the progress on standard error.
    folder : path, optional
        Where to keep the trials, the model and the report, so that another call builds on them.
    **options
        How to treat the table's columns, such as ``time="date"``, ``group="patient"``,
        ``weight="exposure"``, ``drop=["id"]``, ``positive="yes"`` or ``task="regression"``.

    Returns
    -------
    Answer
        The verdict, the table of scores, the fitted model, and the answer in words and as JSON.

    Raises
    ------
    ValueError
        If the input is at fault, or your model cannot be fitted. The message names the remedy.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> import tuneworth
    >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    >>> forest = RandomForestClassifier(n_estimators=20, random_state=0)
    >>> answer = tuneworth.decide(
    ...     X, y, baseline=forest, cv=3, trials=2, algorithms=["Linear"], verbose=False
    ... )
    >>> answer.baseline_verdict
    'keep defaults'
    >>> answer.model.predict(X.head(2)).tolist()
    [0, 0]
    """
    started = time.time()
    from tuneworth.decisions.warm_up import warm_up_workers

    warm_up_workers(cores, is_timed=trials is None)
    from tuneworth.api.call import answer_call

    settings = {"minutes": minutes, "trials": trials, "metric": metric, "costs": costs}
    settings |= {"space": space, "simple": simple, "algorithms": algorithms}
    data = {"X": frame, "y": target, "groups": groups, "test": test}
    return answer_call(
        data, settings, options, baseline, cv, seed, min_gain, cores, verbose, folder, started
    )
