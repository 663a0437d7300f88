"""Turn the argument `cv` into folds, exactly as scikit-learn's `cross_val_score` does."""

from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
from sklearn import model_selection

from tuneworth.core.errors import UserError, describe
from tuneworth.data.dataset import Array, Dataset, Split

MOST_FOLDS = 100
# These splitters assign each row by itself, so they hide no groups.
_ROW_WISE = (
    model_selection.KFold,
    model_selection.StratifiedKFold,
    model_selection.RepeatedKFold,
    model_selection.RepeatedStratifiedKFold,
    model_selection.ShuffleSplit,
    model_selection.StratifiedShuffleSplit,
)


@dataclass(frozen=True, eq=False)
class GivenFolds:
    splits: list[Split]  # These hold positions in the caller's table.
    # This is false for index pairs, or a splitter of the user's, which may keep groups together
    # that we have not been told of.
    are_rows_independent: bool

    def in_dataset(self, training: Dataset) -> list[Split]:
        """Return the splits as positions in the dataset, which may lack some rows."""
        assert training.row_numbers is not None
        kept = training.row_numbers - 1

        def positions(rows: Array) -> Array:
            return np.asarray(np.searchsorted(kept, rows[np.isin(rows, kept)]))

        splits = [(positions(train), positions(test)) for train, test in self.splits]
        for number, (train, test) in enumerate(splits):
            if not (len(train) and len(test)):
                raise UserError(f"fold {number} of `cv` has no training rows or no test rows.")
        return splits


def given_folds(cv: Any, X: Any, y: Any, groups: Any, is_classification: bool) -> GivenFolds:
    if isinstance(cv, Integral) and groups is not None:
        raise UserError(
            f"cv={cv} would ignore the groups, as it does in scikit-learn. To keep each group "
            f"whole, give cv=GroupKFold({cv}), or no `cv` at all."
        )
    try:
        splitter = model_selection.check_cv(cv, y, classifier=is_classification)
        pairs = islice(splitter.split(X, y, groups), MOST_FOLDS + 1)
        positions = np.arange(len(y))  # Indexing these accepts masks too, and checks the bounds.
        splits = [
            (positions[np.asarray(train)], positions[np.asarray(test)]) for train, test in pairs
        ]
    except (ValueError, TypeError, IndexError) as error:
        raise UserError(f"`cv` cannot split this table ({describe(error)}).") from error
    if not 0 < len(splits) <= MOST_FOLDS:
        raise UserError(f"`cv` must give between 1 and {MOST_FOLDS} folds.")
    for number, (train, test) in enumerate(splits):
        if len(shared := np.intersect1d(train, test)):
            raise UserError(
                f"fold {number} of `cv` tests {len(shared):,} of its own training rows, first row "
                f"{shared[0]}. A model that memorises rows would score well."
            )
    return GivenFolds(splits, are_rows_independent=type(splitter) in _ROW_WISE)
