"""This module decides whether tuning pays, on each dataset and over all datasets.

It estimates the gains, and applies the rule of `tuneworth.stats.verdict` to them.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.stats import intervals
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.families import judge_families
from tuneworth.stats.gains import NEGLIGIBLE, OVER_CONSTANT, ROUNDING, Floats, family_means
from tuneworth.stats.intervals import TestedEstimate
from tuneworth.stats.ranks import holm, signed_rank_p
from tuneworth.stats.table_sizes import SizeRange
from tuneworth.stats.verdict import Judgement, Verdict, judge, reaches_min_gain
from tuneworth.store.files import Row
from tuneworth.tuning.analysis.pairs import (
    GainCalculator,
    has_fixed_splits,
    scores_by_replicate,
)

NO_RESULT = "no result"  # This takes the place of a verdict if no replicate has a score.
KEYS = ["task", "algorithm", "metric"]
# The report never advises running more replicates than this.
MAX_REPLICATES = 200
_BASELINE_GAIN_COLUMNS = list(OVER_CONSTANT.values())
COLUMNS = [
    *KEYS, "gain", "low", "high", "verdict", "dataset", "unit", "n", "missing", "median", "wins",
    "ties", "losses", "harm_rate", "p_value", "p_holm", "fits", "seconds", "replicates_to_settle",
    "beats_constant", "chance", "mean", "share_paid", "datasets", "influential_family",
    "gain_without_it", "rests_on_one_family",
]  # fmt: skip


def dataset_verdicts(replicates: pd.DataFrame, min_gain: float, confidence: float) -> pd.DataFrame:
    """Return a verdict for each algorithm, metric and dataset, from one search's replicates."""
    keys = [*KEYS, "dataset"]
    is_scored = replicates["gain"].notna()
    costs = replicates[["n_test", "n_train", "fits", "tuned_plain_seconds"]].where(is_scored)
    mean_costs = costs.groupby([replicates[key] for key in keys], sort=False).mean()
    # A large study has thousands of groups, so they are sliced from arrays and not from the frame.
    positions_by_key = replicates.groupby(keys).indices
    all_gains = replicates[["gain", *_BASELINE_GAIN_COLUMNS]].to_numpy()
    is_fixed = has_fixed_splits(replicates).to_numpy()
    rows = []
    for key, n_test, n_train, fits, seconds in mean_costs.itertuples():
        task, _, metric, _ = key
        positions = positions_by_key[key]
        planned = all_gains[positions]
        gains, *baseline_gains = planned[~np.isnan(planned[:, 0])].T
        calculator = GainCalculator(task, n_test, n_train, confidence)
        has_random_splits = not is_fixed[positions].any()
        over_baseline: list[Estimate]
        if has_random_splits:
            estimate = calculator.over_random_splits(gains)
            over_baseline = [calculator.over_random_splits(values) for values in baseline_gains]
        else:
            estimate, over_baseline = _fixed_split_gains(
                calculator, metric, replicates.iloc[positions]
            )
        row = dict(zip(keys, key, strict=True))
        beats_constant = _beats_constant(over_baseline)
        judgement = judge(estimate, min_gain, confidence, beats_constant)
        row |= _verdict_columns(estimate, judgement, gains, beats_constant)
        for column, baseline_gain in zip(_BASELINE_GAIN_COLUMNS, over_baseline, strict=True):
            row[column] = baseline_gain.value
        n_needed = math.nan
        if row["verdict"] == Verdict.UNDECIDED and row["beats_constant"] and has_random_splits:
            n_needed = _replicates_to_settle(estimate, len(gains), calculator, min_gain)
        row |= {
            "unit": "replicates",
            "p_value": estimate.p_value,
            "mean": estimate.value,
            "share_paid": _mean_or_nan((gains >= min_gain) & (gains > 0)),
            "datasets": min(len(gains), 1),
            "influential_family": "",
            "rests_on_one_family": False,
            "harm_rate": _mean_or_nan(gains < 0),
            "fits": fits,
            "seconds": seconds,
            "missing": len(planned) - len(gains),
            "replicates_to_settle": n_needed,
        }
        rows.append(row)
    table = pd.DataFrame(rows, columns=[*COLUMNS, *_BASELINE_GAIN_COLUMNS])
    return _with_holm(table, ["dataset", "metric"])


def _fixed_split_gains(
    calculator: GainCalculator, metric: str, replicates: pd.DataFrame
) -> tuple[TestedEstimate, list[Estimate]]:
    """Estimate the gain from tuning, and each model's gain over a constant, on fixed test rows."""
    default = scores_by_replicate(replicates, "default")
    tuned = scores_by_replicate(replicates, "tuned")
    over_baseline = [
        calculator.over_baseline_on_fixed_splits(metric, replicates, variant)
        for variant in OVER_CONSTANT
    ]
    return calculator.over_fixed_splits(metric, default, tuned), over_baseline


def overall_verdicts(
    by_dataset: pd.DataFrame, families: Mapping[str, str], min_gain: float, confidence: float
) -> pd.DataFrame:
    """Return a verdict for each algorithm and metric, from the result of `dataset_verdicts`.

    Each family of related datasets counts once. If a task has only one dataset, that dataset's
    verdict is returned unchanged.
    """
    rows = [
        group.iloc[0].to_dict()
        if len(group) == 1
        else _verdict_over_families(group, families, min_gain, confidence)
        for _, group in by_dataset.groupby(KEYS, sort=False)
    ]
    return _with_holm(pd.DataFrame(rows, columns=COLUMNS), ["task", "metric"])


def family_verdicts(
    by_dataset: pd.DataFrame, families: Mapping[str, str], min_gain: float, confidence: float
) -> pd.DataFrame:
    """Return the verdicts over families, even for a single dataset, which then gets none.

    An algorithm that has no score is left out.
    """
    rows = [
        _verdict_over_families(group, families, min_gain, confidence)
        for _, group in by_dataset.groupby(KEYS, sort=False)
        if group["n"].any()
    ]
    return _with_holm(pd.DataFrame(rows, columns=COLUMNS), ["task", "metric"])


def of_size(table: pd.DataFrame, rows: Mapping[str, float], size: SizeRange) -> pd.DataFrame:
    """Return the part of a table whose datasets lie in a size range. `rows` has their sizes."""
    return table[table["dataset"].isin([name for name in rows if size.holds(rows[name])])]


def _verdict_over_families(
    group: pd.DataFrame, families: Mapping[str, str], min_gain: float, confidence: float
) -> Row:
    """Return the verdict on one algorithm and metric, from its verdicts on each dataset."""
    scored = group[group["n"] > 0].set_index("dataset")
    scored["share_paid"] = [float(reaches_min_gain(gain, min_gain)) for gain in scored["gain"]]
    shares = ["harm_rate", "share_paid"]
    means = family_means(scored[["gain", *shares, *_BASELINE_GAIN_COLUMNS]], families)
    over_baseline = (
        intervals.interval_over_families(means[column], confidence)
        for column in _BASELINE_GAIN_COLUMNS
    )
    # If the gains over a constant differ greatly in size, the interval of their mean can include
    # zero although each gain is significant. So significance on half the datasets is enough too,
    # and so is a gain in every family, which is a sign test.
    is_significant = scored["beats_constant"].astype(bool) & scored["low"].notna()
    gains_in_all = (means[list(_BASELINE_GAIN_COLUMNS)] >= NEGLIGIBLE).all().any()
    beats_constant = bool(
        _beats_constant(over_baseline) or is_significant.mean() >= 0.5 or gains_in_all
    )
    judged = judge_families(means["gain"], min_gain, confidence, beats_constant)
    gains = means["gain"].to_numpy()
    return {
        **{key: group[key].iloc[0] for key in KEYS},
        **_verdict_columns(
            judged.gain, Judgement(judged.verdict, judged.chance), gains, beats_constant
        ),
        **scored[["fits", "seconds"]].median(),
        **means[shares].mean(),
        "dataset": "",
        "unit": "families",
        "missing": group["missing"].sum(),
        "p_value": math.nan if judged.gain.low is None else signed_rank_p(gains),
        "mean": _mean_or_nan(gains),
        "datasets": len(scored),
        "influential_family": judged.influential_family,
        "gain_without_it": judged.gain_without_it,
        "rests_on_one_family": judged.rests_on_one_family,
    }


def _beats_constant(gains_over_baseline: Iterable[Estimate]) -> bool:
    """Return whether the default or the tuned model is shown to beat a constant prediction.

    A gain's interval must lie above zero, because on random labels its mean alone is positive half
    of the time. The mean decides only if there is no interval.
    """
    return any(
        gain.value >= NEGLIGIBLE and (gain.low is None or gain.low > 0)
        for gain in gains_over_baseline
    )


def _replicates_to_settle(
    estimate: TestedEstimate, n_splits: int, calculator: GainCalculator, min_gain: float
) -> float:
    """Return the fewest replicates that would probably give a verdict, at the same mean gain.

    The result is NaN if even MAX_REPLICATES would give none.
    """

    def gives_verdict(n_total: int) -> bool:
        gain = intervals.with_more_splits(
            estimate, n_splits, n_total, calculator.test_ratio, calculator.confidence
        )
        return judge(gain, min_gain, calculator.confidence, True).verdict != Verdict.UNDECIDED

    if estimate.low is None or not gives_verdict(MAX_REPLICATES):
        return math.nan
    return next(filter(gives_verdict, range(n_splits + 1, MAX_REPLICATES + 1)), math.nan)


def _verdict_columns(
    estimate: Estimate, judgement: Judgement, gains: Floats, beats_constant: bool
) -> Row:
    """Return the verdict, and the statistics of the gains on which it is based."""
    low, high = estimate.ends
    verdict, chance = judgement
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
    }


def _mean_or_nan(values: Any) -> float:
    return float(values.mean()) if len(values) else math.nan


def _with_holm(verdicts: pd.DataFrame, within: list[str]) -> pd.DataFrame:
    """Add the column `p_holm`, with Holm's correction within groups of the given columns."""
    return verdicts.assign(p_holm=verdicts.groupby(within)["p_value"].transform(holm))
