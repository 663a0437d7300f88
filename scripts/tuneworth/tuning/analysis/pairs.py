"""The gain of one model over another on one dataset, with the interval that its splits allow."""

import json
import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tuneworth.stats.estimate import Estimate
from tuneworth.stats.gains import Floats, gain
from tuneworth.stats.intervals import TestedEstimate, over_splits, over_test_file

# Of replicates.csv. They are empty where every replicate draws a split of its own.
FIXED_SPLIT_COLUMNS = ["window", "default_jackknife", "tuned_jackknife"]


@dataclass(frozen=True)
class PairedGainEstimator:
    task: str
    n_test: float
    n_train: float
    confidence: float

    @property
    def ratio(self) -> float:
        return self.n_test / self.n_train

    @property
    def step(self) -> float:
        """The least by which a test score can move."""
        return 1 / self.n_test if self.task == "classification" else 0.0

    def drawn(self, gains: Floats) -> TestedEstimate:
        return over_splits(gains, self.ratio, self.confidence, self.step)

    def fixed(self, metric: str, before: pd.DataFrame, after: pd.DataFrame) -> TestedEstimate:
        """Replicates that test the same rows are no more evidence on other rows than one is."""
        pairs = before.add_suffix("_before").join(after, how="inner")
        gains = gain(metric, pairs["score_before"], pairs["score"])
        if pairs.empty or pairs["window"].notna().any():
            by_window = pd.Series(gains).groupby(pairs["window"].to_numpy()).mean()
            return self.drawn(by_window.to_numpy())
        scores = [list(map(json.loads, pairs[key])) for key in ("jackknife_before", "jackknife")]
        jackknife = gain(metric, *np.array(scores, float))
        return over_test_file(gains, jackknife, self.confidence, self.step)

    def fixed_over_constant(self, metric: str, replicates: pd.DataFrame, arm: str) -> Estimate:
        """A constant's score has no jackknife, so it is the same without any block of rows."""
        model = scores_by_replicate(replicates, arm)
        scores = replicates.set_index("replicate")["baseline"].loc[model.index]
        blocks = [len(json.loads(one)) for one in model["jackknife"].dropna() if one]
        same = [json.dumps([score] * max(blocks, default=0)) for score in scores]
        lead = self.fixed(metric, model.assign(score=scores, jackknife=same), model)
        if lead.margin is None or self.task == "regression" or not blocks:
            return lead
        # A constant's accuracy varies with the rows too, about as much as a useless model's.
        return Estimate.around(lead.value, math.sqrt(2) * lead.margin)


def has_fixed_splits(replicates: pd.DataFrame) -> pd.Series:
    return (
        replicates.reindex(columns=FIXED_SPLIT_COLUMNS)
        .pipe(lambda cells: cells.notna() & cells.ne(""))
        .any(axis=1)
    )


def scores_by_replicate(replicates: pd.DataFrame, arm: str) -> pd.DataFrame:
    """One algorithm's scored replicates, as `Splits.fixed` takes them."""
    columns = {arm: "score", "window": "window", f"{arm}_jackknife": "jackknife"}
    return (
        replicates.set_index("replicate")[list(columns)]
        .rename(columns=columns)
        .dropna(subset="score")
    )
