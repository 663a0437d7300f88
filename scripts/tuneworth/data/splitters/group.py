"""Rows that share this column's value stay together in splits. Repeat it for more, or give none."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array
from sklearn.model_selection import GroupKFold, GroupShuffleSplit, StratifiedGroupKFold

from tuneworth.data.dataset import Array
from tuneworth.data.splits import Split, Splitter, linked_rows


class GroupSplitter(Splitter):
    """With several kinds of group, a test row shares no group of any kind with a training row.

    A row that has one group on each side is then neither trained on nor tested in that split.
    """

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
            train, test = self._stratified_holdout(test_size, seed)
        else:
            splitter = GroupShuffleSplit(1, test_size=test_size, random_state=seed)
            train, test = next(splitter.split(self.rows, groups=self.groups))
        if self.dataset.groups is None:
            return train, test
        return self._hold_out_further_groups(self.rows, [test, train], seed)[0]

    def folds(self, rows: Array, count: int, seed: int) -> list[Split]:
        folds = self._folds_by_leading_groups(rows, count, seed)
        if self.dataset.groups is None:
            return folds
        return self._hold_out_further_groups(rows, [test for _, test in folds], seed)

    def _folds_by_leading_groups(self, rows: Array, count: int, seed: int) -> list[Split]:
        kind = StratifiedGroupKFold if self.dataset.stratify else GroupKFold
        splitter = kind(count, shuffle=True, random_state=seed)
        return list(splitter.split(rows, self.dataset.y[rows], self.groups[rows]))

    def for_validation(self, rows: Array, seed: int) -> tuple[Array, Array | None]:
        names, members = np.unique(self.groups[rows], return_inverse=True)
        places = np.random.default_rng(seed).permutation(len(names))[members]
        order = np.argsort(places, kind="stable")
        return rows[order], np.flatnonzero(np.diff(places[order])) + 1

    def blocks(self, rows: Array, count: int, seed: int) -> Array:
        """Rows that a group of any kind links share a block, unless that links most of them."""
        if self.dataset.groups is None:
            return super().blocks(rows, count, seed)
        linked = linked_rows([one[rows] for one in (self.groups, *self.dataset.further_groups)])
        if np.bincount(linked).max() > len(rows) / 2:
            return super().blocks(rows, count, seed)
        return np.asarray(np.random.default_rng(seed).permutation(linked.max() + 1)[linked] % count)

    def _hold_out_further_groups(self, rows: Array, parts: list[Array], seed: int) -> list[Split]:
        """Return a split for each of `parts`, which partition `rows` by the leading groups."""
        leading = np.empty(len(rows), int)
        for number, positions in enumerate(parts):
            leading[positions] = number
        others = [_assign_groups(one[rows], leading, seed) for one in self.dataset.further_groups]
        assigned = np.array([leading, *others])
        splits = [
            (np.flatnonzero((assigned != part).all(0)), np.flatnonzero((assigned == part).all(0)))
            for part in range(len(parts))
        ]
        if not all(len(side) for split in splits for side in split):
            raise ValueError("holding out every `group` column at once leaves a part with no rows")
        return splits

    def size(self) -> str:
        return f"{super().size()} in {len(np.unique(self.groups))} groups"

    def _stratified_holdout(self, test_size: float, seed: int) -> Split:
        """scikit-learn stratifies groups only into equal folds, so the test part is some of ten."""
        count = min(10, len(np.unique(self.groups)), np.bincount(self.dataset.y).max())
        folds = [scored for _, scored in self._folds_by_leading_groups(self.rows, count, seed)]
        # The first folds get the largest groups, so the choice among them is drawn too.
        taken = np.clip(round(test_size * count), 1, count - 1)
        chosen = np.random.default_rng(seed).permutation(count)[:taken]
        test = np.sort(np.concatenate([folds[index] for index in chosen]))
        return np.setdiff1d(self.rows, test), test


def _assign_groups(groups: Array, leading: Array, seed: int) -> Array:
    """Return a part for each row, the same within a group, that often equals its `leading` part.

    Only rows whose parts are equal can be tested. So each group joins the part that has the largest
    share of its rows, among the parts that are not yet as large as the leading ones.
    """
    members, sizes = np.unique(groups, return_inverse=True)[1], np.bincount(leading)
    overlap = coo_array((np.ones(len(members)), (members, leading))).toarray()
    affinity = overlap / np.maximum(sizes, 1)
    waiting = np.random.default_rng(seed).permutation(len(overlap)).tolist()
    part_of, room = np.empty(len(overlap), int), sizes.astype(float)
    for part in range(min(len(sizes), len(waiting))):  # so that no part stays empty
        group = waiting.pop(affinity[waiting, part].argmax())
        part_of[group] = part
        room[part] -= overlap[group].sum()
    for group in waiting:
        part_of[group] = part = int(np.where(room > 0, affinity[group], -1).argmax())
        room[part] -= overlap[group].sum()
    return np.asarray(part_of[members])
