"""This module measures what a search would have gained if it had stopped earlier.

The incumbent is the trial with the best validation score so far. The gain after n trials is the
incumbent's test score compared with the default model's.
"""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from tuneworth.stats.estimate import Estimate
from tuneworth.stats.gains import ROUNDING, Floats, family_means, gain
from tuneworth.stats.intervals import interval_over_families
from tuneworth.tuning.analysis.pairs import GainCalculator, has_fixed_splits

SPLIT_KEYS = ["dataset", "replicate"]
KEYS = ["task", "algorithm", "metric"]
CURVE_COLUMNS = [*KEYS, "trial", "test_gain", "validation_gain", "seconds", "low", "high"]
SUMMARY_COLUMNS = [
    *KEYS,
    "trials",
    "test_gain",
    "validation_gain",
    "not_carried_over",
    "break_even_trials",
    "break_even_seconds",
    "trials_to_90",
    "seconds_to_90",
    "seconds",
]


def budget_curves(
    replicates: pd.DataFrame,
    incumbents: pd.DataFrame,
    families: Mapping[str, str],
    confidence: float,
) -> pd.DataFrame:
    """Return each algorithm's mean gains and median elapsed seconds after every trial.

    `replicates` and `incumbents` are one search method's rows of replicates.csv and leaders.csv.
    """
    positions = incumbents.groupby(["algorithm", "metric"]).indices
    traced = replicates_with_incumbents(replicates, incumbents)
    curves = []
    for (task, algorithm, metric), runs in traced.groupby(KEYS, sort=False):
        run_incumbents = incumbents.iloc[positions[algorithm, metric]]
        curve = _curve(runs, run_incumbents, metric, families, confidence)
        curves.append(curve.assign(task=task, algorithm=algorithm, metric=metric))
    if not curves:
        return pd.DataFrame(columns=CURVE_COLUMNS)
    return pd.concat(curves, ignore_index=True)[CURVE_COLUMNS]


def replicates_with_incumbents(replicates: pd.DataFrame, incumbents: pd.DataFrame) -> pd.DataFrame:
    """Return the replicates that have a gain and a search history, which some shipped ones lack."""
    return replicates.dropna(subset="gain").merge(
        incumbents[[*SPLIT_KEYS, "algorithm", "metric"]].drop_duplicates()
    )


def _curve(
    runs: pd.DataFrame,
    incumbents: pd.DataFrame,
    metric: str,
    families: Mapping[str, str],
    confidence: float,
) -> pd.DataFrame:
    """Return the curve of one algorithm and metric. `runs` has a row for each of its searches."""
    numbered = runs[SPLIT_KEYS].assign(run=np.arange(len(runs)))
    incumbents = incumbents.merge(numbered, on=SPLIT_KEYS).sort_values(
        ["run", "trial"], ignore_index=True
    )
    n_trials = int(runs["trials"].max())
    # For each run and trial, find the row of `incumbents` that is best so far. Until a trial has
    # succeeded the index is -1, which selects the NaN that is appended below.
    incumbent_rows = np.full((len(runs), n_trials), -1)
    incumbent_rows[incumbents["run"], incumbents["trial"].astype(int) - 1] = incumbents.index
    incumbent_rows = np.maximum.accumulate(incumbent_rows, axis=1)

    def mean_by_dataset(values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values).groupby(runs["dataset"].to_numpy()).mean()

    def incumbent_gains(default_column: str, incumbent_column: str) -> Floats:
        return gain(
            metric,
            runs[[default_column]],
            np.append(incumbents[incumbent_column], np.nan)[incumbent_rows],
        )

    test_gains = incumbent_gains("default", "test")
    test_by_family = family_means(mean_by_dataset(test_gains), families)
    validation_by_family = family_means(
        mean_by_dataset(incumbent_gains("default_validation", "validation")), families
    )
    if runs["dataset"].nunique() > 1:
        estimates = [
            interval_over_families(test_by_family[trial].dropna(), confidence)
            for trial in test_by_family
        ]
    else:
        estimates = _estimates_on_one_dataset(runs, test_gains, confidence)
    low, high = np.transpose([estimate.ends for estimate in estimates])
    return pd.DataFrame(
        {
            "trial": np.arange(1, n_trials + 1),
            "test_gain": test_by_family.mean(),
            "validation_gain": validation_by_family.mean(),
            "seconds": mean_by_dataset(_elapsed_seconds(runs, incumbents, n_trials)).median(),
            "low": low,
            "high": high,
        }
    )


def _estimates_on_one_dataset(
    runs: pd.DataFrame, gains: Floats, confidence: float
) -> list[Estimate]:
    """Return the gain after each trial, with an interval over the splits of a single dataset.

    The interval is the one that the verdict uses, except with a fixed test file. That needs
    jackknife scores, which are stored only for the final incumbent, so no interval is given.
    """
    calculator = GainCalculator(
        runs["task"].iloc[0], runs["n_test"].mean(), runs["n_train"].mean(), confidence
    )
    by_split = pd.DataFrame(gains)
    if has_fixed_splits(runs).any():
        by_split = by_split.groupby(runs["window"].to_numpy()).mean()
    return [
        calculator.over_random_splits(by_split[trial].dropna().to_numpy()) for trial in by_split
    ]


def _elapsed_seconds(runs: pd.DataFrame, incumbents: pd.DataFrame, n_trials: int) -> Floats:
    """Return the seconds spent after each trial, as an array of runs by trials.

    The time is known at each new incumbent and at the end of a run, and is interpolated in between.
    """
    trials = incumbents["trial"].to_numpy()
    elapsed = incumbents["plain_seconds"].to_numpy()
    starts = np.searchsorted(incumbents["run"], np.arange(len(runs) + 1))
    totals = runs[["trials", "tuned_plain_seconds"]].to_numpy()
    seconds = np.empty((len(runs), n_trials))
    for run, (last_trial, total_seconds) in enumerate(totals):
        rows = slice(starts[run], starts[run + 1])
        known_trials = [0, *trials[rows], last_trial]
        known_seconds = [0, *elapsed[rows], total_seconds]
        seconds[run] = np.interp(np.arange(1, n_trials + 1), known_trials, known_seconds)
    return seconds


def summarise_budget(curves: pd.DataFrame) -> pd.DataFrame:
    """Return each curve's final gains, and the budgets that break even and reach 90% of the gain.

    A search breaks even at the trial from which its mean test gain stays above zero.
    """
    rows = []
    for key, curve in curves.groupby(KEYS, sort=False):
        gains = curve["test_gain"].to_numpy()
        is_positive = gains > ROUNDING
        stays_positive = np.logical_and.accumulate(is_positive[::-1])[::-1]
        is_near_final = (gains >= 0.9 * gains[-1]) & is_positive[-1]
        break_even_trials, break_even_seconds = _first_trial_and_seconds(curve[stays_positive])
        trials_to_90, seconds_to_90 = _first_trial_and_seconds(curve[is_near_final])
        final = curve.iloc[-1]
        rows.append(
            {
                **dict(zip(KEYS, key, strict=True)),
                "trials": final["trial"],
                "test_gain": final["test_gain"],
                "validation_gain": final["validation_gain"],
                "not_carried_over": final["validation_gain"] - final["test_gain"],
                "break_even_trials": break_even_trials,
                "break_even_seconds": break_even_seconds,
                "trials_to_90": trials_to_90,
                "seconds_to_90": seconds_to_90,
                "seconds": final["seconds"],
            }
        )
    return pd.DataFrame(rows, columns=SUMMARY_COLUMNS)


def _first_trial_and_seconds(curve: pd.DataFrame) -> tuple[float, float]:
    if curve.empty:
        return math.nan, math.nan
    return curve["trial"].iloc[0], curve["seconds"].iloc[0]
