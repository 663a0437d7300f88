"""Rows go to either side at random, in the classes' shares if the dataset is stratified."""

from sklearn import model_selection

from tuneworth.data.dataset import Array
from tuneworth.data.splits import Split, Splitter


class RandomSplitter(Splitter):
    def holdout(self, test_size: float, seed: int) -> Split:
        strata = self.dataset.y if self.dataset.stratify else None
        train, test = model_selection.train_test_split(
            self.rows, test_size=test_size, random_state=seed, stratify=strata
        )
        return train, test

    def folds(self, rows: Array, count: int, seed: int) -> list[Split]:
        kind = model_selection.StratifiedKFold if self.dataset.stratify else model_selection.KFold
        return list(kind(count, shuffle=True, random_state=seed).split(rows, self.dataset.y[rows]))
