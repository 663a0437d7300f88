"""This module ranks a run's models among those of the study that `compare_with` names.

Throughout, `ours` is this run's replicates.csv, and `theirs` is the compared study's.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.gains import ROUNDING, comparable, family_means, gain
from tuneworth.stats.intervals import over_families
from tuneworth.stats.ranks import Ranking, rank_methods

SPLIT_KEYS = ["dataset", "replicate"]
SPLIT_PROPERTIES = ["split_seed", "n_train", "n_test"]
# This precedes the name of an algorithm of the compared study, if this run uses that name too.
_COMPARED_PREFIX = "the compared "


class RankedModel(NamedTuple):
    """A RankedModel is an algorithm of either study, with its defaults or tuned by one search."""

    algorithm: str
    search: str  # This is the name of the search method, or `default` if there was no search.
    is_own: bool  # This is set for a model of this run.


@dataclass(frozen=True)
class JointRanking:
    """A JointRanking ranks the models of both studies together, and knows each by a label."""

    ranking: Ranking
    models: dict[str, RankedModel]
    scores: pd.DataFrame  # This has a row for each family, and a column for each ranked model.
    datasets: int
    new: list[str]  # These are this run's models, except those that repeat one of the other study.

    @property
    def unranked(self) -> list[str]:
        """These models have at most half as many scores as the most complete one, and no rank."""
        return [label for label in self.models if label not in self.scores]


def rank_jointly(
    ours: pd.DataFrame,
    theirs: pd.DataFrame,
    metric: str,
    families: Mapping[str, str],
    confidence: float,
) -> JointRanking | None:
    """Rank the models of both studies by test score, on the splits that all ranked models have.

    The result is None unless at least two models can be ranked, one of them from this run.
    """
    ours = ours[ours["metric"] == metric]
    theirs = theirs[theirs["metric"] == metric]
    _refuse_other_splits(ours, theirs)
    scores = _scores_by_model(ours, is_own=True)
    repeated = set()
    for model, their_scores in _scores_by_model(theirs, is_own=False).items():
        counterpart = model._replace(is_own=True)
        if counterpart in scores and _has_same_scores(scores[counterpart], their_scores):
            repeated.add(counterpart)
        else:
            scores[model] = their_scores
    models = {_label(model, scores): model for model in scores}
    splits = pd.MultiIndex.from_frame(ours[SPLIT_KEYS].drop_duplicates())
    table = pd.DataFrame({label: scores[model].reindex(splits) for label, model in models.items()})
    ranked = table.loc[:, table.count() > table.count().max() / 2].dropna()
    if ranked.empty or ranked.shape[1] < 2 or not any(models[label].is_own for label in ranked):
        return None
    by_dataset = ranked.apply(lambda column: comparable(metric, column)).groupby("dataset").mean()
    by_family = family_means(by_dataset, families)
    new = [label for label, model in models.items() if model.is_own and model not in repeated]
    ranking = rank_methods(by_family, 1 - confidence)
    return JointRanking(ranking, models, by_family, len(by_dataset), new)


def compared_study_rows(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the compared study's first search, on this run's splits and metrics.

    An algorithm that this run has too is dropped if its scores are the same, and renamed otherwise.
    """
    keys = [*SPLIT_KEYS, "metric"]
    first_search = theirs[theirs["search"] == theirs["search"].iloc[0]]
    rows = first_search.merge(ours[keys].drop_duplicates())
    for name in set(rows["algorithm"]) & set(ours["algorithm"]):
        our_scores = ours[ours["algorithm"] == name].set_index(keys)["tuned"]
        their_scores = rows[rows["algorithm"] == name].set_index(keys)["tuned"]
        if _has_same_scores(our_scores, their_scores):
            rows = rows[rows["algorithm"] != name]
        else:
            rows = rows.replace({"algorithm": {name: _COMPARED_PREFIX + name}})
    return rows


class SearchDifference(NamedTuple):
    """A SearchDifference is the mean gain of a new search over a search of the compared study."""

    search: str
    rival: str  # This is the search of the compared study.
    algorithms: list[str]  # The means cover these algorithms, which both searches tuned.
    validation: Estimate
    test: Estimate


def search_differences(
    ours: pd.DataFrame,
    theirs: pd.DataFrame,
    metric: str,
    families: Mapping[str, str],
    confidence: float,
) -> Iterator[SearchDifference]:
    """Yield the gain of each new search over each search of the compared study."""
    ours = ours[ours["metric"] == metric].dropna(subset="tuned")
    theirs = theirs[theirs["metric"] == metric].dropna(subset="tuned")
    pairs = ours.merge(theirs, on=[*SPLIT_KEYS, "algorithm"], suffixes=("", "_rival"))
    for (search, rival), rows in pairs.groupby(["search", "search_rival"], sort=False):
        if search in set(theirs["search"]):
            continue
        gains = pd.DataFrame(
            {
                "validation": gain(
                    metric, rows["tuned_validation_rival"], rows["tuned_validation"]
                ),
                "test": gain(metric, rows["tuned_rival"], rows["tuned"]),
            }
        )
        by_family = family_means(gains.groupby(rows["dataset"].to_numpy()).mean(), families)
        yield SearchDifference(
            search,
            rival,
            algorithms=list(rows["algorithm"].unique()),
            validation=over_families(by_family["validation"], confidence),
            test=over_families(by_family["test"], confidence),
        )


def _scores_by_model(replicates: pd.DataFrame, is_own: bool) -> dict[RankedModel, pd.Series]:
    """Return the test scores of each default and tuned model, indexed by dataset and replicate."""
    scores = {}
    for algorithm, rows in replicates.set_index(SPLIT_KEYS).groupby("algorithm", sort=False):
        scores[RankedModel(algorithm, DEFAULT_ARM, is_own)] = (
            rows["default"].groupby(SPLIT_KEYS).first()
        )
        for search, search_rows in rows.groupby("search", sort=False):
            scores[RankedModel(algorithm, search, is_own)] = search_rows["tuned"]
    return scores


def _has_same_scores(ours: pd.Series, theirs: pd.Series) -> bool:
    """Return whether two models score the same on all shared splits, and so count as one model."""
    differences = (ours - theirs).dropna()
    return not differences.empty and bool((differences.abs() < ROUNDING).all())


def _label(model: RankedModel, all_models: Collection[RankedModel]) -> str:
    """Return a label such as “SVC (bayesian)”, which is unique across both studies."""
    label = f"{model.algorithm} ({model.search})"
    if not model.is_own and model._replace(is_own=True) in all_models:
        return _COMPARED_PREFIX + label
    return label


def _refuse_other_splits(ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    """Raise a UserError if the two studies used different seeds or sizes for the same split."""
    both = pd.concat([ours, theirs]).dropna(subset=SPLIT_PROPERTIES)
    n_distinct = both.groupby(SPLIT_KEYS)[SPLIT_PROPERTIES].nunique().max(axis=1)
    if (n_distinct > 1).any():
        raise UserError(
            f"tuning.compare_with: the other study split {n_distinct.idxmax()[0]} differently, so "
            "a comparison would be unfair. Run that study to its end, with this one's data."
        )
