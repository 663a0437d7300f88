"""What to do about a verdict: an action, its chance and its cost."""

import math
from typing import Any

import pandas as pd

from tuneworth.core.wording import counted, duration, listed, signed
from tuneworth.stats.intervals import MIN_EQUAL_SPLITS, MIN_FAMILIES
from tuneworth.stats.verdict import Verdict, as_percent, is_worth_having, whether_it_pays
from tuneworth.tuning.analysis.verdicts import NO_RESULT

FEW_REPLICATES = 5  # below this, more of them narrow an interval much


def recommended_action(row: Any, min_gain: float, by_dataset: pd.DataFrame) -> str:
    if row.n == 0:
        return "No replicate has a score: see the failures."
    if not row.beats_constant:
        remedy = "Check the target's scale and the features, or take another algorithm."
        if row.unit == "replicates" and row.n < FEW_REPLICATES:
            remedy = "Run more replicates to find out."
        return f"Do not rely on it: tuned or not, it is not shown to beat a constant. {remedy}"
    cost = f"A search takes {counted(row.fits, 'fit')} and {duration(row.seconds)}."
    if math.isnan(row.low):
        return f"{_without_interval(row, min_gain, by_dataset)} {cost}"
    average = " on average" if row.unit == "families" else ""
    chance = f"The chance of gaining {min_gain:g} or more{average} is {as_percent(row.chance)}."
    if row.verdict == Verdict.UNDECIDED:
        doubt = "the sample is too small for a verdict"
        return f"{_bet(row, min_gain)}: {doubt}. {chance} {cost} {_remedy(row)}"
    if row.verdict == Verdict.TUNE:
        return f"Tune: {whether_it_pays('it', row.chance)}. {chance} {cost}"
    return f"Keep the defaults: {whether_it_pays('tuning', row.chance)}. {chance} {cost}"


def _bet(row: Any, min_gain: float) -> str:
    return "For now, tune" if is_worth_having(row.gain, min_gain) else "For now, use the defaults"


def _without_interval(row: Any, min_gain: float, by_dataset: pd.DataFrame) -> str:
    if row.unit == "replicates" and row.n > 1:
        return (
            f"{_bet(row, min_gain)}: all {row.n} splits gave the same gain, {signed(row.gain)}. "
            f"An interval for that needs {MIN_EQUAL_SPLITS} replicates."
        )
    if row.unit == "replicates":
        return "One replicate gives no verdict: raise tuning.replicates."
    own = (by_dataset["algorithm"] == row.algorithm) & (by_dataset["metric"] == row.metric)
    return (
        f"Go by each dataset's verdict ({count_verdicts(by_dataset[own])}): a general one needs "
        f"{MIN_FAMILIES} families."
    )


def count_verdicts(verdicts: pd.DataFrame) -> str:
    counts = verdicts["verdict"].value_counts()
    return listed(f"{counts[kind]} “{kind}”" for kind in (*Verdict, NO_RESULT) if kind in counts)


def _remedy(row: Any) -> str:
    if row.unit == "families":
        return "More unrelated datasets would narrow this."
    if not math.isnan(row.replicates_to_settle):
        return f"About {counted(row.replicates_to_settle, 'replicate')} would probably settle it."
    if row.n < FEW_REPLICATES:
        return "Run more replicates to narrow this."
    return "More rows would narrow this, and more replicates only a little."
