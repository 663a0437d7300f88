"""Whether tuning is worth it: the gain's interval against the smallest gain worth having."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.stats import intervals
from tuneworth.stats.estimate import Estimate, is_promising
from tuneworth.stats.gains import NEGLIGIBLE, ROUNDING, Floats, family_means
from tuneworth.stats.intervals import TestedEstimate
from tuneworth.stats.ranks import holm
from tuneworth.store.files import Row
from tuneworth.tuning.analysis.pairs import Splits, arm_scores, has_fixed_splits

TUNE, KEEP, UNDECIDED = "tune", "keep defaults", "undecided"
NO_RESULT = "no result"  # no replicate has a score
KEYS = ["task", "algorithm", "metric"]


def decide(estimate: Estimate, min_gain: float, beats_constant: bool) -> str:
    """Defaults that are no better than a constant are not worth keeping, whatever tuning gains."""
    if math.isnan(estimate.value):
        return NO_RESULT
    low, high = estimate.ends
    if low > min_gain:
        return TUNE
    return KEEP if high < min_gain and beats_constant else UNDECIDED


def is_worth_a_try(verdict: Any, min_gain: float) -> Any:
    """Of an undecided row, or a frame of them: whether its gain is promising.

    Where the default is no better than a constant, there is nothing to lose.
    """
    low = np.where(np.asarray(verdict.beats_constant, dtype=bool), verdict.low, math.inf)
    return is_promising(verdict.gain, low, min_gain)


def advises_tuning(verdict: Any, min_gain: float) -> bool:
    """Of one row. Several splits with the very same gain have no interval, but agree."""
    if math.isnan(verdict.low) and verdict.unit == "replicates" and verdict.n > 1:
        return bool(verdict.gain > min_gain)
    return bool(verdict.verdict == TUNE or is_worth_a_try(verdict, min_gain))


def dataset_verdicts(replicates: pd.DataFrame, min_gain: float, confidence: float) -> pd.DataFrame:
    """A row for each dataset, algorithm and metric, from the replicates of one search."""
    keys = [*KEYS, "dataset"]
    scored = replicates["gain"].notna()
    costs = replicates[["n_test", "n_train", "fits", "tuned_plain_seconds", "over_constant"]].where(
        scored
    )
    means = costs.groupby([replicates[key] for key in keys], sort=False).mean()
    positions = replicates.groupby(keys).indices
    all_gains = replicates["gain"].to_numpy()
    is_fixed, rows = has_fixed_splits(replicates).to_numpy(), []
    for key, n_test, n_train, fits, seconds, over_constant in means.itertuples():
        planned = all_gains[positions[key]]
        gains = planned[~np.isnan(planned)]
        splits = Splits(key[0], n_test, n_train, confidence)
        estimate, is_drawn = splits.drawn(gains), not is_fixed[positions[key]].any()
        if not is_drawn:
            own = replicates.iloc[positions[key]]
            estimate = splits.fixed(key[2], arm_scores(own, "default"), arm_scores(own, "tuned"))
        row = dict(zip(keys, key, strict=True)) | _summary(
            estimate, gains, min_gain, not over_constant < NEGLIGIBLE
        )
        needed = math.nan
        if row["verdict"] == UNDECIDED and is_drawn:
            needed = intervals.replicates_to_settle(estimate, min_gain, splits.ratio, confidence)
        row |= {"unit": "replicates", "harm_rate": _mean(gains < 0), "fits": fits}
        row |= {"seconds": seconds, "missing": len(planned) - len(gains)}
        rows.append(row | {"replicates_to_settle": needed})
    return _with_holm(pd.DataFrame(rows), ["dataset", "metric"])


def overall_verdicts(
    by_dataset: pd.DataFrame, families: Mapping[str, str], min_gain: float, confidence: float
) -> pd.DataFrame:
    """A row for each algorithm and metric. A task with one dataset keeps that dataset's row."""
    rows = []
    for key, group in by_dataset.groupby(KEYS, sort=False):
        if len(group) == 1:
            rows.append(group.iloc[0].to_dict())
            continue
        scored = group[group["n"] > 0].set_index("dataset")
        means = family_means(scored[["gain", "harm_rate"]], families)
        gains = means["gain"].to_numpy()
        row = dict(zip(KEYS, key, strict=True)) | {"dataset": "", "unit": "families"}
        row |= _summary(
            intervals.over_families(gains, confidence),
            gains,
            min_gain,
            scored.empty or scored["beats_constant"].any(),
        )
        row |= scored[["fits", "seconds"]].median().to_dict()
        row |= {"harm_rate": means["harm_rate"].mean(), "missing": group["missing"].sum()}
        rows.append(row)
    return _with_holm(pd.DataFrame(rows, columns=by_dataset.columns), ["task", "metric"])


def _summary(estimate: TestedEstimate, gains: Floats, min_gain: float, beats_constant: bool) -> Row:
    low, high = estimate.ends
    return {
        "gain": estimate.value,
        "low": low,
        "high": high,
        "verdict": decide(estimate, min_gain, beats_constant),
        "beats_constant": bool(beats_constant) if len(gains) else None,
        "median": float(np.median(gains)) if len(gains) else math.nan,
        "n": len(gains),
        "wins": int((gains >= ROUNDING).sum()),
        "ties": int((np.abs(gains) < ROUNDING).sum()),
        "losses": int((gains <= -ROUNDING).sum()),
        "p_value": estimate.p_value,
    }


def _mean(values: Any) -> float:
    return float(values.mean()) if len(values) else math.nan


def _with_holm(verdicts: pd.DataFrame, within: list[str]) -> pd.DataFrame:
    return verdicts.assign(p_holm=verdicts.groupby(within)["p_value"].transform(holm))
