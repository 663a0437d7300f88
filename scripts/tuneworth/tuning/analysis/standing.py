"""This run's algorithms and searches, ranked among those of the study that it joins."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.stats.gains import comparable, family_means
from tuneworth.stats.ranks import Ranking, rank_methods

SPLIT = ["dataset", "replicate"]
SPLIT_FACTS = ["split_seed", "n_train", "n_test"]


class Entrant(NamedTuple):
    algorithm: str
    arm: str  # `default`, or a search
    is_own: bool


@dataclass(frozen=True)
class Standing:
    ranking: Ranking  # of the entrants, by their labels
    entrants: dict[str, Entrant]
    datasets: int
    unranked: list[Entrant]  # they lack a score on half of the splits or more


def rank_among(
    ours: pd.DataFrame,
    theirs: pd.DataFrame,
    metric: str,
    families: Mapping[str, str],
    confidence: float,
) -> Standing | None:
    """By test score, on the splits that every entrant has. None if one side has no scores."""
    ours, theirs = (rows[rows["metric"] == metric] for rows in (ours, theirs))
    _refuse_other_splits(ours, theirs)
    own = _scores(ours, is_own=True)
    scores = own | {
        entrant: column
        for entrant, column in _scores(theirs, is_own=False).items()
        if not _repeats(own.get(entrant._replace(is_own=True)), column)
    }
    entrants = {_label(entrant, scores): entrant for entrant in scores}
    splits = pd.MultiIndex.from_frame(ours[SPLIT].drop_duplicates())
    table = pd.DataFrame({label: scores[one].reindex(splits) for label, one in entrants.items()})
    ranked = table.loc[:, table.count() > table.count().max() / 2].dropna()
    if ranked.empty or ranked.shape[1] < 2 or not any(entrants[name].is_own for name in ranked):
        return None
    by_dataset = ranked.apply(lambda column: comparable(metric, column)).groupby("dataset").mean()
    return Standing(
        rank_methods(family_means(by_dataset, families), 1 - confidence),
        entrants,
        len(by_dataset),
        [entrant for label, entrant in entrants.items() if label not in ranked],
    )


def _scores(replicates: pd.DataFrame, is_own: bool) -> dict[Entrant, pd.Series]:
    scores = {}
    for algorithm, rows in replicates.set_index(SPLIT).groupby("algorithm", sort=False):
        scores[Entrant(algorithm, DEFAULT_ARM, is_own)] = rows["default"].groupby(SPLIT).first()
        for search, searched in rows.groupby("search", sort=False):
            scores[Entrant(algorithm, search, is_own)] = searched["tuned"]
    return scores


def _repeats(ours: pd.Series | None, theirs: pd.Series) -> bool:
    """Whether both runs fitted the same models, which must not take two places."""
    return ours is not None and np.allclose(
        ours, theirs.reindex(ours.index), rtol=0, atol=1e-9, equal_nan=True
    )


def _label(entrant: Entrant, others: Mapping[Entrant, pd.Series]) -> str:
    has_namesake = not entrant.is_own and entrant._replace(is_own=True) in others
    return f"{'the compared ' * has_namesake}{entrant.algorithm} ({entrant.arm})"


def _refuse_other_splits(ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    both = pd.concat([ours, theirs]).dropna(subset=SPLIT_FACTS)
    kinds = both.groupby(SPLIT)[SPLIT_FACTS].nunique().max(axis=1)
    if (kinds > 1).any():
        raise UserError(
            f"tuning.compare_with: the other study split {kinds.idxmax()[0]} differently, so a "
            "comparison would be unfair. Run that study to its end, with this one's data."
        )
