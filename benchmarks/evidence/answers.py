"""Print those tables of docs/results.md that `tuneworth evidence --report` does not make."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from scipy import stats

from findings import FAMILIES, mean_gain, scores
from tuneworth.core.wording import seconds
from tuneworth.evidence import shipped
from tuneworth.stats.gains import family_means, gain
from tuneworth.stats.intervals import t_interval
from tuneworth.stats.verdict import as_percent

ENSEMBLES = ("AdaBoost", "GradientBoosting", "LGBM", "RandomForest", "XGB", "CatBoost")


def by_dataset(rows: pd.DataFrame, column: str) -> pd.Series:
    return rows.groupby("dataset")[column].mean()


def show(header: list[str], rows: Iterable[list[str]]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(cells)} |")
    print()


def verdicts(name: str) -> Iterator[list[str]]:
    for one in sorted(shipped.shipped_study(name).findings, key=lambda one: -one.gain.value):
        learned = one.learned_gain.as_gain() if one.learned_gain else ""
        yield [
            *(one.algorithm, one.verdict, one.gain.as_gain(), as_percent(one.chance)),
            *(str(one.gain.families), f"{one.harm_rate:.0%}", seconds(one.seconds), learned),
        ]


def sizes() -> Iterator[list[str]]:
    """The mean over a study's ensembles, and its slope against the logarithm of the rows."""
    for name in (shipped.PAPER, shipped.PRACTICAL):
        rows = scores(name).assign(rows=lambda one: np.log10(one["n_train"] + one["n_test"]))
        for task, own in rows[rows["algorithm"].str.startswith(ENSEMBLES)].groupby("task"):
            means = own.groupby("dataset")[["gain", "rows"]].mean()
            is_small = means["rows"] <= np.log10(200)
            families = family_means(means, FAMILIES)
            line = stats.linregress(families["rows"], families["gain"])
            slope = t_interval(line.slope, line.stderr, len(families) - 2, 0.95)
            parts = (mean_gain(means.loc[which, "gain"]) for which in (is_small, ~is_small))
            yield [
                name,
                task,
                *(one.as_gain() for one in (mean_gain(means["gain"]), *parts, slope)),
            ]


def spaces() -> Iterator[list[str]]:
    keys = ["algorithm", "dataset", "replicate"]
    both = scores(shipped.PRACTICAL).merge(scores(shipped.PAPER), on=keys, suffixes=("", "_paper"))
    both["lead"] = both["gain"] - both["gain_paper"]
    for algorithm, own in [*both.groupby("algorithm"), *both.groupby("task")]:
        lead = mean_gain(by_dataset(own, "lead"))
        yield [algorithm, lead.as_gain(), str(lead.families)]


def searches() -> Iterator[list[str]]:
    rows = scores(shipped.SEARCHES)
    rows["validation"] = gain("accuracy", rows["default_validation"], rows["tuned_validation"])
    wide = rows.pivot_table(["gain", "validation"], "dataset", "search")
    for search in wide["gain"]:
        yield [
            search,
            *(mean_gain(wide[on, search]).as_gain() for on in wide.columns.levels[0]),
        ]
    for first, second in itertools.combinations(wide["gain"], 2):
        leads = (wide[on, first] - wide[on, second] for on in wide.columns.levels[0])
        yield [f"{first} less {second}", *(mean_gain(lead).as_gain() for lead in leads)]


def main() -> None:
    header = ["Algorithm", "Verdict", "Gain", "Chance", "Families", "Harm", "Seconds"]
    for name in (shipped.PAPER, shipped.PRACTICAL, shipped.CATBOOST):
        show([*header, "Learned default"], verdicts(name))
    show(
        ["Spaces", "Task", "All", "Up to 200 rows", "More rows", "For ten times the rows"], sizes()
    )
    show(["Algorithm", "Practical less Sipper's", "Families"], spaces())
    show(["Search", "Test", "Validation"], searches())


if __name__ == "__main__":
    main()
