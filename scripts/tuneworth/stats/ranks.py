"""This module compares methods over independent blocks, such as datasets (Demšar 2006, JMLR 7).

Pairs are judged by Wilcoxon's test rather than by their mean ranks, which depend on which other
methods are in the pool (Benavoli et al., arXiv:1505.02288).
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy  # SciPy loads its slow module `stats` only when that is used.
from numpy.typing import ArrayLike, NDArray

MIN_BLOCKS = 5
_MAX_EXACT_SAMPLE = 50
DECIMALS = 10  # Scores that agree to this many decimals differ only by rounding, and are tied.


@dataclass(frozen=True)
class Ranking:
    """A ranking holds the mean ranks of some methods, and the tests of their differences.

    `ranks` is sorted with the best method first, and 1 is the best rank. `friedman_p` is NaN if
    there are too few blocks. `pairs` has the columns first, second, difference, p_value, p_holm and
    differ, where `first` is the method with the better rank.
    """

    ranks: pd.Series
    blocks: int
    friedman_p: float
    pairs: pd.DataFrame

    def differ(self, first: str, second: str) -> bool:
        """Return whether two methods differ significantly."""
        pair = self.pairs[["first", "second"]].isin([first, second]).all(axis=1)
        return bool(self.pairs.loc[pair, "differ"].any())

    def beaten_by(self, name: str) -> list[str]:
        """Return the methods that are significantly worse than this one."""
        return list(self.pairs.loc[self.pairs["differ"] & (self.pairs["first"] == name), "second"])

    def ahead_of(self, name: str) -> list[str]:
        """Return the methods that are significantly better than this one."""
        return list(self.pairs.loc[self.pairs["differ"] & (self.pairs["second"] == name), "first"])

    def cliques(self) -> list[tuple[int, int]]:
        """Return the first and last positions of each maximal run of indistinguishable methods.

        These are the bars of a critical difference diagram.
        """
        position = {name: index for index, name in enumerate(self.ranks.index)}
        differing = self.pairs.loc[self.pairs["differ"], ["first", "second"]].map(position.get)
        runs: list[tuple[int, int]] = []
        for start in range(len(position)):
            blockers = differing.loc[differing["first"] >= start, "second"]
            end = min(blockers, default=len(position)) - 1
            if end > start and (not runs or end > runs[-1][1]):
                runs.append((start, end))
        return runs


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Return Holm's adjusted p-values. A NaN stays NaN, and is not counted as a test."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)[: np.count_nonzero(~np.isnan(raw))]
    adjusted = np.full(raw.shape, np.nan)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def signed_rank_p(differences: ArrayLike) -> float:
    """Return the two-sided p-value of Wilcoxon's signed-rank test, with zeros left out."""
    rounded = np.round(np.asarray(differences, dtype=float), DECIMALS)
    nonzero = rounded[rounded != 0]
    if not len(nonzero):
        return 1.0
    if len(nonzero) > _MAX_EXACT_SAMPLE:
        return float(scipy.stats.wilcoxon(nonzero).pvalue)
    # SciPy's exact distribution assumes that there are no ties, and its permutation test is slow.
    # So the distribution of the sum of doubled mid-ranks, which are integers, is built here.
    doubled_ranks = np.rint(2 * pd.Series(np.abs(nonzero)).rank().to_numpy()).astype(int)
    probabilities = np.zeros(doubled_ranks.sum() + 1)
    probabilities[0] = 1
    for rank in doubled_ranks:
        probabilities = (probabilities + np.roll(probabilities, rank)) / 2
    statistic = min(doubled_ranks[nonzero > 0].sum(), doubled_ranks[nonzero < 0].sum())
    return float(min(1.0, 2 * probabilities[: statistic + 1].sum()))


def blocks_needed(methods: int, alpha: float) -> int:
    """Return the fewest blocks with which a pair can differ after Holm's correction."""
    return max(MIN_BLOCKS, math.floor(math.log2(2 * math.comb(methods, 2) / alpha)) + 1)


def rank_methods(scores: pd.DataFrame, alpha: float) -> Ranking:
    """Rank two or more methods, and test each pair for a difference.

    `scores` has a column for each method and a row for each independent block, without missing
    values. Higher is better.
    """
    scores = scores.round(DECIMALS)
    ranks = scores.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    has_enough_blocks = len(scores) >= MIN_BLOCKS
    rows = []
    for first, second in itertools.combinations(ranks.index, 2):
        differences = scores[first] - scores[second]
        p_value = signed_rank_p(differences) if has_enough_blocks else math.nan
        rows.append((first, second, differences.mean(), p_value))
    pairs = pd.DataFrame(rows, columns=["first", "second", "difference", "p_value"])
    pairs["p_holm"] = holm(pairs["p_value"])
    friedman_p = _friedman_p(scores) if has_enough_blocks else math.nan
    pairs["differ"] = (pairs["p_holm"] < alpha) & (friedman_p < alpha)
    return Ranking(ranks, len(scores), friedman_p, pairs)


def _friedman_p(scores: pd.DataFrame) -> float:
    if scores.shape[1] == 2:  # Friedman's test needs at least three methods.
        return signed_rank_p(scores.iloc[:, 0] - scores.iloc[:, 1])
    if (scores.nunique(axis=1) == 1).all():
        return 1.0
    return float(scipy.stats.friedmanchisquare(*scores.to_numpy().T).pvalue)
