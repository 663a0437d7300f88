"""Better defaults, learned on some families of datasets and judged on the others."""

import math
from collections.abc import Mapping

import pandas as pd

from tuneworth.core.seeds import derive_seed
from tuneworth.core.struct import Params
from tuneworth.models.settings import Algorithm
from tuneworth.search.spaces import parse_space
from tuneworth.stats.gains import family_means, gain
from tuneworth.stats.intervals import over_families
from tuneworth.store.files import Row
from tuneworth.tuning.analysis.surrogate import read_trials
from tuneworth.tuning.analysis.tunability import DatasetSurrogates
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.records import LearnedDefaults

FOLDS = 5


def learn_defaults(plan: TuningPlan, algorithm: Algorithm) -> LearnedDefaults:
    metric, seed = plan.settings.metrics.of(algorithm.task)[0], plan.shared.seed
    trials = read_trials(plan, algorithm.name, metric)
    landscape = DatasetSurrogates(trials, parse_space(algorithm.space), plan.families, seed)
    families = {name: plan.families[name] for name in trials}
    return LearnedDefaults(
        algorithm=algorithm.name,
        metric=metric,
        params=landscape.best_overall(),
        held_out=held_out_defaults(landscape, families, seed),
    )


def held_out_defaults(
    landscape: DatasetSurrogates, families: Mapping[str, str], seed: int
) -> dict[str, Params]:
    """For each dataset, the default learned without the fold that holds its family."""
    shuffled = sorted(set(families.values()), key=lambda name: derive_seed(seed, name))
    held_out: dict[str, Params] = {}
    for fold in range(min(FOLDS, len(shuffled))):
        excluded = set(shuffled[fold::FOLDS])
        if (params := landscape.best_overall(without=excluded)) is not None:
            held_out |= {name: params for name in families if families[name] in excluded}
    return held_out


def summarise_learned_gains(
    scores: pd.DataFrame, metric: str, families: Mapping[str, str], confidence: float
) -> Row:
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
    low, high = learned.ends
    return counts | {
        "default_gain": learned.value,
        "low": low,
        "high": high,
        "tuning_gain": tuned,
        "share_recovered": learned.value / tuned if tuned > 0 else math.nan,
    }
