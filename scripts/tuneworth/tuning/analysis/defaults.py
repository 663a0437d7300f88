"""This module learns better default parameters from a study's trials, and evaluates them.

The evaluation is a cross-validation over families of related datasets: a default is tested only on
families that had no part in learning it.
"""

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

N_FAMILY_FOLDS = 5


def learn_defaults(plan: TuningPlan, algorithm: Algorithm) -> LearnedDefaults:
    """Return the algorithm's default learned on all datasets, and a held-out one for each."""
    metric = plan.settings.metrics.of(algorithm.task)[0]
    seed = plan.shared.seed
    trials = read_trials(plan, algorithm.name, metric)
    surrogates = DatasetSurrogates(trials, parse_space(algorithm.space), plan.families, seed)
    families = {name: plan.families[name] for name in trials}
    return LearnedDefaults(
        algorithm=algorithm.name,
        metric=metric,
        params=surrogates.best_overall(),
        held_out=held_out_defaults(surrogates, families, seed),
    )


def held_out_defaults(
    surrogates: DatasetSurrogates, families: Mapping[str, str], seed: int
) -> dict[str, Params]:
    """Return for each dataset the default learned without the fold that contains its family."""
    shuffled = sorted(set(families.values()), key=lambda name: derive_seed(seed, name))
    held_out: dict[str, Params] = {}
    for fold in range(min(N_FAMILY_FOLDS, len(shuffled))):
        excluded = set(shuffled[fold::N_FAMILY_FOLDS])
        params = surrogates.best_overall(without=excluded)
        if params is not None:
            held_out |= {name: params for name in families if families[name] in excluded}
    return held_out


def summarise_learned_gains(
    scores: pd.DataFrame, metric: str, families: Mapping[str, str], confidence: float
) -> Row:
    """Return the mean test gains of the learned default and of tuning over the library default.

    Only replicates with a score in all three of the columns `default`, `tuned` and `learned` count.
    """
    complete = scores.dropna(subset=["default", "tuned", "learned"])
    gains = pd.DataFrame(
        {
            column: gain(metric, complete["default"], complete[column])
            for column in ("learned", "tuned")
        }
    )
    by_family = family_means(gains.groupby(complete["dataset"].to_numpy()).mean(), families)
    counts = {
        "datasets": complete["dataset"].nunique(),
        "families": len(by_family),
        "failed": int(scores["learned"].isna().sum()),
        "fits": len(scores),
    }
    if complete.empty:
        return counts
    learned = over_families(by_family["learned"], confidence)
    tuning_gain = by_family["tuned"].mean()
    low, high = learned.ends
    return counts | {
        "default_gain": learned.value,
        "low": low,
        "high": high,
        "tuning_gain": tuning_gain,
        "share_recovered": learned.value / tuning_gain if tuning_gain > 0 else math.nan,
    }
