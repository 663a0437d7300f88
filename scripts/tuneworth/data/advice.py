"""These warnings are about targets that are hard to learn. They change no data."""

import numpy as np

from tuneworth.data.dataset import Array, Dataset

_MIN_TARGET_STD = 0.01
_RARE_CLASS_ROWS = 5


def target_warnings(dataset: Dataset) -> list[str]:
    """Return warnings about very rare classes, or about a regression target's tiny scale."""
    return _rare_class_warnings(dataset) if dataset.labels else _tiny_scale_warnings(dataset.y)


def _tiny_scale_warnings(y: Array) -> list[str]:
    if y.std() >= _MIN_TARGET_STD:
        return []
    return [
        f"the target's scale is tiny: its standard deviation is {y.std():.1g}. `decide` "
        "standardises it. The tuning study does not, so XGBoost and other algorithms "
        f"learn nothing. For that study, multiply it by 1e{-np.floor(np.log10(y.std())):.0f}."
    ]


def _rare_class_warnings(dataset: Dataset) -> list[str]:
    counts = np.bincount(dataset.y).tolist()
    rare = [
        f"{label!r} ({count})"
        for label, count in zip(dataset.labels, counts, strict=True)
        if count < _RARE_CLASS_ROWS
    ]
    if not rare:
        return []
    return [f"some classes have too few rows to be in every split: {', '.join(rare[:5])}."]
