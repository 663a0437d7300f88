"""This module compares the searches after each has spent the same networks, epochs or seconds."""

import itertools
import math

import numpy as np
import pandas as pd
from scipy import stats

from tuneworth.networks.analysis.repeats import MIN_REPEATS
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.settings import GRID
from tuneworth.stats.intervals import t_interval
from tuneworth.stats.ranks import DECIMALS, holm
from tuneworth.store.files import Row

# Each kind of cost has its running total in this column of the trials.
COSTS = {"networks": "evaluation", "epochs": "elapsed_epochs", "seconds": "elapsed_seconds"}
# The searches are compared at these fractions of the largest cost that all their repeats reached.
SHARES = (0.25, 1.0)
PARTS = ("validation", "test")
_LIMIT = ["cost", "share", "limit"]
MEAN_COLUMNS = [
    "dataset", *_LIMIT, "search", "repeats", "repeats_with_result", "regret",
    *(part + suffix for part in PARTS for suffix in ("", "_low", "_high")),
]  # fmt: skip
DIFFERENCE_COLUMNS = [
    "dataset", *_LIMIT, "first", "second", "part", "difference", "low", "high", "p_value",
]  # fmt: skip


def scores_at_equal_cost(results: NetworkResults) -> pd.DataFrame:
    """Return the scores of each repeat's best network within each limit on the cost.

    The best network is chosen by validation score, among those that were finished within the limit.
    The scores are missing if the repeat had finished none.
    """
    columns = [*_LIMIT, "search", "repeat", *PARTS]
    trials = results.trials[results.trials["search"].isin(list(results.median_repeats))]
    if trials.empty:
        return pd.DataFrame(columns=columns)
    trials = trials.assign(validation=trials["best_validation"], test=trials["best_test"])
    repeats = trials[["search", "repeat"]].drop_duplicates()
    frames = []
    for (cost, column), share in itertools.product(COSTS.items(), SHARES):
        limit = share * trials.groupby(["search", "repeat"])[column].max().min()
        limit = limit if cost == "seconds" else math.ceil(limit)
        last = trials[trials[column] <= limit].groupby(["search", "repeat"]).tail(1)
        frames.append(repeats.merge(last, how="left").assign(cost=cost, share=share, limit=limit))
    return pd.concat(frames, ignore_index=True)[columns]


def means_at_equal_cost(results: NetworkResults) -> pd.DataFrame:
    """Return each search's mean scores within each limit, with t intervals over its repeats."""
    optimum = results.optimum if GRID in results.median_repeats else math.nan
    keys = [*_LIMIT, "search"]
    rows = []
    for key, scores in scores_at_equal_cost(results).groupby(keys, sort=False):
        row: Row = dict(zip(keys, key, strict=True)) | {"dataset": results.name}
        row |= {"repeats": len(scores), "repeats_with_result": scores["validation"].count()}
        for part in PARTS:
            values = scores[part].dropna()
            row[part] = values.mean()
            if len(values) >= MIN_REPEATS:
                interval = t_interval(row[part], values.sem(), len(values) - 1, results.confidence)
                row[f"{part}_low"], row[f"{part}_high"] = interval.ends
        rows.append(row | {"regret": round(optimum - row["validation"], DECIMALS)})
    return pd.DataFrame(rows, columns=MEAN_COLUMNS)


def differences_at_equal_cost(results: NetworkResults) -> pd.DataFrame:
    """Compare each search that has a pruner with each that has none, by epochs and by seconds.

    The grid is left out, since it runs once. The tests are Welch's, with Holm's correction over the
    pairs that share a limit and a part.
    """
    searches = [search for search in results.median_repeats if search != GRID]
    pruned = [search for search in searches if search in results.pruned_searches]
    pairs = list(itertools.product(pruned, [name for name in searches if name not in pruned]))
    rows = []
    for limit, scores in scores_at_equal_cost(results).groupby(_LIMIT, sort=False):
        for (first, second), part in itertools.product(pairs, PARTS):
            samples = scores.groupby("search")[part]
            difference = _difference(
                samples.get_group(first), samples.get_group(second), results.confidence
            )
            rows.append([results.name, *limit, first, second, part, *difference])
    frame = pd.DataFrame(rows, columns=DIFFERENCE_COLUMNS).query("cost != 'networks'")
    p_holm = frame.groupby([*_LIMIT, "part"])["p_value"].transform(holm)
    return frame.assign(p_holm=p_holm, differ=p_holm < 1 - results.confidence)


def _difference(
    first: pd.Series, second: pd.Series, confidence: float
) -> tuple[float, float, float, float]:
    """Return the difference of the means, the ends of its interval, and its p-value.

    All are NaN if a repeat has no score, since leaving that repeat out would favour its search.
    """
    difference = round(first.mean(skipna=False) - second.mean(skipna=False), DECIMALS)
    if math.isnan(difference) or min(len(first), len(second)) < MIN_REPEATS:
        return difference, math.nan, math.nan, math.nan
    variances = np.array([first.sem(), second.sem()]).round(DECIMALS) ** 2
    if not variances.any():
        return difference, difference, difference, float(difference == 0)
    error = math.sqrt(variances.sum())
    degrees = variances.sum() ** 2 / (variances**2 / [len(first) - 1, len(second) - 1]).sum()
    p_value = 2 * stats.t.sf(abs(difference) / error, degrees)
    return difference, *t_interval(difference, error, degrees, confidence).ends, p_value
