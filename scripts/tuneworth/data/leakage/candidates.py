"""The columns that may tie rows together or order them. Finding them fits no model."""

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
_UNIT_NAME = re.compile(
    r"(patient|subject|subj|participant|person|individual|respondent|volunteer|speaker|student"
    r"|child|animal|donor|customer|client|user|member|account|household|family|session)"
    r"( ?(id|no|nr|num|number|code|key|name))?|id"
)
_ID_NAME = re.compile(r"(.* )?(id|uuid)|id .*")
_TIME_NAME = re.compile(r"\b(time|timestamp|datetime|date|epoch|ts|t|day|week|month|year|yr)\b")
_BIRTH_NAME = re.compile(r"birth|\b(born|dob|built)\b")  # such a date is an age, and orders nothing
_EPOCH_SECONDS = (6e8, 2.5e9)  # from 1989 to 2049
_FEWEST_UNITS = 8
_FEWEST_GROUPS = 20
_FEWEST_REPEATS = 20  # with fewer, two splits differ by little but luck
_FEWEST_INSTANTS = 12  # the tuning study needs five windows, and folds before them
_MOST_UNDATED = 0.02  # a split by time leaves these rows out
_LARGEST_SHARE = 0.25  # of the rows, for one group or instant
_SCREENED_CELLS = 2_000_000
_MOST_OF_A_KIND = 2
_MOST_UNITS = 4


class CandidateKind(Enum):
    """What a column's values stand for."""

    UNIT = auto()  # such as patients. New rows bring new ones, so it is useless as a feature
    INSTANT = auto()  # new rows bring new ones too, but their calendar tells something
    LEVEL = auto()  # a fair feature, so only what a model learns through other columns can flatter


@dataclass(frozen=True, eq=False)
class SplitCandidate:
    splitter: str
    name: str
    values: Array
    meaning: CandidateKind


def named_candidate(
    splitter: str, name: str, values: Array, features: list[Feature]
) -> SplitCandidate:
    """For a column that the user splits by."""
    own = next((one for one in features if one.column.name == name), None)
    if splitter == TIME or (own and _may_be_time(*own)):
        return SplitCandidate(splitter, name, values, CandidateKind.INSTANT)
    return SplitCandidate(
        splitter, name, values, CandidateKind.LEVEL if own else CandidateKind.UNIT
    )


def time_candidates(features: list[Feature]) -> list[SplitCandidate]:
    """Those that the file is sorted by come first, and among those a date before its month."""
    found = [one for one in features if _may_be_time(*one)]
    found.sort(key=lambda one: (not _is_sorted(one.values, 0.8), -len(_sizes(one.values))))
    return [
        SplitCandidate(TIME, column.name, values, CandidateKind.INSTANT)
        for values, column in found[:_MOST_OF_A_KIND]
    ]


def group_candidates(features: list[Feature], y: Array, has_classes: bool) -> list[SplitCandidate]:
    """Units come first, and then the columns within which targets are most alike."""
    count = max(_SCREENED_CELLS // len(features), 1000)
    rows = np.random.default_rng(0).permutation(len(y))[:count]
    sampled = y[rows] if has_classes else np.asarray(pd.Series(y[rows]).rank())
    found = []
    for values, column in features:
        if (meaning := _meaning_as_group(values, column)) is None:
            continue
        likeness, pairs = _likeness(values[rows], sampled, has_classes)
        if meaning == CandidateKind.LEVEL and likeness * np.sqrt(pairs) < 2:
            continue
        if column.kind in ("category", "text") and likeness > 0.95:
            meaning = CandidateKind.UNIT  # each level has a single target
        found.append(
            (meaning.value, -likeness, SplitCandidate(GROUP, column.name, values, meaning))
        )
    found.sort(key=lambda entry: entry[:2])
    candidates = [candidate for *_, candidate in found]
    units = [one for one in candidates if one.meaning == CandidateKind.UNIT]
    return candidates[: max(_MOST_OF_A_KIND, min(len(units), _MOST_UNITS))]


def share_kept_together(inner: SplitCandidate, outer: SplitCandidate) -> float:
    """Return the share of the repeats within `inner`'s groups that stay in one group of `outer`.

    It is 1 for patients within hospitals, and near 0 where any patient may meet any rater.
    """
    pairs = pd.DataFrame({"inner": inner.values, "outer": outer.values}).dropna(subset="inner")
    largest = pairs.value_counts().groupby("inner").max()
    return float((largest - 1).sum() / max(len(pairs) - pairs["inner"].nunique(), 1))


def _meaning_as_group(values: Array, column: Column) -> CandidateKind | None:
    """None for a measurement, a column with no repeats, or an ordinary category."""
    if column.kind == "number" and np.nansum(values[:100] % 1):
        return None
    sizes, name = _sizes(values), _words(column.name)
    has_repeats = sizes.sum() - len(sizes) >= max(_FEWEST_REPEATS, 0.05 * sizes.sum())
    if len(sizes) < _FEWEST_UNITS or not has_repeats or _is_lumped(sizes):
        return None
    # An ordinary category has few levels, with many rows each.
    are_many = len(sizes) >= max(_FEWEST_GROUPS, sizes.mean())
    if _UNIT_NAME.fullmatch(name) or (are_many and _ID_NAME.fullmatch(name)):
        return CandidateKind.UNIT
    if len(sizes) >= _FEWEST_GROUPS and _may_be_time(values, column):
        return CandidateKind.INSTANT if are_many or column.kind == "date" else None
    return CandidateKind.LEVEL if are_many or _ID_NAME.fullmatch(name) else None


def _likeness(values: Array, y: Array, has_classes: bool) -> tuple[float, int]:
    """How much more alike the targets of equal values are than those of neighbouring values.

    It is near 0 for a quantity with a smooth effect, and 1 at the most. Also gives the number of
    pairs that it rests on.
    """
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    is_tie = np.diff(values[order]) == 0
    steps = np.diff(y[order]) != 0 if has_classes else np.diff(y[order]) ** 2
    if not (is_tie.any() and steps[~is_tie].any()):
        return 0.0, 0
    likeness = 1 - steps[is_tie].mean() / steps[~is_tie].mean()
    return float(likeness), int(min(is_tie.sum(), (~is_tie).sum()))


def _may_be_time(values: Array, column: Column) -> bool:
    name = _words(column.name)
    if column.kind in ("category", "text") or column.duration or _BIRTH_NAME.search(name):
        return False
    if np.isnan(values).mean() > _MOST_UNDATED:
        return False
    times = values[~np.isnan(values)]
    # A time of day spans less than a day too, but falls on day 0.
    is_time = (
        times.max() > 1 or times.min() < 0 if column.kind == "date" else _tells_time(times, name)
    )
    return (
        bool(is_time) and len(sizes := _sizes(times)) >= _FEWEST_INSTANTS and not _is_lumped(sizes)
    )


def _tells_time(numbers: Array, name: str) -> bool:
    """A name alone is too little: `time` is often a duration, and `year` that of a car's model."""
    low, high = numbers.min(), numbers.max()
    first, last = _EPOCH_SECONDS
    is_epoch = any(first * unit < low and high < last * unit for unit in (1, 1e3, 1e6, 1e9))
    if not _TIME_NAME.search(name):
        return is_epoch and _is_sorted(numbers, 1)
    if is_epoch or (YEARS.start * 1e4 < low and high < YEARS.stop * 1e4):  # as in 20240131
        return True
    if YEARS.start <= low and high < YEARS.stop:
        return _is_sorted(numbers, 0.8)  # a panel's years start anew with each unit
    steps = np.diff(np.unique(numbers))
    return _is_sorted(numbers, 1) and np.isclose(steps, np.median(steps)).mean() > 0.7


def _is_sorted(values: Array, share: float) -> bool:
    """Whether at least this share of the changes from row to row go one way."""
    steps = np.diff(values)
    up, down = np.sum(steps > 0), np.sum(steps < 0)
    return bool(max(up, down) >= share * (up + down))


def _sizes(values: Array) -> Array:
    return np.asarray(np.unique(values[~np.isnan(values)], return_counts=True)[1])


def _is_lumped(sizes: Array) -> bool:
    return bool(sizes.max() > _LARGEST_SHARE * sizes.sum())


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
