"""How networks and repeats are ranked. Only validation scores take part."""

import math

from tuneworth.core.records import OK, Record


def rank(trial: Record) -> tuple[float, float, int]:
    """Higher is better: the objective, then a lower Brier score, then the seed (a seeded hash)."""
    if trial["validation"] is None:
        return -math.inf, -math.inf, trial["seed"]
    return trial["validation"], -trial["brier"], trial["seed"]


def median_repeat(searches: list[Record]) -> Record | None:
    """The repeat whose winner ranks in the middle; of two in the middle, the worse."""
    ranked = sorted(
        (search for search in searches if search["status"] == OK),
        key=lambda search: (rank(search["trials"][search["best_trial"]]), search["repeat"]),
    )
    return ranked[(len(ranked) - 1) // 2] if ranked else None
