"""Whether a random split flatters: a quick model is scored at random, and by a column."""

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

_FEWEST_ROWS = 50
_MOST_ROWS = 2000
_MOST_COLUMNS = 24
_MOST_CLASSES = 10
_STRETCHES = 50
_FOLDS = 3
_WINDOW_STARTS = np.array([3, 4, 5]) / 6  # these fit two thirds of the rows on average, as folds do
_MOST_TRIED_COLUMNS = 14  # at each cut. A share would favour the split that has one more column
_LEAST_Z, _LEAST_Z_TO_CONFIRM = 3, 2
_LEAST_GAP = 0.03  # of the score


def measure_optimism(dataset: Dataset, candidate: SplitCandidate) -> SplitOptimism | None:
    """None unless the random split scores better, by more than noise and by enough to matter."""
    if len(dataset.y) < _FEWEST_ROWS:
        return None
    sample = _sample(dataset, candidate)
    found = _compare_splits(sample, candidate, seed=0, least_z=_LEAST_Z)
    if found and len(sample.y) < _MOST_ROWS:
        # On few rows, one draw of folds and trees can be lucky for all of them at once.
        return _compare_splits(sample, candidate, seed=1, least_z=_LEAST_Z_TO_CONFIRM) and found
    return found


def _compare_splits(
    sample: Dataset, candidate: SplitCandidate, seed: int, least_z: float
) -> SplitOptimism | None:
    keys, targets = np.asarray(sample.split_by), _targets(sample)
    try:
        folds = _cautious_folds(sample, seed)
    except ValueError:  # too few groups or instants
        return None
    tested = np.concatenate([rows for _, rows in folds])
    if not (truth := targets[tested]).var(axis=0).any():
        return None
    others, own = _inputs(sample, targets, candidate)
    random_folds = k_fold_splits(replace(sample, splitter=RANDOM), _FOLDS, seed)
    units = (
        keys if candidate.splitter == GROUP and candidate.meaning != CandidateKind.LEVEL else None
    )
    at_random = _predictions(np.c_[others, own], targets, random_folds, seed, units)[tested]
    random_score, cautious_score = _score(truth, at_random, sample), -np.inf
    # Trees are unsteady beyond the last date, so a date must flatter against both models.
    for inputs in [np.c_[others, own], *[others] * own.shape[1]]:
        cautious = _predictions(inputs, targets, folds, seed)[tested]
        cautious_score = max(cautious_score, _score(truth, cautious, sample))
        errors = [((one - truth) ** 2).sum(axis=1) for one in (at_random, cautious)]
        if candidate.meaning == CandidateKind.LEVEL:  # its rows err together, even if nothing leaks
            errors = _shares_by_group(errors, keys[tested])
        if random_score - cautious_score < _LEAST_GAP or _is_noise(errors[1] - errors[0], least_z):
            return None
    return SplitOptimism(
        splitter=candidate.splitter,
        column=candidate.name,
        metric="AUC" if sample.labels else "R²",
        at_random=round(random_score, 3),
        cautious=round(cautious_score, 3),
    )


def _shares_by_group(errors: list[Array], groups: Array) -> list[Array]:
    """Each split's share of a group's error, so that no outlying group rules the test."""
    sums = [np.bincount(np.unique(groups, return_inverse=True)[1], one) for one in errors]
    return [one / np.maximum(sums[0] + sums[1], 1e-12) for one in sums]


def _is_noise(excess: Array, least_z: float) -> bool:
    return bool(excess.mean() <= least_z * excess.std() / np.sqrt(len(excess)))


def _sample(dataset: Dataset, candidate: SplitCandidate) -> Dataset:
    """Stretches of neighbouring rows, since scattered rows would have lost what ties them."""
    if candidate.splitter == TIME:
        keys = candidate.values
    else:
        keys = encode_groups(pd.Series(candidate.values), warnings=[])
    rows = np.argsort(keys, kind="stable")[: np.count_nonzero(~np.isnan(keys))]
    if len(rows) > _MOST_ROWS:
        length = _MOST_ROWS // _STRETCHES
        starts = np.linspace(0, len(rows) - length, _STRETCHES).astype(int)
        rows = rows[(starts[:, None] + np.arange(length)).ravel()]
    return replace(
        dataset, splitter=candidate.splitter, split_by=keys, groups=None, stratify=False, gap=0
    ).take(rows)


def _cautious_folds(sample: Dataset, seed: int) -> list[Split]:
    if sample.splitter == TIME:
        return split_rows(TimeWindowSplit(_WINDOW_STARTS), sample)
    return k_fold_splits(sample, _FOLDS, seed)


def _targets(sample: Dataset) -> Array:
    """A column for each common class, or the quantity with its wildest values clipped."""
    if sample.labels:
        common = np.argsort(-np.bincount(sample.y), kind="stable")[:_MOST_CLASSES]
        return np.asarray(sample.y[:, None] == common, float)
    clipped = np.clip(sample.y, *np.quantile(sample.y, [0.01, 0.99]))
    return np.asarray((clipped - clipped.mean()) / (clipped.std() or 1))[:, None]


def _inputs(sample: Dataset, targets: Array, candidate: SplitCandidate) -> tuple[Array, Array]:
    """The other columns, and the candidate's own if it is a time.

    Of a wide table, only the columns that go most with the target are taken.
    """
    is_own = np.array([column.source == candidate.name for column in sample.columns])
    others = sample.X[:, ~is_own]
    if others.shape[1] > _MOST_COLUMNS:
        centred = np.nan_to_num(others - np.nan_to_num(pd.DataFrame(others).mean()))
        strength = np.abs(centred.T @ targets).max(axis=1) / (centred.std(axis=0) + 1e-300)
        others = others[:, np.argsort(-strength, kind="stable")[:_MOST_COLUMNS]]
    own = sample.X[:, is_own & (candidate.meaning == CandidateKind.INSTANT)]
    return _ranks(others if others.size else np.zeros((len(others), 1))), _ranks(own)


def _ranks(columns: Array) -> Array:
    """With gaps first. Trees that cut at random would spend most cuts on outliers."""
    return np.asarray(pd.DataFrame(columns).rank(na_option="top"), np.float32)


def _predictions(
    inputs: Array, targets: Array, folds: list[Split], seed: int, units: Array | None = None
) -> Array:
    """For held-out rows. With `units`, the model also learns what each unit adds to its rows."""
    from sklearn.ensemble import ExtraTreesRegressor  # slow to import, and most tables need none

    predictions = np.zeros_like(targets)
    for fitted, scored in folds:
        X = inputs if units is None else np.c_[inputs, _unit_means(units, targets, fitted)]
        tried = min(X.shape[1], _MOST_TRIED_COLUMNS)
        model = ExtraTreesRegressor(20, min_samples_leaf=3, max_features=tried, random_state=seed)
        model.fit(X[fitted], targets[fitted].squeeze())
        predictions[scored] = model.predict(X[scored]).reshape(len(scored), -1)
    return predictions


def _unit_means(units: Array, targets: Array, fitted: Array) -> Array:
    """Of the first target's column, over fitted rows other than the row itself."""
    from sklearn.model_selection import KFold
    from sklearn.preprocessing import TargetEncoder

    encoder = TargetEncoder(
        target_type="continuous", smooth=1.0, cv=KFold(shuffle=True, random_state=0)
    )
    crossed = encoder.fit_transform(units[fitted, None], targets[fitted, 0])
    means = np.asarray(encoder.transform(units[:, None]))
    means[fitted] = crossed
    return means


def _score(truth: Array, predictions: Array, dataset: Dataset) -> float:
    """R², or the mean AUC of each class against the rest."""
    from sklearn.metrics import r2_score, roc_auc_score

    if not dataset.labels:
        return float(r2_score(truth, predictions))
    varies = truth.var(axis=0) > 0
    return float(roc_auc_score(truth[:, varies], predictions[:, varies], average="weighted"))
