"""What a shorter search would have gained: the test score of whatever led on validation."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from tuneworth.stats.estimate import Estimate
from tuneworth.stats.gains import ROUNDING, Floats, family_means, gain
from tuneworth.stats.intervals import interval_over_families
from tuneworth.tuning.analysis.pairs import PairedGainEstimator, has_fixed_splits

SPLIT_KEYS = ["dataset", "replicate"]
KEYS = ["task", "algorithm", "metric"]
CURVE = [*KEYS, "trial", "test_gain", "validation_gain", "seconds", "low", "high"]
SUMMARY = [
    *(*KEYS, "trials", "test_gain", "validation_gain", "not_carried_over"),
    *("break_even_trials", "break_even_seconds", "trials_to_90", "seconds_to_90", "seconds"),
]


def budget_curves(
    replicates: pd.DataFrame, leaders: pd.DataFrame, families: Mapping[str, str], confidence: float
) -> pd.DataFrame:
    """Mean gains and typical seconds after each trial, from the rows of one search."""
    led = leaders.groupby(["algorithm", "metric"]).indices
    curves = []
    for key, runs in replicates_with_incumbents(replicates, leaders).groupby(KEYS, sort=False):
        curve = _curve(runs, leaders.iloc[led[key[1:]]], key[2], families, confidence)
        curves.append(curve.assign(**dict(zip(KEYS, key, strict=True))))
    return pd.concat(curves, ignore_index=True)[CURVE] if curves else pd.DataFrame(columns=CURVE)


def replicates_with_incumbents(replicates: pd.DataFrame, leaders: pd.DataFrame) -> pd.DataFrame:
    """Those with a score, less any shipped ones whose trials were not kept."""
    return replicates.dropna(subset="gain").merge(
        leaders[[*SPLIT_KEYS, "algorithm", "metric"]].drop_duplicates()
    )


def _curve(
    runs: pd.DataFrame,
    leaders: pd.DataFrame,
    metric: str,
    families: Mapping[str, str],
    confidence: float,
) -> pd.DataFrame:
    numbered = runs[SPLIT_KEYS].assign(run=np.arange(len(runs)))
    leaders = leaders.merge(numbered, on=SPLIT_KEYS).sort_values(
        ["run", "trial"], ignore_index=True
    )
    length = int(runs["trials"].max())
    # The row of `leaders` that holds the lead after each trial; -1 picks the NaN appended below.
    leading = np.full((len(runs), length), -1)
    leading[leaders["run"], leaders["trial"].astype(int) - 1] = leaders.index
    leading = np.maximum.accumulate(leading, axis=1)

    def by_dataset(values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values).groupby(runs["dataset"].to_numpy()).mean()

    def gains(before: str, after: str) -> Floats:
        return gain(metric, runs[[before]], np.append(leaders[after], np.nan)[leading])

    tested = gains("default", "test")
    by_family = family_means(by_dataset(tested), families)
    validated = family_means(by_dataset(gains("default_validation", "validation")), families)
    if runs["dataset"].nunique() > 1:
        estimates = [
            interval_over_families(by_family[trial].dropna(), confidence) for trial in by_family
        ]
    else:
        estimates = _on_one_dataset(runs, tested, confidence)
    low, high = np.transpose([estimate.ends for estimate in estimates])
    return pd.DataFrame(
        {
            "trial": np.arange(1, length + 1),
            "test_gain": by_family.mean(),
            "validation_gain": validated.mean(),
            "seconds": by_dataset(_seconds(runs, leaders, length)).median(),
            "low": low,
            "high": high,
        }
    )


def _on_one_dataset(runs: pd.DataFrame, gains: Floats, confidence: float) -> list[Estimate]:
    """As the verdict's. A test file's jackknife is stored for the last leader alone."""
    splits = PairedGainEstimator(
        runs["task"].iloc[0], runs["n_test"].mean(), runs["n_train"].mean(), confidence
    )
    by_split = pd.DataFrame(gains)
    if has_fixed_splits(runs).any():
        by_split = by_split.groupby(runs["window"].to_numpy()).mean()
    return [splits.drawn(by_split[trial].dropna().to_numpy()) for trial in by_split]


def _seconds(runs: pd.DataFrame, leaders: pd.DataFrame, length: int) -> Floats:
    """Time is known at each change of lead and at the end, and is interpolated between."""
    trials, spent = leaders["trial"].to_numpy(), leaders["plain_seconds"].to_numpy()
    starts = np.searchsorted(leaders["run"], np.arange(len(runs) + 1))
    seconds = np.empty((len(runs), length))
    for run, (last, total) in enumerate(runs[["trials", "tuned_plain_seconds"]].to_numpy()):
        own = slice(starts[run], starts[run + 1])
        known = [0, *trials[own], last], [0, *spent[own], total]
        seconds[run] = np.interp(np.arange(1, length + 1), *known)
    return seconds


def summarise_budget(curves: pd.DataFrame) -> pd.DataFrame:
    """Break-even is the trial from which the mean gain stays above zero."""
    rows = []
    for key, curve in curves.groupby(KEYS, sort=False):
        gains, final = curve["test_gain"].to_numpy(), curve.iloc[-1]
        positive = gains > ROUNDING
        stays_positive = np.logical_and.accumulate(positive[::-1])[::-1]
        near_final = (gains >= 0.9 * gains[-1]) & positive[-1]
        final_gains = final["test_gain"], final["validation_gain"]
        rows.append(
            (
                *(*key, final["trial"], *final_gains, final_gains[1] - final_gains[0]),
                *(*_first(curve[stays_positive]), *_first(curve[near_final]), final["seconds"]),
            )
        )
    return pd.DataFrame(rows, columns=SUMMARY)


def _first(curve: pd.DataFrame) -> tuple[float, float]:
    if curve.empty:
        return math.nan, math.nan
    return curve["trial"].iloc[0], curve["seconds"].iloc[0]
