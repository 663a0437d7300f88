"""This module compares the searches over their repeats, and the values of each hyperparameter."""

import itertools
import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from tuneworth.core.status import StatusKind
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.ranking import ranking_key
from tuneworth.networks.settings import GRID
from tuneworth.networks.shards import layers_name
from tuneworth.stats.ranks import DECIMALS, holm
from tuneworth.store.files import Row

MIN_REPEATS = 5  # Two searches are tested against each other only if both have this many.
BAND_QUANTILES = (0.1, 0.5, 0.9)
PAIR_COLUMNS = ["dataset", "first", "second", "difference", "first_wins", "p_value"]
VALUE_COLUMNS = [
    "dataset", "parameter", "value", "networks", "lower_quartile", "median", "upper_quartile",
    "best", "share_of_top", "diverged", "failed", "collapsed",
]  # fmt: skip


def failure_shares(trials: pd.DataFrame) -> dict[str, float]:
    """Return the fractions of the trials that diverged, failed, or predicted a single class."""
    kinds = trials["status"].map(lambda status: status.kind)
    return {
        "diverged": (kinds == StatusKind.DIVERGED).mean(),
        "failed": kinds.isin([StatusKind.ERROR, StatusKind.CRASH]).mean(),
        "collapsed": trials["one_class"].mean(),
    }


def summarise_searches(results: NetworkResults) -> pd.DataFrame:
    """Return one row for each search, with statistics over its successful repeats."""
    return pd.DataFrame([_summary(results, search) for search in results.nn.searches])


def _summary(results: NetworkResults, search: str) -> Row:
    runs = results.successful_runs(search)
    has_grid = results.top_threshold is not None
    numbers = runs.select_dtypes("number").reindex(columns=runs.columns)
    # A repeat that never reached the top 1% counts as needing infinitely many trials.
    to_top = numbers["evaluations_to_top"].fillna(math.inf) if has_grid else pd.Series(dtype=float)
    regret = numbers["regret"].dropna()
    return {
        "dataset": results.name,
        "search": search,
        "repeats": len(runs),
        "planned_repeats": results.dataset_plan.exports[search].settings.repeats,
        "median_evaluations": numbers["evaluations"].median(),
        "median_seconds": numbers["seconds"].median(),
        "median_validation": numbers["validation_score"].median(),
        "median_test": numbers[results.nn.objective].median(),
        "mean_regret": regret.mean(),
        "max_regret": regret.max(),
        "reached_optimum": (regret == 0).mean(),
        "reached_top": (to_top < math.inf).mean(),
        "median_evaluations_to_top": to_top.median(),
        **failure_shares(results.trials_of(search)),
        "median_plain_seconds": numbers["plain_seconds"].median(),
        "median_epochs": numbers["epochs"].median(),
        "pruned": results.trials_of(search)["pruned"].mean(),
    }


def compare_searches(results: NetworkResults) -> pd.DataFrame:
    """Compare the validation scores of each pair of searches, other than the grid.

    The test is the Mann-Whitney U test with Holm's correction. It is unpaired, because repeats with
    the same number have unrelated seeds. Testing the regrets would give the same result.
    """
    scores = {
        search: results.successful_runs(search)["validation_score"].to_numpy(float).round(DECIMALS)
        for search in results.median_repeats
        if search != GRID
    }
    rows = [
        (results.name, first, second, *_compare(scores[first], scores[second]))
        for first, second in itertools.combinations(scores, 2)
    ]
    pairs = pd.DataFrame(rows, columns=PAIR_COLUMNS)
    pairs["p_holm"] = holm(pairs["p_value"])
    pairs["differ"] = pairs["p_holm"] < 1 - results.confidence
    return pairs


def has_enough_repeats(results: NetworkResults, pairs: pd.DataFrame) -> bool:
    """Return whether there are enough repeats for any difference to be significant.

    That is so if two searches whose scores never overlap would pass the corrected test.
    """
    n_repeats = max(
        (len(results.successful_runs(search)) for search in results.median_repeats), default=0
    )
    n_tests = pairs["p_value"].count()
    smallest_adjusted_p = n_tests * 2 / math.comb(2 * n_repeats, n_repeats)
    return bool(n_tests > 0 and smallest_adjusted_p < 1 - results.confidence)


def _compare(first: NDArray[np.float64], second: NDArray[np.float64]) -> tuple[float, float, float]:
    """Return the difference of the means, the win rate of `first`, and the p-value.

    The win rate is over all pairs of one score from each sample, and a tie counts as half a win.
    """
    signs = np.sign(first[:, None] - second)
    if min(len(first), len(second)) < MIN_REPEATS:
        p_value = math.nan
    else:
        p_value = stats.mannwhitneyu(first, second).pvalue if signs.any() else 1.0
    return first.mean() - second.mean(), (1 + signs.mean()) / 2, p_value


def progress_band(trials: pd.DataFrame, cost: str, score: str) -> pd.DataFrame:
    """Return the 10%, 50% and 90% quantiles over the repeats of the best score so far.

    `score` and `cost` name columns of `trials`, and the result is indexed by the cost. A repeat
    that has ended keeps its final score, and a repeat that has no score yet ranks lowest.
    """
    points = np.unique(trials[cost])
    if len(points) > 600:
        points = np.geomspace(points[0], points[-1], 600)
    curves = []
    for _, run in trials.groupby("repeat"):
        values = np.concatenate([[-np.inf], run[score].fillna(-np.inf)])
        curves.append(values[np.searchsorted(run[cost], points, side="right")])
    quantiles = np.quantile(curves, BAND_QUANTILES, axis=0, method="inverted_cdf")
    band = pd.DataFrame(quantiles.T, index=points, columns=["low", "median", "high"])
    return band.replace(-np.inf, np.nan)


def summarise_parameter_values(results: NetworkResults) -> pd.DataFrame:
    """Summarise, for each value of each hyperparameter, the grid's networks that have that value.

    Networks without a validation score are counted, but are left out of the quantiles. The result
    is empty if there is no finished grid.
    """
    if results.top_threshold is None:
        return pd.DataFrame([], columns=VALUE_COLUMNS)
    grid = results.trials_of(GRID)
    trials = results.median_repeats[GRID].trials
    is_top = np.array([ranking_key(trial) >= results.top_threshold for trial in trials])
    rows = []
    for parameter, values in results.levels.items():
        for value in values:
            has_value = np.array([trial.params[parameter] == value for trial in trials])
            scores = grid.loc[has_value, "validation"]
            quantiles = scores.quantile([0.25, 0.5, 0.75, 1])
            shares = [has_value[is_top].mean(), *failure_shares(grid[has_value]).values()]
            key = [results.name, parameter, value_name(value)]
            rows.append([*key, len(scores), *quantiles, *shares])
    return pd.DataFrame(rows, columns=VALUE_COLUMNS)


def value_name(value: object) -> str:
    """Format a hyperparameter value for a table, with hidden layers written as in `100-50`."""
    return layers_name(value) if isinstance(value, list) and value else str(value)
