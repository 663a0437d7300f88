"""What the user should know of a table, where no default can do better. It changes no array."""

import numpy as np

from tuneworth.data.dataset import Array, Dataset

_SMALLEST_SPREAD = 0.01
_RARE_CLASS_ROWS = 5


def target_warnings(dataset: Dataset) -> list[str]:
    return _rare_classes(dataset) if dataset.labels else _tiny_scale(dataset.y)


def _tiny_scale(y: Array) -> list[str]:
    if y.std() >= _SMALLEST_SPREAD:
        return []
    return [
        f"the target's scale is tiny: its standard deviation is {y.std():.1g}. `decide` "
        "standardises it. The tuning study fits algorithms as they come, and XGBoost and others "
        f"then learn nothing. For that study, multiply it by 1e{-np.floor(np.log10(y.std())):.0f}."
    ]


def _rare_classes(dataset: Dataset) -> list[str]:
    counts = np.bincount(dataset.y).tolist() if dataset.labels else []
    rare = [
        f"{label!r} ({count})"
        for label, count in zip(dataset.labels, counts, strict=True)
        if count < _RARE_CLASS_ROWS
    ]
    if not rare:
        return []
    return [f"some classes have too few rows to be in every split: {', '.join(rare[:5])}."]
