"""This run's algorithms and searches, ranked among those of the study that it joins."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.gains import ROUNDING, comparable, family_means
from tuneworth.stats.intervals import over_families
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
    scores: pd.DataFrame  # of the ranked entrants, by family
    datasets: int
    new: list[str]  # our entrants, less those that only repeat one of theirs

    @property
    def unranked(self) -> list[str]:
        """They lack a score on half of the splits or more."""
        return [label for label in self.entrants if label not in self.scores]

    def leads(self, search: str, confidence: float) -> dict[str, Estimate]:
        """Of one of our searches over each of theirs, on the algorithms that both tuned."""
        ranked = {self.entrants[label]: self.scores[label] for label in self.scores}
        gaps = defaultdict(list)
        for rival, theirs in ranked.items():
            ours = ranked.get(Entrant(rival.algorithm, search, is_own=True))
            is_rival = not rival.is_own and DEFAULT_ARM not in (rival.arm, search)
            if ours is not None and is_rival and rival.arm != search:
                gaps[rival.arm].append(ours - theirs)
        return {arm: over_families(np.mean(each, axis=0), confidence) for arm, each in gaps.items()}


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
    own, others = _scores(ours, is_own=True), _scores(theirs, is_own=False)
    repeated = [one for one in own if _repeats(own[one], others.get(one._replace(is_own=False)))]
    scores = own | {one: others[one] for one in others if one._replace(is_own=True) not in repeated}
    entrants = {_label(entrant, scores): entrant for entrant in scores}
    splits = pd.MultiIndex.from_frame(ours[SPLIT].drop_duplicates())
    table = pd.DataFrame({label: scores[one].reindex(splits) for label, one in entrants.items()})
    ranked = table.loc[:, table.count() > table.count().max() / 2].dropna()
    if ranked.empty or ranked.shape[1] < 2 or not any(entrants[name].is_own for name in ranked):
        return None
    by_dataset = ranked.apply(lambda column: comparable(metric, column)).groupby("dataset").mean()
    by_family = family_means(by_dataset, families)
    new = [label for label, one in entrants.items() if one.is_own and one not in repeated]
    ranking = rank_methods(by_family, 1 - confidence)
    return Standing(ranking, entrants, by_family, len(by_dataset), new)


def _scores(replicates: pd.DataFrame, is_own: bool) -> dict[Entrant, pd.Series]:
    scores = {}
    for algorithm, rows in replicates.set_index(SPLIT).groupby("algorithm", sort=False):
        scores[Entrant(algorithm, DEFAULT_ARM, is_own)] = rows["default"].groupby(SPLIT).first()
        for search, searched in rows.groupby("search", sort=False):
            scores[Entrant(algorithm, search, is_own)] = searched["tuned"]
    return scores


def _repeats(ours: pd.Series, theirs: pd.Series | None) -> bool:
    """Whether both runs fitted the same models, which must not take two places."""
    gaps = pd.Series() if theirs is None else (ours - theirs).dropna()
    return not gaps.empty and bool((gaps.abs() < ROUNDING).all())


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
