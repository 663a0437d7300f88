"""This module measures the optimistic bias of a random split.

It scores a small tree ensemble twice: under a random split, and under a split by a candidate group
or time column.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from tuneworth.data.column_types.roles import encode_groups
from tuneworth.data.dataset import Array, Dataset, Split
from tuneworth.data.leakage.candidates import CandidateKind, SplitCandidate
from tuneworth.data.settings import GROUP, RANDOM, TIME
from tuneworth.data.splits import k_fold_splits, split_rows
from tuneworth.data.splitters.time import TimeWindowSplit
from tuneworth.data.summary import SplitOptimism

_MIN_ROWS = 50
_MAX_ROWS = 2000
_MAX_COLUMNS = 24
_MAX_CLASSES = 10
_N_SAMPLED_RUNS = 50
_N_FOLDS = 3
# These windows train on two thirds of the rows on average, as three folds do.
_WINDOW_STARTS = np.array([3, 4, 5]) / 6
# `max_features` is a count, since a fraction would favour the model that has one more column.
_MAX_FEATURES = 14
_MIN_Z, _MIN_Z_TO_CONFIRM = 3, 2
_MIN_SCORE_DIFFERENCE = 0.03


def measure_optimism(dataset: Dataset, candidate: SplitCandidate) -> SplitOptimism | None:
    """Return both scores if the random split's is clearly and materially higher, or else None."""
    if len(dataset.y) < _MIN_ROWS:
        return None
    sample = _sample_rows(dataset, candidate)
    optimism = _compare_splits(sample, candidate, seed=0, min_z=_MIN_Z)
    if optimism and len(sample.y) < _MAX_ROWS:
        # On few rows, one seed can be lucky, so a second seed must confirm the result.
        return _compare_splits(sample, candidate, seed=1, min_z=_MIN_Z_TO_CONFIRM) and optimism
    return optimism


def _compare_splits(
    sample: Dataset, candidate: SplitCandidate, seed: int, min_z: float
) -> SplitOptimism | None:
    """Return both scores if they differ materially, and by `min_z` standard errors."""
    keys, targets = np.asarray(sample.split_by), _target_matrix(sample)
    try:
        folds = _column_folds(sample, seed)
    except ValueError:  # There are too few groups or distinct times.
        return None
    test_rows = np.concatenate([rows for _, rows in folds])
    if not (y_true := targets[test_rows]).var(axis=0).any():
        return None
    others, own = _feature_matrices(sample, targets, candidate)
    random_folds = k_fold_splits(replace(sample, splitter=RANDOM), _N_FOLDS, seed)
    groups = (
        keys if candidate.splitter == GROUP and candidate.kind != CandidateKind.CATEGORY else None
    )
    at_random = _out_of_fold_predictions(np.c_[others, own], targets, random_folds, seed, groups)[
        test_rows
    ]
    random_score, column_score = _score(y_true, at_random, sample), -np.inf
    # Trees extrapolate badly beyond the last date. So the random split must beat both the model
    # with the date and the model without it.
    for inputs in [np.c_[others, own], *[others] * own.shape[1]]:
        by_column = _out_of_fold_predictions(inputs, targets, folds, seed)[test_rows]
        column_score = max(column_score, _score(y_true, by_column, sample))
        errors = [((predicted - y_true) ** 2).sum(axis=1) for predicted in (at_random, by_column)]
        # The errors within a category are correlated even without leakage, so groups are compared.
        if candidate.kind == CandidateKind.CATEGORY:
            errors = _shares_by_group(errors, keys[test_rows])
        if random_score - column_score < _MIN_SCORE_DIFFERENCE or _is_noise(
            errors[1] - errors[0], min_z
        ):
            return None
    return SplitOptimism(
        splitter=candidate.splitter,
        column=candidate.name,
        metric="AUC" if sample.labels else "R²",
        at_random=round(random_score, 3),
        cautious=round(column_score, 3),
    )


def _shares_by_group(errors: list[Array], groups: Array) -> list[Array]:
    """Return each split's share of each group's error, so that no outlying group dominates."""
    sums = [
        np.bincount(np.unique(groups, return_inverse=True)[1], row_errors) for row_errors in errors
    ]
    return [group_errors / np.maximum(sums[0] + sums[1], 1e-12) for group_errors in sums]


def _is_noise(excess: Array, min_z: float) -> bool:
    """Return whether the mean excess error is at most `min_z` standard errors above 0."""
    return bool(excess.mean() <= min_z * excess.std() / np.sqrt(len(excess)))


def _sample_rows(dataset: Dataset, candidate: SplitCandidate) -> Dataset:
    """Return a sample of the dataset that is split by the candidate.

    It consists of runs of rows that are adjacent in the candidate's order. Scattered rows would no
    longer share groups or be close in time.
    """
    if candidate.splitter == TIME:
        keys = candidate.values
    else:
        keys = encode_groups(pd.Series(candidate.values), warnings=[])
    rows = np.argsort(keys, kind="stable")[: np.count_nonzero(~np.isnan(keys))]
    if len(rows) > _MAX_ROWS:
        length = _MAX_ROWS // _N_SAMPLED_RUNS
        starts = np.linspace(0, len(rows) - length, _N_SAMPLED_RUNS).astype(int)
        rows = rows[(starts[:, None] + np.arange(length)).ravel()]
    return replace(
        dataset, splitter=candidate.splitter, split_by=keys, groups=None, stratify=False, gap=0
    ).take(rows)


def _column_folds(sample: Dataset, seed: int) -> list[Split]:
    """Return the folds that hold out the candidate's groups, or its later times."""
    if sample.splitter == TIME:
        return split_rows(TimeWindowSplit(_WINDOW_STARTS), sample)
    return k_fold_splits(sample, _N_FOLDS, seed)


def _target_matrix(sample: Dataset) -> Array:
    """Return an indicator for each common class, or the clipped and standardised target."""
    if sample.labels:
        common = np.argsort(-np.bincount(sample.y), kind="stable")[:_MAX_CLASSES]
        return np.asarray(sample.y[:, None] == common, float)
    clipped = np.clip(sample.y, *np.quantile(sample.y, [0.01, 0.99]))
    return np.asarray((clipped - clipped.mean()) / (clipped.std() or 1))[:, None]


def _feature_matrices(
    sample: Dataset, targets: Array, candidate: SplitCandidate
) -> tuple[Array, Array]:
    """Return the ranks of the other features, and those of the candidate if it is a time.

    Of a wide table, only the features that correlate most with the target are used.
    """
    is_own = np.array([column.source == candidate.name for column in sample.columns])
    others = sample.X[:, ~is_own]
    if others.shape[1] > _MAX_COLUMNS:
        centred = np.nan_to_num(others - np.nan_to_num(pd.DataFrame(others).mean()))
        strength = np.abs(centred.T @ targets).max(axis=1) / (centred.std(axis=0) + 1e-300)
        others = others[:, np.argsort(-strength, kind="stable")[:_MAX_COLUMNS]]
    own = sample.X[:, is_own & (candidate.kind == CandidateKind.TIMESTAMP)]
    return _ranks(others if others.size else np.zeros((len(others), 1))), _ranks(own)


def _ranks(columns: Array) -> Array:
    """Return ranks, with missing values first, since extra trees waste their splits on outliers."""
    return np.asarray(pd.DataFrame(columns).rank(na_option="top"), np.float32)


def _out_of_fold_predictions(
    inputs: Array, targets: Array, folds: list[Split], seed: int, groups: Array | None = None
) -> Array:
    """Return out-of-fold predictions. With `groups`, their target encoding is a feature too."""
    # This import is slow, and most tables have no candidate.
    from sklearn.ensemble import ExtraTreesRegressor

    predictions = np.zeros_like(targets)
    for train, test in folds:
        X = inputs if groups is None else np.c_[inputs, _target_encoding(groups, targets, train)]
        max_features = min(X.shape[1], _MAX_FEATURES)
        model = ExtraTreesRegressor(
            20, min_samples_leaf=3, max_features=max_features, random_state=seed
        )
        model.fit(X[train], targets[train].squeeze())
        predictions[test] = model.predict(X[test]).reshape(len(test), -1)
    return predictions


def _target_encoding(groups: Array, targets: Array, train: Array) -> Array:
    """Return the groups' encoding by the first target column, cross-fitted on the training rows."""
    from sklearn.model_selection import KFold
    from sklearn.preprocessing import TargetEncoder

    def encode(fitted_on: Array, new_groups: Array) -> Array:
        encoder = TargetEncoder(target_type="continuous", smooth=1.0)
        encoder.fit(groups[fitted_on, None], targets[fitted_on, 0])
        return np.asarray(encoder.transform(new_groups[:, None]))

    encoded = encode(train, groups)
    # `fit_transform` cross-fits too, but scikit-learn 1.8 and 1.9 seed it by different parameters.
    for inner, held_out in KFold(shuffle=True, random_state=0).split(train):
        encoded[train[held_out]] = encode(train[inner], groups[train[held_out]])
    return encoded


def _score(y_true: Array, predictions: Array, dataset: Dataset) -> float:
    """Return R², or for classification the weighted mean of the one-vs-rest ROC AUCs."""
    from sklearn.metrics import r2_score, roc_auc_score

    if not dataset.labels:
        return float(r2_score(y_true, predictions))
    varies = y_true.var(axis=0) > 0
    return float(roc_auc_score(y_true[:, varies], predictions[:, varies], average="weighted"))
