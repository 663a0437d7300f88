"""Whether tuning is worth it: the rule of `stats.verdict`, on each dataset and over them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.stats import intervals
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.gains import NEGLIGIBLE, OVER_CONSTANT, ROUNDING, Floats, family_means
from tuneworth.stats.intervals import TestedEstimate
from tuneworth.stats.ranks import holm
from tuneworth.stats.verdict import Verdict, judge
from tuneworth.store.files import Row
from tuneworth.tuning.analysis.pairs import (
    PairedGainEstimator,
    has_fixed_splits,
    scores_by_replicate,
)

NO_RESULT = "no result"  # no replicate has a score
KEYS = ["task", "algorithm", "metric"]
MOST_REPLICATES = 200
_LEADS = list(OVER_CONSTANT.values())


def dataset_verdicts(replicates: pd.DataFrame, min_gain: float, confidence: float) -> pd.DataFrame:
    """A row for each dataset, algorithm and metric, from the replicates of one search."""
    keys = [*KEYS, "dataset"]
    scored = replicates["gain"].notna()
    costs = replicates[["n_test", "n_train", "fits", "tuned_plain_seconds"]].where(scored)
    means = costs.groupby([replicates[key] for key in keys], sort=False).mean()
    positions = replicates.groupby(keys).indices
    all_gains = replicates[["gain", *_LEADS]].to_numpy()
    is_fixed, rows = has_fixed_splits(replicates).to_numpy(), []
    for key, n_test, n_train, fits, seconds in means.itertuples():
        planned = all_gains[positions[key]]
        gains, *over_constant = planned[~np.isnan(planned[:, 0])].T
        splits = PairedGainEstimator(key[0], n_test, n_train, confidence)
        leads: list[Estimate]
        if is_drawn := not is_fixed[positions[key]].any():
            estimate, leads = splits.drawn(gains), list(map(splits.drawn, over_constant))
        else:
            own = replicates.iloc[positions[key]]
            estimate = splits.fixed(
                key[2], scores_by_replicate(own, "default"), scores_by_replicate(own, "tuned")
            )
            leads = [splits.fixed_over_constant(key[2], own, arm) for arm in OVER_CONSTANT]
        row = dict(zip(keys, key, strict=True))
        row |= _summary(estimate, gains, min_gain, confidence, _beats_constant(leads))
        row |= {column: lead.value for column, lead in zip(_LEADS, leads, strict=True)}
        needed = math.nan
        if row["verdict"] == Verdict.UNDECIDED and row["beats_constant"] and is_drawn:
            needed = _replicates_to_settle(estimate, len(gains), splits, min_gain)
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
        means = family_means(scored[["gain", "harm_rate", *_LEADS]], families)
        gains = means["gain"].to_numpy()
        leads = (intervals.interval_over_families(means[lead], confidence) for lead in _LEADS)
        # Leads of very different sizes leave their mean in doubt, though each one is clear.
        is_clear = scored["beats_constant"].astype(bool) & scored["low"].notna()
        beats_constant = _beats_constant(leads) or is_clear.mean() >= 0.5
        estimate = intervals.over_families(gains, confidence)
        row = dict(zip(KEYS, key, strict=True)) | {"dataset": "", "unit": "families"}
        row |= _summary(estimate, gains, min_gain, confidence, beats_constant)
        row |= scored[["fits", "seconds"]].median().to_dict()
        row |= {"harm_rate": means["harm_rate"].mean(), "missing": group["missing"].sum()}
        rows.append(row)
    return _with_holm(pd.DataFrame(rows, columns=by_dataset.columns), ["task", "metric"])


def _beats_constant(leads: Iterable[Estimate]) -> bool:
    """From each arm's gain over a constant. Its mean counts only where it has no interval.

    On labels that are pure noise, a mean alone is above 0 every other time.
    """
    return any(one.value >= NEGLIGIBLE and (one.low is None or one.low > 0) for one in leads)


def _replicates_to_settle(
    estimate: TestedEstimate, count: int, splits: PairedGainEstimator, min_gain: float
) -> float:
    """The fewest splits that would probably give a verdict. NaN if no number of them would."""

    def settles(more: int) -> bool:
        gain = intervals.with_more_splits(estimate, count, more, splits.ratio, splits.confidence)
        return judge(gain, min_gain, splits.confidence, True).verdict != Verdict.UNDECIDED

    if estimate.low is None or not settles(MOST_REPLICATES):
        return math.nan
    return next(filter(settles, range(count + 1, MOST_REPLICATES + 1)), math.nan)


def _summary(
    estimate: TestedEstimate,
    gains: Floats,
    min_gain: float,
    confidence: float,
    beats_constant: bool,
) -> Row:
    low, high = estimate.ends
    verdict, chance = judge(estimate, min_gain, confidence, beats_constant)
    return {
        "gain": estimate.value,
        "low": low,
        "high": high,
        "verdict": verdict.value if len(gains) else NO_RESULT,
        "chance": math.nan if chance is None else chance,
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
