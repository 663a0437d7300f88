"""This module writes the advice that goes with a verdict: what to do, why, and at what cost.

A `row` is one row of a verdict table. Its `unit` is `replicates` for a verdict on one dataset, and
`families` for a verdict over several.
"""

import math
from typing import Any

import pandas as pd

from tuneworth.core.wording import counted, duration, listed, signed
from tuneworth.report.terms import chance_of_useful_gain
from tuneworth.stats.intervals import MIN_EQUAL_SPLITS, MIN_FAMILIES
from tuneworth.stats.verdict import Verdict
from tuneworth.stats.verdict_wording import verdict_advice, verdict_clause, why_undecided
from tuneworth.tuning.analysis.verdicts import NO_RESULT

FEW_REPLICATES = 5  # With fewer replicates than this, adding some narrows an interval considerably.


def recommended_action(row: Any, min_gain: float, by_dataset: pd.DataFrame) -> str:
    """Return the text of the column “What to do” for one verdict."""
    if row.n == 0:
        return "No replicate has a score: see the failures."
    if not row.beats_constant:
        remedy = "Check the target's scale and the features, or use another algorithm."
        if row.unit == "replicates" and row.n < FEW_REPLICATES:
            remedy = "Run more replicates to find out."
        return (
            "Do not rely on it: tuned or not, it is not shown to beat a constant prediction. "
            f"{remedy}"
        )
    cost = f"A search takes {counted(row.fits, 'fit')} and {duration(row.seconds)}."
    if math.isnan(row.low):
        return f"{_advice_without_interval(row, min_gain, by_dataset)} {cost}"
    advice = verdict_advice(row.verdict, row.gain, min_gain)
    clause = verdict_clause(row.verdict, row.chance)
    chance = chance_of_useful_gain(row.chance, row.metric, min_gain, row.unit == "families")
    if row.verdict == Verdict.UNDECIDED:
        reason = why_undecided(row.rests_on_one_family)
        return f"{advice}: {reason}. {chance} {cost} {_how_to_narrow_interval(row)}"
    return f"{advice}: {clause}. {chance} {cost}"


def _advice_without_interval(row: Any, min_gain: float, by_dataset: pd.DataFrame) -> str:
    """Return the advice for a gain that has no interval, saying what an interval would need."""
    if row.unit == "replicates" and row.n > 1:
        advice = verdict_advice(Verdict.UNDECIDED, row.gain, min_gain)
        return (
            f"{advice}: all {row.n} splits gave the same gain, "
            f"{signed(row.gain)}. An interval for that needs {MIN_EQUAL_SPLITS} replicates."
        )
    if row.unit == "replicates":
        return "One replicate gives no verdict: raise tuning.replicates."
    is_same_algorithm = by_dataset["algorithm"] == row.algorithm
    is_same_metric = by_dataset["metric"] == row.metric
    counts = count_verdicts(by_dataset[is_same_algorithm & is_same_metric])
    return (
        f"Follow each dataset's verdict ({counts}): a general verdict needs {MIN_FAMILIES} "
        "unrelated datasets."
    )


def count_verdicts(verdicts: pd.DataFrame) -> str:
    """Return a phrase that counts each kind of verdict, such as 2 “tune” and 1 “undecided”."""
    counts = verdicts["verdict"].value_counts()
    return listed(f"{counts[kind]} “{kind}”" for kind in (*Verdict, NO_RESULT) if kind in counts)


def _how_to_narrow_interval(row: Any) -> str:
    if row.unit == "families":
        return "More unrelated datasets would narrow the interval."
    if not math.isnan(row.replicates_to_settle):
        return f"About {counted(row.replicates_to_settle, 'replicate')} would probably settle it."
    if row.n < FEW_REPLICATES:
        return "Run more replicates to narrow the interval."
    return "More rows would narrow the interval. More replicates would help only a little."
