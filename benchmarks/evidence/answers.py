"""Print the tables of docs/results.md that `tuneworth evidence --report` does not make."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from scipy import stats

from findings import FAMILIES, mean_gain, shipped_scores
from tuneworth.core.wording import seconds
from tuneworth.evidence import shipped
from tuneworth.stats.gains import family_means, gain
from tuneworth.stats.intervals import t_interval
from tuneworth.stats.verdict_wording import as_percent

ENSEMBLES = ("AdaBoost", "GradientBoosting", "LGBM", "RandomForest", "XGB", "CatBoost")


def mean_by_dataset(rows: pd.DataFrame, column: str) -> pd.Series:
    return rows.groupby("dataset")[column].mean()


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(cells)} |")
    print()


def verdict_rows(name: str) -> Iterator[list[str]]:
    """Yield a row for each algorithm of a shipped study, with the largest gain first."""
    for finding in sorted(
        shipped.shipped_study(name).findings, key=lambda finding: -finding.gain.value
    ):
        learned = finding.learned_gain.as_gain() if finding.learned_gain else ""
        yield [
            finding.algorithm,
            finding.verdict,
            finding.gain.as_gain(),
            as_percent(finding.chance),
            str(finding.gain.families),
            f"{finding.harm_rate:.0%}",
            seconds(finding.seconds),
            learned,
        ]


def size_rows() -> Iterator[list[str]]:
    """Yield the mean gain of the tree ensembles, by study and task, and how it depends on size.

    A row has the gain on all datasets, on small ones and on larger ones, and then the slope of the
    gain against log10 of the number of rows.
    """
    for name in (shipped.PAPER, shipped.PRACTICAL):
        scores = shipped_scores(name)
        scores["log_rows"] = np.log10(scores["n_train"] + scores["n_test"])
        ensembles = scores[scores["algorithm"].str.startswith(ENSEMBLES)]
        for task, rows in ensembles.groupby("task"):
            means = rows.groupby("dataset")[["gain", "log_rows"]].mean()
            is_small = means["log_rows"] <= np.log10(200)
            by_family = family_means(means, FAMILIES)
            line = stats.linregress(by_family["log_rows"], by_family["gain"])
            slope = t_interval(line.slope, line.stderr, len(by_family) - 2, 0.95)
            yield [
                name,
                task,
                mean_gain(means["gain"]).as_gain(),
                mean_gain(means.loc[is_small, "gain"]).as_gain(),
                mean_gain(means.loc[~is_small, "gain"]).as_gain(),
                slope.as_gain(),
            ]


def space_rows() -> Iterator[list[str]]:
    """Yield how much more the practical spaces gain than the paper's, by algorithm and by task."""
    keys = ["algorithm", "dataset", "replicate"]
    practical = shipped_scores(shipped.PRACTICAL)
    pairs = practical.merge(shipped_scores(shipped.PAPER), on=keys, suffixes=("", "_paper"))
    pairs["difference"] = pairs["gain"] - pairs["gain_paper"]
    for name, rows in [*pairs.groupby("algorithm"), *pairs.groupby("task")]:
        difference = mean_gain(mean_by_dataset(rows, "difference"))
        yield [name, difference.as_gain(), str(difference.families)]


def search_rows() -> Iterator[list[str]]:
    """Yield each search's test and validation gains, and then the differences between searches."""
    rows = shipped_scores(shipped.SEARCHES)
    rows["validation"] = gain("accuracy", rows["default_validation"], rows["tuned_validation"])
    wide = rows.pivot_table(["gain", "validation"], "dataset", "search")
    tables = [wide["gain"], wide["validation"]]
    for search in wide["gain"]:
        yield [search, *(mean_gain(table[search]).as_gain() for table in tables)]
    for first, second in itertools.combinations(wide["gain"], 2):
        differences = [mean_gain(table[first] - table[second]) for table in tables]
        yield [f"{first} less {second}", *(difference.as_gain() for difference in differences)]


def main() -> None:
    header = ["Algorithm", "Verdict", "Gain", "Chance", "Families", "Harm", "Seconds"]
    for name in (shipped.PAPER, shipped.PRACTICAL, shipped.CATBOOST):
        print_table([*header, "Learned default"], verdict_rows(name))
    print_table(
        ["Spaces", "Task", "All", "Up to 200 rows", "More rows", "For ten times the rows"],
        size_rows(),
    )
    print_table(["Algorithm", "Practical less Sipper's", "Families"], space_rows())
    print_table(["Search", "Test", "Validation"], search_rows())


if __name__ == "__main__":
    main()
