"""This module finds the columns that may group or order the rows, without fitting a model."""

import re
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pandas as pd

from tuneworth.data.column_types.identifiers import YEARS
from tuneworth.data.dataset import Array, Feature
from tuneworth.data.settings import GROUP, TIME
from tuneworth.data.summary import Column

# Names are matched as lower-case words with spaces between them.
_ENTITY_NAME = re.compile(
    r"(patient|subject|subj|participant|person|individual|respondent|volunteer|speaker|student"
    r"|child|animal|donor|customer|client|user|member|account|household|family|session)"
    r"( ?(id|no|nr|num|number|code|key|name))?|id"
)
_ID_NAME = re.compile(r"(.* )?(id|uuid)|id .*")
_TIME_NAME = re.compile(r"\b(time|timestamp|datetime|date|epoch|ts|t|day|week|month|year|yr)\b")
# Such a date is an age in disguise, and does not order the rows.
_BIRTH_NAME = re.compile(r"birth|\b(born|dob|built)\b")
_EPOCH_SECONDS = (6e8, 2.5e9)  # These are Unix times from 1989 to 2049.
_MIN_ENTITIES = 8
_MIN_GROUPS = 20
_MIN_REPEATS = 20  # With fewer repeated values, two splits differ mostly by chance.
_MIN_DISTINCT_TIMES = 12  # The tuning study needs five test windows, and folds before them.
_MAX_MISSING_TIMES = 0.02  # This is a share of the rows, which a time split would leave out.
_MAX_GROUP_SHARE = 0.25  # No group or time may hold more than this share of the rows.
_SCREENED_CELLS = 2_000_000
_MAX_CANDIDATES = 2
_MAX_ENTITY_CANDIDATES = 4


class CandidateKind(Enum):
    """This says what a candidate column's values identify, in the order of their priority."""

    # These are IDs, as of patients. New rows have new IDs, so the column is useless as a feature.
    ENTITY = auto()
    TIMESTAMP = auto()  # New rows have new times, but the calendar is still informative.
    # This is a legitimate feature, so it leaks only if the other columns reveal its groups.
    CATEGORY = auto()


@dataclass(frozen=True, eq=False)
class SplitCandidate:
    """A SplitCandidate is a column by which the table might have to be split."""

    splitter: str  # This is GROUP or TIME.
    name: str
    values: Array
    kind: CandidateKind


def named_candidate(
    splitter: str, name: str, values: Array, features: list[Feature]
) -> SplitCandidate:
    """Return the candidate for a column that the user gave as the `group` or the `time`."""
    named = next((feature for feature in features if feature.column.name == name), None)
    if splitter == TIME or (named and _may_be_time(*named)):
        return SplitCandidate(splitter, name, values, CandidateKind.TIMESTAMP)
    return SplitCandidate(
        splitter, name, values, CandidateKind.CATEGORY if named else CandidateKind.ENTITY
    )


def time_candidates(features: list[Feature]) -> list[SplitCandidate]:
    """Return the likeliest time columns: first those in sorted order, and then the finest."""
    found = [feature for feature in features if _may_be_time(*feature)]
    found.sort(
        key=lambda feature: (
            not _is_sorted(feature.values, 0.8),
            -len(_group_sizes(feature.values)),
        )
    )
    return [
        SplitCandidate(TIME, column.name, values, CandidateKind.TIMESTAMP)
        for values, column in found[:_MAX_CANDIDATES]
    ]


def group_candidates(features: list[Feature], y: Array, has_classes: bool) -> list[SplitCandidate]:
    """Return the likeliest group columns: first IDs, and then by how alike their targets are."""
    count = max(_SCREENED_CELLS // len(features), 1000)
    rows = np.random.default_rng(0).permutation(len(y))[:count]
    sampled = y[rows] if has_classes else np.asarray(pd.Series(y[rows]).rank())
    found = []
    for values, column in features:
        if (kind := _kind_as_group(values, column)) is None:
            continue
        similarity, pairs = _within_group_similarity(values[rows], sampled, has_classes)
        if kind == CandidateKind.CATEGORY and similarity * np.sqrt(pairs) < 2:
            continue
        if column.kind in ("category", "text") and similarity > 0.95:
            kind = CandidateKind.ENTITY  # Each level has a single target, as an ID does.
        found.append((kind.value, -similarity, SplitCandidate(GROUP, column.name, values, kind)))
    found.sort(key=lambda entry: entry[:2])
    candidates = [candidate for *_, candidate in found]
    entities = [candidate for candidate in candidates if candidate.kind == CandidateKind.ENTITY]
    return candidates[: max(_MAX_CANDIDATES, min(len(entities), _MAX_ENTITY_CANDIDATES))]


def share_kept_together(inner: SplitCandidate, outer: SplitCandidate) -> float:
    """Return the share of the repeats within `inner`'s groups that stay in one group of `outer`.

    It is 1 for patients within hospitals, and near 0 where any patient may meet any rater.
    """
    pairs = pd.DataFrame({"inner": inner.values, "outer": outer.values}).dropna(subset="inner")
    largest = pairs.value_counts().groupby("inner").max()
    return float((largest - 1).sum() / max(len(pairs) - pairs["inner"].nunique(), 1))


def _kind_as_group(values: Array, column: Column) -> CandidateKind | None:
    """Return the column's kind, or None for a measurement, a unique value or a plain category."""
    if column.kind == "number" and np.nansum(values[:100] % 1):
        return None
    sizes, name = _group_sizes(values), _name_as_words(column.name)
    has_repeats = sizes.sum() - len(sizes) >= max(_MIN_REPEATS, 0.05 * sizes.sum())
    if len(sizes) < _MIN_ENTITIES or not has_repeats or _has_dominant_group(sizes):
        return None
    # An ordinary category has few levels, with many rows each.
    are_many = len(sizes) >= max(_MIN_GROUPS, sizes.mean())
    if _ENTITY_NAME.fullmatch(name) or (are_many and _ID_NAME.fullmatch(name)):
        return CandidateKind.ENTITY
    if len(sizes) >= _MIN_GROUPS and _may_be_time(values, column):
        return CandidateKind.TIMESTAMP if are_many or column.kind == "date" else None
    return CandidateKind.CATEGORY if are_many or _ID_NAME.fullmatch(name) else None


def _within_group_similarity(values: Array, y: Array, has_classes: bool) -> tuple[float, int]:
    """Return how much more alike the targets are for equal values than for adjacent values.

    The similarity is near 0 for a feature with a smooth effect, and at most 1. The second result is
    the number of pairs of rows that it is based on.
    """
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    is_tie = np.diff(values[order]) == 0
    steps = np.diff(y[order]) != 0 if has_classes else np.diff(y[order]) ** 2
    if not (is_tie.any() and steps[~is_tie].any()):
        return 0.0, 0
    similarity = 1 - steps[is_tie].mean() / steps[~is_tie].mean()
    return float(similarity), int(min(is_tie.sum(), (~is_tie).sum()))


def _may_be_time(values: Array, column: Column) -> bool:
    """Return whether a column holds dates or time-like numbers that a time split could use."""
    name = _name_as_words(column.name)
    if column.kind in ("category", "text") or column.duration or _BIRTH_NAME.search(name):
        return False
    if np.isnan(values).mean() > _MAX_MISSING_TIMES:
        return False
    times = values[~np.isnan(values)]
    # A time of day without a date lies between 0 and 1, and is ruled out.
    is_time = (
        times.max() > 1 or times.min() < 0
        if column.kind == "date"
        else _numbers_are_times(times, name)
    )
    return (
        bool(is_time)
        and len(sizes := _group_sizes(times)) >= _MIN_DISTINCT_TIMES
        and not _has_dominant_group(sizes)
    )


def _numbers_are_times(numbers: Array, name: str) -> bool:
    """Return whether numbers look like Unix times, dates, years or a counter of periods.

    The name alone is too little: `time` is often a duration, and `year` that of a car's model.
    """
    low, high = numbers.min(), numbers.max()
    first, last = _EPOCH_SECONDS
    is_epoch = any(first * unit < low and high < last * unit for unit in (1, 1e3, 1e6, 1e9))
    if not _TIME_NAME.search(name):
        return is_epoch and _is_sorted(numbers, 1)
    # The second case is a date such as 20240131.
    if is_epoch or (YEARS.start * 1e4 < low and high < YEARS.stop * 1e4):
        return True
    if YEARS.start <= low and high < YEARS.stop:
        return _is_sorted(numbers, 0.8)  # In panel data, the years start again for each entity.
    steps = np.diff(np.unique(numbers))
    return _is_sorted(numbers, 1) and np.isclose(steps, np.median(steps)).mean() > 0.7


def _is_sorted(values: Array, share: float) -> bool:
    """Return whether at least this share of the changes from row to row go in one direction."""
    steps = np.diff(values)
    up, down = np.sum(steps > 0), np.sum(steps < 0)
    return bool(max(up, down) >= share * (up + down))


def _group_sizes(values: Array) -> Array:
    return np.asarray(np.unique(values[~np.isnan(values)], return_counts=True)[1])


def _has_dominant_group(sizes: Array) -> bool:
    return bool(sizes.max() > _MAX_GROUP_SHARE * sizes.sum())


def _name_as_words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
