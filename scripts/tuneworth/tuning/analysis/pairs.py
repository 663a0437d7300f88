"""This module estimates one model's gain over another on a single dataset, with an interval.

The interval depends on whether the replicates draw random splits, or test on fixed rows: either
time windows or a test file.
"""

import json
import math
from dataclasses import dataclass

import pandas as pd

from tuneworth.stats.estimate import Estimate
from tuneworth.stats.gains import Floats, gain
from tuneworth.stats.intervals import TestedEstimate, over_splits, over_test_file

# These columns of replicates.csv are empty if every replicate draws its own random split.
FIXED_SPLIT_COLUMNS = ["window", "default_jackknife", "tuned_jackknife"]


@dataclass(frozen=True)
class GainCalculator:
    """A GainCalculator estimates mean gains, with intervals, from one dataset's paired scores."""

    task: str
    n_test: float
    n_train: float
    confidence: float

    @property
    def test_ratio(self) -> float:
        return self.n_test / self.n_train

    @property
    def score_step(self) -> float:
        """One test row changes accuracy by this much. A regression score has no such step."""
        return 1 / self.n_test if self.task == "classification" else 0.0

    def over_random_splits(self, gains: Floats) -> TestedEstimate:
        """Estimate the mean of one gain per split, allowing for the overlap between splits."""
        return over_splits(gains, self.test_ratio, self.confidence, self.score_step)

    def over_fixed_splits(
        self, metric: str, before: pd.DataFrame, after: pd.DataFrame
    ) -> TestedEstimate:
        """Estimate the gain of `after` over `before`, both from `scores_by_replicate`.

        Replicates that test the same rows are not independent. So with time windows each window
        counts once, and with a test file the interval uses a jackknife over the file's rows.
        """
        pairs = before.add_suffix("_before").join(after, how="inner")
        gains = gain(metric, pairs["score_before"], pairs["score"])
        if pairs.empty or pairs["window"].notna().any():
            by_window = pd.Series(gains).groupby(pairs["window"].to_numpy()).mean()
            return self.over_random_splits(by_window.to_numpy())
        jackknife_before = [json.loads(text) for text in pairs["jackknife_before"]]
        jackknife_after = [json.loads(text) for text in pairs["jackknife"]]
        jackknife = gain(metric, jackknife_before, jackknife_after)
        return over_test_file(gains, jackknife, self.confidence, self.score_step)

    def over_baseline_on_fixed_splits(
        self, metric: str, replicates: pd.DataFrame, variant: str
    ) -> Estimate:
        """Estimate the gain of the `default` or the `tuned` model over a constant prediction.

        No jackknife scores are stored for the constant, so its score is taken to be the same
        whichever block of test rows is left out.
        """
        model = scores_by_replicate(replicates, variant)
        scores = replicates.set_index("replicate")["baseline"].loc[model.index]
        block_counts = [len(json.loads(text)) for text in model["jackknife"].dropna() if text]
        n_blocks = max(block_counts, default=0)
        jackknives = [json.dumps([score] * n_blocks) for score in scores]
        baseline = model.assign(score=scores, jackknife=jackknives)
        estimate = self.over_fixed_splits(metric, baseline, model)
        if estimate.margin is None or self.task == "regression" or not block_counts:
            return estimate
        # A constant's accuracy does vary with the test rows, about as much as that of a model with
        # no skill. Doubling the variance allows for that.
        return Estimate.around(estimate.value, math.sqrt(2) * estimate.margin)


def has_fixed_splits(replicates: pd.DataFrame) -> pd.Series:
    """Return for each replicate whether it was tested on a time window or on a test file."""
    cells = replicates.reindex(columns=FIXED_SPLIT_COLUMNS)
    return (cells.notna() & cells.ne("")).any(axis=1)


def scores_by_replicate(replicates: pd.DataFrame, variant: str) -> pd.DataFrame:
    """Return the `default` or `tuned` test scores of one algorithm, indexed by replicate.

    The columns are `score`, `window` and `jackknife`. Replicates without a score are dropped.
    """
    columns = {variant: "score", "window": "window", f"{variant}_jackknife": "jackknife"}
    return (
        replicates.set_index("replicate")[list(columns)]
        .rename(columns=columns)
        .dropna(subset="score")
    )
