"""The searches compared over their repeats, and each value of the space across the grid."""

import itertools
import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from tuneworth.core.status import Kind
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.ranking import rank
from tuneworth.networks.settings import GRID
from tuneworth.networks.shards import layers_name
from tuneworth.stats.ranks import DECIMALS, holm
from tuneworth.store.files import Row

MIN_REPEATS = 5
BAND = (0.1, 0.5, 0.9)
PAIR_COLUMNS = ["dataset", "first", "second", "difference", "first_wins", "p_value"]
VALUE_COLUMNS = [
    *("dataset", "parameter", "value", "networks", "lower_quartile", "median", "upper_quartile"),
    *("best", "share_of_top", "diverged", "failed", "collapsed"),
]


def failure_shares(trials: pd.DataFrame) -> dict[str, float]:
    """The shares of networks that gave NaN, raised an error, or gave every row one answer."""
    kinds = trials["status"].map(lambda status: status.kind)
    return {
        "diverged": (kinds == Kind.DIVERGED).mean(),
        "failed": kinds.isin([Kind.ERROR, Kind.CRASH]).mean(),
        "collapsed": trials["one_class"].mean(),
    }


def summarise_searches(results: NetworkResults) -> pd.DataFrame:
    return pd.DataFrame([_summary(results, search) for search in results.nn.searches])


def _summary(results: NetworkResults, search: str) -> Row:
    runs, has_grid = results.finished(search), results.top_rank is not None
    numbers = runs.select_dtypes("number").reindex(columns=runs.columns)
    # A repeat that never got there counts as later than any that did.
    to_top = numbers["evaluations_to_top"].fillna(math.inf) if has_grid else pd.Series(dtype=float)
    regret = numbers["regret"].dropna()
    return {
        "dataset": results.name,
        "search": search,
        "repeats": len(runs),
        "planned_repeats": results.part.exports[search].settings.repeats,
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
    }


def compare_searches(results: NetworkResults) -> pd.DataFrame:
    """Mann and Whitney's test on validation scores, which is the same test as on regrets.

    Repeats with the same number share nothing, so they are not paired.
    """
    scores = {
        search: results.finished(search)["validation_score"].to_numpy(float).round(DECIMALS)
        for search in results.medians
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


def can_differ(results: NetworkResults, pairs: pd.DataFrame) -> bool:
    """Whether even searches whose scores never overlap would pass the corrected test."""
    count = max((len(results.finished(search)) for search in results.medians), default=0)
    tests = pairs["p_value"].count()
    return bool(tests and tests * 2 / math.comb(2 * count, count) < 1 - results.confidence)


def _compare(first: NDArray[np.float64], second: NDArray[np.float64]) -> tuple[float, float, float]:
    signs = np.sign(first[:, None] - second)
    if min(len(first), len(second)) < MIN_REPEATS:
        p_value = math.nan
    else:
        p_value = stats.mannwhitneyu(first, second).pvalue if signs.any() else 1.0
    return first.mean() - second.mean(), (1 + signs.mean()) / 2, p_value


def progress_band(trials: pd.DataFrame, cost: str, score: str) -> pd.DataFrame:
    """Quantiles over the repeats of the leader's `score`, by `cost`.

    A repeat that has ended keeps its last leader, and one that has none yet ranks lowest.
    """
    points = np.unique(trials[cost])
    if len(points) > 600:
        points = np.geomspace(points[0], points[-1], 600)
    curves = []
    for _, run in trials.groupby("repeat"):
        values = np.concatenate([[-np.inf], run[score].fillna(-np.inf)])
        curves.append(values[np.searchsorted(run[cost], points, side="right")])
    quantiles = np.quantile(curves, BAND, axis=0, method="inverted_cdf")
    band = pd.DataFrame(quantiles.T, index=points, columns=["low", "median", "high"])
    return band.replace(-np.inf, np.nan)


def value_effects(results: NetworkResults) -> pd.DataFrame:
    """Validation scores of the grid's networks that have a value. Those without one are counted."""
    grid, rows = results.trials_of(GRID), []
    if top := results.top_rank:
        trials = results.medians[GRID].trials
        is_top = np.array([rank(trial) >= top for trial in trials])
        for parameter, values in results.levels.items():
            for value in values:
                has_value = np.array([trial.params[parameter] == value for trial in trials])
                scores = grid.loc[has_value, "validation"]
                spread = scores.quantile([0.25, 0.5, 0.75, 1])
                shares = [has_value[is_top].mean(), *failure_shares(grid[has_value]).values()]
                key = [results.name, parameter, value_name(value)]
                rows.append([*key, len(scores), *spread, *shares])
    return pd.DataFrame(rows, columns=VALUE_COLUMNS)


def value_name(value: object) -> str:
    return layers_name(value) if isinstance(value, list) else str(value)
