"""Rows that share this column's value stay together in splits. Or none, to choose no column."""

from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, GroupShuffleSplit, StratifiedGroupKFold

from tuneworth.data.dataset import Array
from tuneworth.data.splits import Split, Splitter


class GroupSplitter(Splitter):
    @staticmethod
    def read_column(cells: Any, warnings: list[str]) -> Array:
        """Numbered by first appearance, so that a file's format cannot change a split."""
        codes, _ = cells.factorize()
        if (lone := codes < 0).any():
            warnings.append(
                f"{lone.sum()} row(s) have no {cells.name!r}, first row {cells.index[lone][0]}. "
                "Each counts as a group of its own."
            )
            codes[lone] = codes.max() + 1 + np.arange(lone.sum())
        return np.asarray(codes, dtype=np.int64)

    @property
    def groups(self) -> Array:
        return np.asarray(self.dataset.split_by)

    def holdout(self, test_size: float, seed: int) -> Split:
        if self.dataset.stratify:
            return self._stratified_holdout(test_size, seed)
        splitter = GroupShuffleSplit(1, test_size=test_size, random_state=seed)
        train, test = next(splitter.split(self.rows, groups=self.groups))
        return train, test

    def folds(self, rows: Array, count: int, seed: int) -> list[Split]:
        kind = StratifiedGroupKFold if self.dataset.stratify else GroupKFold
        splitter = kind(count, shuffle=True, random_state=seed)
        return list(splitter.split(rows, self.dataset.y[rows], self.groups[rows]))

    def for_validation(self, rows: Array, seed: int) -> tuple[Array, Array | None]:
        names, members = np.unique(self.groups[rows], return_inverse=True)
        places = np.random.default_rng(seed).permutation(len(names))[members]
        order = np.argsort(places, kind="stable")
        return rows[order], np.flatnonzero(np.diff(places[order])) + 1

    def size(self) -> str:
        return f"{super().size()} in {len(np.unique(self.groups))} groups"

    def _stratified_holdout(self, test_size: float, seed: int) -> Split:
        """scikit-learn stratifies groups only into equal folds, so the test part is some of ten."""
        count = min(10, len(np.unique(self.groups)), np.bincount(self.dataset.y).max())
        folds = [scored for _, scored in self.folds(self.rows, count, seed)]
        # The first folds get the largest groups, so the choice among them is drawn too.
        taken = np.clip(round(test_size * count), 1, count - 1)
        chosen = np.random.default_rng(seed).permutation(count)[:taken]
        test = np.sort(np.concatenate([folds[index] for index in chosen]))
        return np.setdiff1d(self.rows, test), test
