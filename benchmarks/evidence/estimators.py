"""Compare estimators of the gain across datasets, by how their advice does on held-out families.

For each shipped algorithm, an estimator sees the gains of a random sample of families, and advises
tuning if its estimate reaches the minimum useful gain. Its regret on another family is how far that
family's gain lies on the other side of that minimum.

A hash of its name puts each family in one of two halves. The first half chose our estimator, as the
best of those that bound the effect of any one family. The second half had no part in that choice.
"""

import zlib
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from findings import STUDIES, by_dataset, shipped_gains
from tuneworth.evidence.shipped import LONG, MIN_GAIN
from tuneworth.stats.gains import Floats, family_means
from tuneworth.stats.table_sizes import ANY_SIZE, HEADLINE_SIZE, SizeRange

OURS = "Mean without the highest and the lowest"
# Each takes samples as the rows of an array, with every row sorted.
ESTIMATORS: dict[str, Callable[[Floats], Floats]] = {
    OURS: lambda gains: gains[:, 1:-1].mean(axis=1),
    "Plain mean": lambda gains: gains.mean(axis=1),
    "Mean without the highest": lambda gains: gains[:, :-1].mean(axis=1),
    "Winsorised mean": lambda gains: gains.clip(gains[:, [1]], gains[:, [-2]]).mean(axis=1),
    "20% trimmed mean": lambda gains: stats.trim_mean(gains, 0.2, axis=1),
    "Median": lambda gains: np.median(gains, axis=1),
    "Always tune": lambda gains: np.full(len(gains), np.inf),
    "Never tune": lambda gains: np.zeros(len(gains)),
}
SAMPLE_SIZES = (5, 10, 20)  # A sample of all families but one is tried too.
N_SAMPLES = 500


def regrets(gains: Floats, n_seen: int) -> dict[str, float]:
    """Return each estimator's mean regret on the other families, after it has seen `n_seen`."""
    shuffled = np.random.default_rng(0).permuted(np.tile(gains, (N_SAMPLES, 1)), axis=1)
    seen, surplus = np.sort(shuffled[:, :n_seen]), shuffled[:, n_seen:] - MIN_GAIN
    return {
        name: float((surplus.clip(0) - surplus * (estimate(seen) >= MIN_GAIN)[:, None]).mean())
        for name, estimate in ESTIMATORS.items()
    }


def family_gains(
    half: int, sizes: Sequence[SizeRange] = (ANY_SIZE, HEADLINE_SIZE)
) -> list[pd.Series]:
    """Return each algorithm's gains in one half of the families, once for each size range.

    The study `long` is left out, since it has too few families of an algorithm to halve them.
    """
    series = []
    for scores in (shipped_gains(study) for study in STUDIES if study != LONG):
        families = by_dataset(scores, "family")
        in_half = scores[scores["family"].map(lambda name: zlib.crc32(name.encode()) % 2 == half)]
        for size in sizes:
            sized = in_half[in_half["rows"].map(size.holds)]
            gains = family_means(sized.pivot_table("gain", "dataset", "algorithm"), families)
            series += [gains[algorithm].dropna() for algorithm in gains]
    return series


def mean_regrets(series: list[pd.Series]) -> pd.Series:
    """Return each estimator's regret, averaged over the algorithms and the sample sizes."""

    def rows() -> Iterator[dict[str, float]]:
        for gains in series:
            for n_seen in sorted({*SAMPLE_SIZES, len(gains) - 1}):
                if min(SAMPLE_SIZES) <= n_seen < len(gains):
                    yield regrets(gains.to_numpy(), n_seen)

    return pd.DataFrame(rows()).mean()


def compare_estimators() -> pd.DataFrame:
    """Return the regrets on each half, and on the second without its most extreme family."""
    first, second = family_gains(0), family_gains(1)
    influential = pd.concat(second).abs().groupby(level=0).sum().idxmax()
    without = [gains.drop(influential, errors="ignore") for gains in second]
    halves = {
        "First half": first,
        "Second half": second,
        f"Second, without `{influential}`": without,
        f"Second, on {HEADLINE_SIZE.phrase}": family_gains(1, [HEADLINE_SIZE]),
    }
    return pd.DataFrame({name: mean_regrets(series) for name, series in halves.items()})


if __name__ == "__main__":
    print(compare_estimators().round(4).to_string())
