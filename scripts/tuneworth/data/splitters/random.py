"""These functions choose scikit-learn's cross-validators for rows that are independent."""

from sklearn.model_selection import KFold, ShuffleSplit, StratifiedKFold, StratifiedShuffleSplit


def random_k_fold(n_splits: int, stratify: bool, seed: int) -> KFold | StratifiedKFold:
    """Return a shuffled k-fold cross-validator."""
    return (StratifiedKFold if stratify else KFold)(n_splits, shuffle=True, random_state=seed)


def random_holdout(
    test_size: float, stratify: bool, seed: int
) -> ShuffleSplit | StratifiedShuffleSplit:
    """Return a cross-validator whose single split is that of `train_test_split`."""
    splitter_class = StratifiedShuffleSplit if stratify else ShuffleSplit
    return splitter_class(1, test_size=test_size, random_state=seed)
