"""Which model: on one dataset by validation score, and across datasets by rank."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from tuneworth.stats.gains import NEGLIGIBLE, comparable, direction, family_means, gain
from tuneworth.stats.ranks import Ranking, holm, rank_methods
from tuneworth.stats.verdict import is_worth_having
from tuneworth.store.files import Row
from tuneworth.tuning.analysis.pairs import (
    PairedGainEstimator,
    has_fixed_splits,
    scores_by_replicate,
)
from tuneworth.tuning.records import Recommendation, Recommendations
from tuneworth.tuning.settings import Metrics

TUNED = "tuned"
ARMS = ["default", TUNED]
SELECTION_RULE = (
    "An algorithm is taken tuned if its gain from tuning is worth having, and otherwise with its "
    "defaults. Validation scores then pick among the algorithms."
)
SCORES = ["default_validation", "tuned_validation", "default", "tuned", "baseline"]
COLUMNS = [
    *("task", "dataset", "metric", "rank", "algorithm", "arm", "validation", "test"),
    *("replicates", "behind", "p_holm", "standing", *SCORES),
]
BEST, TIED, WORSE = "recommended", "cannot be told from it", "worse"
USELESS = "no better than a constant"
BETTER, INCOMPLETE = "better on the test parts", "too few splits"


def rank_models(
    replicates: pd.DataFrame, verdicts: pd.DataFrame, min_gain: float, confidence: float
) -> pd.DataFrame:
    """Each dataset's algorithms in order, for each metric. The first is the model to use, for the
    opening, the tables and the saved model alike.

    A tuned model often leads on validation by luck. So an algorithm competes tuned only where its
    gain in `verdicts` is worth having. Validation scores then give the order, on the splits that
    the algorithms share, and one that lacks half of all splits comes last. Test scores say, split
    by split, which algorithms differ from the first.
    """
    scored = replicates.dropna(subset=ARMS)
    arms = {
        (one.dataset, one.metric, one.algorithm): ARMS[is_worth_having(one.gain, min_gain)]
        for one in verdicts.itertuples()
    }
    rows = []
    for key, group in scored.groupby(["task", "dataset", "metric"], sort=False):
        names = dict(zip(("task", "dataset", "metric"), key, strict=True))
        own = {name: arms[*key[1:], name] for name in group["algorithm"]}
        rows += [names | row for row in _rank_on_dataset(group, own, key[0], key[2], confidence)]
    return pd.DataFrame(rows, columns=COLUMNS)


def recommend_models(models: pd.DataFrame, metrics: Metrics) -> Recommendations:
    """Each dataset's first algorithm by its task's first metric, where any has a score."""
    firsts = models.query("rank == 1")
    return Recommendations(
        by_dataset={
            row.dataset: Recommendation(
                algorithm=row.algorithm,
                is_tuned=row.arm == TUNED,
                default=row.default,
                tuned=row.tuned,
                beats_constant=row.standing == BEST,
            )
            for row in firsts.itertuples()
            if row.metric == metrics.of(row.task)[0]
        }
    )


def _rank_on_dataset(
    group: pd.DataFrame, arm_of: Mapping[str, str], task: str, metric: str, confidence: float
) -> list[Row]:
    sign = direction(metric)
    values = group[SCORES].to_numpy()
    splits, split_names = pd.factorize(group["replicate"])
    rows, tests, validations = [], {}, {}
    for algorithm, where in group.groupby("algorithm", sort=False).indices.items():
        means = dict(zip(SCORES, values[where].mean(axis=0), strict=True))
        arm = arm_of[algorithm]
        by_split = np.full((len(split_names), len(SCORES)), np.nan)
        by_split[splits[where]] = values[where]
        tests[algorithm] = by_split[:, SCORES.index(arm)]
        validations[algorithm] = sign * by_split[:, SCORES.index(f"{arm}_validation")]
        chosen = {"arm": arm, "validation": means[f"{arm}_validation"], "test": means[arm]}
        rows.append({"algorithm": algorithm, "replicates": len(where)} | means | chosen)
    merit = _merit_on_shared_splits(pd.DataFrame(validations))
    rows.sort(key=lambda row: (-merit.get(row["algorithm"], -math.inf), row["algorithm"]))

    sizes = PairedGainEstimator(task, group["n_test"].mean(), group["n_train"].mean(), confidence)
    if has_fixed_splits(group).any():
        arms = [
            scores_by_replicate(group[group["algorithm"] == r["algorithm"]], r["arm"]) for r in rows
        ]
        gaps = [sizes.fixed(metric, other, arms[0]) for other in arms[1:]]
    else:
        pairs = [gain(metric, tests[r["algorithm"]], tests[rows[0]["algorithm"]]) for r in rows[1:]]
        gaps = [sizes.drawn(paired[~np.isnan(paired)]) for paired in pairs]
    is_useful = gain(metric, rows[0]["baseline"], rows[0]["test"]) >= NEGLIGIBLE
    rows[0] |= {
        "rank": 1,
        "behind": 0.0,
        "p_holm": math.nan,
        "standing": BEST if is_useful else USELESS,
    }
    adjusted = holm([gap.p_value for gap in gaps])
    for index, (gap, p_holm) in enumerate(zip(gaps, adjusted, strict=True), start=1):
        standing = (WORSE if gap.value > 0 else BETTER) if p_holm < 1 - confidence else TIED
        if standing == TIED and (
            rows[index]["algorithm"] not in merit
            or rows[index]["replicates"] < 2 <= rows[0]["replicates"]
        ):
            standing = INCOMPLETE
        rows[index] |= {"rank": index + 1, "behind": gap.value, "p_holm": p_holm}
        rows[index]["standing"] = standing
    return rows


def _merit_on_shared_splits(validations: pd.DataFrame) -> dict[str, float]:
    """Splits by algorithms, to the means of those with over half as many splits as the fullest."""
    counts = validations.count()
    eligible = validations.loc[:, counts > counts.max() / 2]
    shared = eligible.dropna()
    return dict((eligible if shared.empty else shared).mean())


def rank_across_datasets(
    replicates: pd.DataFrame, metric: str, families: Mapping[str, str], confidence: float
) -> tuple[Ranking, int] | None:
    """Default and tuned algorithms ranked on test scores, and the count of datasets behind it.

    Ranks need a full table. Algorithms that lack half of the datasets are left out, and then the
    splits that any other lacks. None when fewer than two datasets remain.
    """
    scored = replicates[replicates["metric"] == metric].dropna(subset=ARMS)
    covered = scored.groupby("algorithm")["dataset"].transform("nunique")
    scored = scored[covered > scored["dataset"].nunique() / 2]
    scored = scored.assign(**{arm: comparable(metric, scored[arm]) for arm in ARMS})
    wide = scored.pivot(index=["dataset", "replicate"], columns="algorithm", values=ARMS).dropna()
    wide.columns = [f"{algorithm} ({arm})" for arm, algorithm in wide.columns]
    by_dataset = wide.groupby("dataset").mean()
    if len(by_dataset) < 2:
        return None
    return rank_methods(family_means(by_dataset, families), 1 - confidence), len(by_dataset)
