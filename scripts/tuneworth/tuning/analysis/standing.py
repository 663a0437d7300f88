"""This run's algorithms and searches, ranked among those of the study that it joins."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.gains import ROUNDING, comparable, family_means, gain
from tuneworth.stats.intervals import over_families
from tuneworth.stats.ranks import Ranking, rank_methods

SPLIT = ["dataset", "replicate"]
SPLIT_FACTS = ["split_seed", "n_train", "n_test"]
_SEARCHED_SCORES = ("tuned_validation", "tuned")
_NAMESAKE = "the compared "  # before the name of their algorithm, where ours has the same


class RankedModel(NamedTuple):
    algorithm: str
    arm: str  # `default`, or a search
    is_own: bool


@dataclass(frozen=True)
class JointRanking:
    ranking: Ranking  # of the entrants, by their labels
    entrants: dict[str, RankedModel]
    scores: pd.DataFrame  # of the ranked entrants, by family
    datasets: int
    new: list[str]  # our entrants, less those that only repeat one of theirs

    @property
    def unranked(self) -> list[str]:
        """They lack a score on half of the splits or more."""
        return [label for label in self.entrants if label not in self.scores]


def rank_jointly(
    ours: pd.DataFrame,
    theirs: pd.DataFrame,
    metric: str,
    families: Mapping[str, str],
    confidence: float,
) -> JointRanking | None:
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
    return JointRanking(ranking, entrants, by_family, len(by_dataset), new)


def compared_study_rows(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Their first search's rows on our splits and metrics, without what we have only repeated."""
    keys = [*SPLIT, "metric"]
    first = theirs[theirs["search"] == theirs["search"].iloc[0]]
    rows = first.merge(ours[keys].drop_duplicates())
    for name in set(rows["algorithm"]) & set(ours["algorithm"]):
        tuned = (one[one["algorithm"] == name].set_index(keys)["tuned"] for one in (ours, rows))
        if _repeats(*tuned):
            rows = rows[rows["algorithm"] != name]
        else:
            rows = rows.replace({"algorithm": {name: _NAMESAKE + name}})
    return rows


class SearchDifference(NamedTuple):
    """Of one of our searches over one of theirs, on the algorithms that both tuned."""

    search: str
    rival: str
    algorithms: list[str]
    validation: Estimate
    test: Estimate


def search_differences(
    ours: pd.DataFrame,
    theirs: pd.DataFrame,
    metric: str,
    families: Mapping[str, str],
    confidence: float,
) -> Iterator[SearchDifference]:
    ours, theirs = (
        rows[rows["metric"] == metric].dropna(subset="tuned") for rows in (ours, theirs)
    )
    both = ours.merge(theirs, on=[*SPLIT, "algorithm"], suffixes=("", "_rival"))
    for (search, rival), rows in both.groupby(["search", "search_rival"], sort=False):
        if search not in set(theirs["search"]):
            gaps = pd.DataFrame(
                {on: gain(metric, rows[f"{on}_rival"], rows[on]) for on in _SEARCHED_SCORES}
            )
            means = family_means(gaps.groupby(rows["dataset"].to_numpy()).mean(), families)
            leads = (over_families(means[on], confidence) for on in _SEARCHED_SCORES)
            yield SearchDifference(search, rival, list(rows["algorithm"].unique()), *leads)


def _scores(replicates: pd.DataFrame, is_own: bool) -> dict[RankedModel, pd.Series]:
    scores = {}
    for algorithm, rows in replicates.set_index(SPLIT).groupby("algorithm", sort=False):
        scores[RankedModel(algorithm, DEFAULT_ARM, is_own)] = rows["default"].groupby(SPLIT).first()
        for search, searched in rows.groupby("search", sort=False):
            scores[RankedModel(algorithm, search, is_own)] = searched["tuned"]
    return scores


def _repeats(ours: pd.Series, theirs: pd.Series | None) -> bool:
    """Whether both runs fitted the same models, which must not take two places."""
    gaps = pd.Series() if theirs is None else (ours - theirs).dropna()
    return not gaps.empty and bool((gaps.abs() < ROUNDING).all())


def _label(entrant: RankedModel, others: Mapping[RankedModel, pd.Series]) -> str:
    has_namesake = not entrant.is_own and entrant._replace(is_own=True) in others
    return f"{_NAMESAKE * has_namesake}{entrant.algorithm} ({entrant.arm})"


def _refuse_other_splits(ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    both = pd.concat([ours, theirs]).dropna(subset=SPLIT_FACTS)
    kinds = both.groupby(SPLIT)[SPLIT_FACTS].nunique().max(axis=1)
    if (kinds > 1).any():
        raise UserError(
            f"tuning.compare_with: the other study split {kinds.idxmax()[0]} differently, so a "
            "comparison would be unfair. Run that study to its end, with this one's data."
        )
