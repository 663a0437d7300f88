"""Better defaults, learned on some families of datasets and judged on the others."""

import math
from collections.abc import Mapping

import pandas as pd

from tuneworth.analysis.gains import family_means, gain
from tuneworth.analysis.intervals import over_families
from tuneworth.analysis.surrogate import Trials
from tuneworth.analysis.tunability import learn_default
from tuneworth.core.records import Record
from tuneworth.core.seeds import derive_seed
from tuneworth.core.spaces import Params, Space

FOLDS = 5


def held_out_defaults(
    trials: Mapping[str, Trials], space: Space, families: Mapping[str, str], seed: int
) -> dict[str, Params]:
    """For each dataset, the default learned without the fold that holds its family."""
    shuffled = sorted({families[name] for name in trials}, key=lambda name: derive_seed(seed, name))
    held_out: dict[str, Params] = {}
    for fold in range(min(FOLDS, len(shuffled))):
        excluded = set(shuffled[fold::FOLDS])
        others = {name: trials[name] for name in trials if families[name] not in excluded}
        if (params := learn_default(others, space, families, seed)) is not None:
            held_out |= {name: params for name in trials if name not in others}
    return held_out


def judge_defaults(
    scores: pd.DataFrame, metric: str, families: Mapping[str, str], confidence: float
) -> Record:
    """Mean test gains over the library's default, on the replicates that have all three scores."""
    whole = scores.dropna(subset=["default", "tuned", "learned"])
    gains = pd.DataFrame(
        {arm: gain(metric, whole["default"], whole[arm]) for arm in ("learned", "tuned")}
    )
    by_family = family_means(gains.groupby(whole["dataset"].to_numpy()).mean(), families)
    counts = {
        "datasets": whole["dataset"].nunique(),
        "families": len(by_family),
        "failed": int(scores["learned"].isna().sum()),
    }
    if whole.empty:
        return counts
    learned, tuned = over_families(by_family["learned"], confidence), by_family["tuned"].mean()
    return counts | {
        "default_gain": learned.mean,
        "low": learned.low,
        "high": learned.high,
        "tuning_gain": tuned,
        "share_recovered": learned.mean / tuned if tuned > 0 else math.nan,
    }
