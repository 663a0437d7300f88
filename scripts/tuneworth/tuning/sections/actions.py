"""What to do about a verdict: an action, a bound and a cost."""

import math
from typing import Any

import pandas as pd

from tuneworth.core.wording import counted, duration, interval, listed, number, signed
from tuneworth.stats.intervals import MIN_EQUAL_SPLITS, MIN_FAMILIES, MOST_REPLICATES
from tuneworth.tuning.analysis.verdicts import KEEP, NO_RESULT, TUNE, UNDECIDED, is_worth_a_try

FEW_REPLICATES = 5  # below this, the spread is too rough to say what more would do


def action(row: Any, min_gain: float, by_dataset: pd.DataFrame) -> str:
    if row.n == 0:
        return "No replicate has a score: see the failures."
    cost = f"{counted(row.fits, 'fit')} and {duration(row.seconds)}"
    if not row.beats_constant and row.verdict != TUNE and row.gain <= min_gain:
        return (
            "Do not use it as it is: the default model is no better than a constant, and tuning "
            "did not change that. Check the target's scale and the features, or take another "
            "algorithm."
        )
    if math.isnan(row.low):
        return _without_interval(row, min_gain, cost, by_dataset)
    return _from_interval(row, min_gain, cost)


def _without_interval(row: Any, min_gain: float, cost: str, by_dataset: pd.DataFrame) -> str:
    if row.unit == "replicates" and row.n > 1:
        step = f"Tune if you can spare {cost}" if row.gain > min_gain else "Use the defaults"
        return (
            f"{step}: all {row.n} splits gave the same gain, {signed(row.gain)}. "
            f"An interval for that needs {MIN_EQUAL_SPLITS} replicates."
        )
    if row.unit == "replicates":
        return f"One replicate gives no verdict: raise tuning.replicates. A search takes {cost}."
    own = (by_dataset["algorithm"] == row.algorithm) & (by_dataset["metric"] == row.metric)
    return (
        f"Go by each dataset's verdict ({tally(by_dataset[own])}): a general one needs "
        f"{MIN_FAMILIES} families. A search takes {cost}."
    )


def _from_interval(row: Any, min_gain: float, cost: str) -> str:
    average = " on average" if row.unit == "families" else ""
    if row.verdict == TUNE:
        return f"Tune: it probably gains at least {number(row.low)}{average}, for {cost}."
    bound = f"tuning probably gains at most {number(max(row.high, 0.001))}{average}"
    if row.high <= -0.001:
        bound = f"tuning probably loses at least {number(-row.high)}{average}"
    elif row.high >= 1:
        bound = "the sample puts no useful bound on the gain"
    if row.verdict == KEEP:
        return f"Keep the defaults: {bound}, for {cost}."
    if is_worth_a_try(row, min_gain):
        doubt = f"as low as {signed(row.low)}{average}"
        advice = f"Tune if you can spare {cost}: the gain looks worth having, but could be {doubt}."
    elif row.gain > min_gain:
        advice = (
            f"Use the defaults for now: the sample is too small to tell a gain from a loss "
            f"({interval(row.low, row.high)}{average}). A search takes {cost}."
        )
    else:
        advice = f"Use the defaults: {bound}, for {cost}."
    return f"{advice} {_remedy(row)}"


def tally(verdicts: pd.DataFrame) -> str:
    counts = verdicts["verdict"].value_counts()
    return listed(
        f"{counts[kind]} “{kind}”" for kind in (TUNE, KEEP, UNDECIDED, NO_RESULT) if kind in counts
    )


def _remedy(row: Any) -> str:
    if row.unit == "families":
        return "More unrelated datasets could settle it."
    if row.n < FEW_REPLICATES:
        return "Run more replicates to narrow this."
    if math.isnan(row.replicates_to_settle):
        return f"Even {MOST_REPLICATES} replicates are unlikely to settle it: that takes more rows."
    return f"About {counted(row.replicates_to_settle, 'replicate')} could settle it."
