"""Comparing methods over independent blocks, after Demšar 2006 (JMLR 7).

Pairs are judged by Wilcoxon's test rather than by their mean ranks, which depend on which other
methods are in the pool (Benavoli et al., arXiv:1505.02288).
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy  # which loads its slow module `stats` only when that is used
from numpy.typing import ArrayLike, NDArray

MIN_BLOCKS = 5
_MOST_EXACT = 50
DECIMALS = 10  # scores that agree this far differ only by rounding, and are tied


@dataclass(frozen=True)
class Ranking:
    ranks: pd.Series  # mean rank by method, the best (1) first
    blocks: int
    friedman_p: float  # NaN with too few blocks
    pairs: pd.DataFrame  # first, second, difference, p_value, p_holm, differ

    def differ(self, first: str, second: str) -> bool:
        pair = self.pairs[["first", "second"]].isin([first, second]).all(axis=1)
        return bool(self.pairs.loc[pair, "differ"].any())

    def beaten_by(self, name: str) -> list[str]:
        """The methods that rank lower, and are shown to differ."""
        return list(self.pairs.loc[self.pairs["differ"] & (self.pairs["first"] == name), "second"])

    def ahead_of(self, name: str) -> list[str]:
        return list(self.pairs.loc[self.pairs["differ"] & (self.pairs["second"] == name), "first"])

    def cliques(self) -> list[tuple[int, int]]:
        """First and last positions of the longest runs of methods in which no pair differs."""
        position = {name: index for index, name in enumerate(self.ranks.index)}
        apart = self.pairs.loc[self.pairs["differ"], ["first", "second"]].map(position.get)
        runs: list[tuple[int, int]] = []
        for start in range(len(position)):
            blockers = apart.loc[apart["first"] >= start, "second"]
            end = min(blockers, default=len(position)) - 1
            if end > start and (not runs or end > runs[-1][1]):
                runs.append((start, end))
        return runs


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Holm's adjusted p-values. A NaN is no test: it stays NaN and does not count."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)[: np.count_nonzero(~np.isnan(raw))]
    adjusted = np.full(raw.shape, np.nan)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def signed_rank_p(differences: ArrayLike) -> float:
    """Wilcoxon's two-sided test that paired differences centre on zero. Zeros are left out."""
    rounded = np.round(np.asarray(differences, dtype=float), DECIMALS)
    untied = rounded[rounded != 0]
    if not len(untied):
        return 1.0
    if len(untied) > _MOST_EXACT:
        return float(scipy.stats.wilcoxon(untied).pvalue)
    # SciPy's exact law assumes that no two sizes are equal, and its permutations take a second.
    # So the chance of each sum of doubled mid-ranks, which are whole, is built up rank by rank.
    doubled = np.rint(2 * pd.Series(np.abs(untied)).rank().to_numpy()).astype(int)
    chances = np.zeros(doubled.sum() + 1)
    chances[0] = 1
    for step in doubled:
        chances = (chances + np.roll(chances, step)) / 2
    smaller = min(doubled[untied > 0].sum(), doubled[untied < 0].sum())
    return float(min(1.0, 2 * chances[: smaller + 1].sum()))


def blocks_needed(methods: int, alpha: float) -> int:
    """Below this many, no pair can differ after Holm's correction, whatever the scores."""
    return max(MIN_BLOCKS, math.floor(math.log2(2 * math.comb(methods, 2) / alpha)) + 1)


def rank_methods(scores: pd.DataFrame, alpha: float) -> Ranking:
    """Rank the columns (two or more; higher is better) over complete, independent rows."""
    scores = scores.round(DECIMALS)
    ranks = scores.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    enough = len(scores) >= MIN_BLOCKS
    rows = []
    for first, second in itertools.combinations(ranks.index, 2):
        differences = scores[first] - scores[second]
        p_value = signed_rank_p(differences) if enough else math.nan
        rows.append((first, second, differences.mean(), p_value))
    pairs = pd.DataFrame(rows, columns=["first", "second", "difference", "p_value"])
    pairs["p_holm"] = holm(pairs["p_value"])
    overall = _friedman_p(scores) if enough else math.nan
    pairs["differ"] = (pairs["p_holm"] < alpha) & (overall < alpha)
    return Ranking(ranks, len(scores), overall, pairs)


def _friedman_p(scores: pd.DataFrame) -> float:
    if scores.shape[1] == 2:  # Friedman's test needs three methods
        return signed_rank_p(scores.iloc[:, 0] - scores.iloc[:, 1])
    if (scores.nunique(axis=1) == 1).all():
        return 1.0
    return float(scipy.stats.friedmanchisquare(*scores.to_numpy().T).pvalue)
