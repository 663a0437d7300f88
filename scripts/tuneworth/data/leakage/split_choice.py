"""This module chooses the group and time columns that a table must be split by."""

from dataclasses import replace

import numpy as np

from tuneworth.data.column_types.identifiers import find_identifiers, identifier_reason
from tuneworth.data.column_types.inference import ColumnReader
from tuneworth.data.column_types.roles import encode_groups, role_columns
from tuneworth.data.dataset import Array, Dataset, Feature
from tuneworth.data.features import source_features
from tuneworth.data.leakage import duplicates
from tuneworth.data.leakage.candidates import (
    CandidateKind,
    SplitCandidate,
    group_candidates,
    named_candidate,
    share_kept_together,
    time_candidates,
)
from tuneworth.data.leakage.optimism import measure_optimism
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import GROUP, TIME, DatasetOptions
from tuneworth.data.summary import SplitOptimism
from tuneworth.data.tables import without_columns

Leak = tuple[SplitCandidate, SplitOptimism]
# A column's groups count as nested in another's if this share of their repeats stays together.
_MIN_NESTED_SHARE = 0.9


def find_leaking_columns(
    dataset: Dataset, dropped: list[Feature], table: RawTable, options: DatasetOptions
) -> list[Leak]:
    """Return the columns that leak under a random split and must be held out, the worst first."""
    if not (candidates := _find_candidates(dataset, dropped, table, options)):
        return []
    features = source_features(dataset)
    names = {candidate.name for candidate in candidates}
    unused = find_identifiers(features, table, options).keys() - names
    if len(unused) < len(features):
        dataset = without_columns(dataset, unused)
    if options.duplicates in ("together", "drop") or duplicates.count_duplicates(dataset):
        # Duplicate rows would make every column seem to leak.
        rows = np.unique(duplicates.first_occurrences(dataset))
        leaks = _measure_leaks(dataset.take(rows), candidates, rows)
    else:
        leaks = _measure_leaks(dataset, candidates, np.arange(len(dataset.y)))
    held_out: list[Leak] = []
    for candidate, optimism in sorted(leaks, key=lambda leak: -leak[1].gap):
        if not any(_is_redundant(candidate, worse) for worse, _ in held_out):
            held_out.append((candidate, optimism))
    return held_out


def _measure_leaks(dataset: Dataset, candidates: list[SplitCandidate], rows: Array) -> list[Leak]:
    """Return the candidates that leak. `rows` selects the values that match the dataset's rows."""
    leaks = []
    time_column = None
    for candidate in candidates:
        if time_column and (candidate.splitter == TIME or candidate.name == time_column):
            # Only the first leaking time column is used. It already keeps equal times together.
            continue
        if optimism := measure_optimism(dataset, replace(candidate, values=candidate.values[rows])):
            leaks.append((candidate, optimism))
            time_column = candidate.name if candidate.splitter == TIME else time_column
    return leaks


def _is_redundant(candidate: SplitCandidate, worse: SplitCandidate) -> bool:
    """Return whether holding out the groups of `worse` removes the candidate's leakage as well.

    Holding out a hospital holds out its patients. And a column that is constant for each patient,
    such as an age, seems to leak only because it keeps patients together.
    """
    return candidate.splitter == worse.splitter == GROUP and (
        share_kept_together(candidate, worse) == 1
        or share_kept_together(worse, candidate) >= _MIN_NESTED_SHARE
    )


def _named_candidates(
    dataset: Dataset, table: RawTable, options: DatasetOptions
) -> list[SplitCandidate]:
    """Return the columns that the user splits by, whose effect on the score is reported."""
    features, reader = source_features(dataset), ColumnReader(table, options)
    candidates = [
        named_candidate(TIME, name, np.asarray(dataset.split_by, float), features)
        for name in role_columns(table, options, TIME, target="")
    ]
    for name in role_columns(table, options, GROUP, target=""):
        groups = encode_groups(reader.clean(table.frame[name]), warnings=[])
        candidates.append(named_candidate(GROUP, name, groups.astype(float), features))
    return candidates


def _find_candidates(
    dataset: Dataset, dropped: list[Feature], table: RawTable, options: DatasetOptions
) -> list[SplitCandidate]:
    """Return the columns to test for leakage. If the user names any, no others are sought."""
    if options.split_columns:
        return _named_candidates(dataset, table, options)
    features = source_features(dataset) + dropped
    times = time_candidates(features)
    if TIME in options.overrides:
        declined = {candidate.name for candidate in times}
        times = []
        features = [feature for feature in features if feature.column.name not in declined]
    if GROUP in options.overrides or not features:
        return times
    return times + group_candidates(features, dataset.y, bool(dataset.labels))


def options_holding_out(
    leaks: list[SplitCandidate], dataset: Dataset, options: DatasetOptions
) -> DatasetOptions:
    """Return the options that hold out all of these columns."""
    if times := [leak.name for leak in leaks if leak.splitter == TIME]:
        options = options.but(time=times[0], stratify=False)
    if not (groups := [leak for leak in leaks if leak.splitter == GROUP]):
        return options
    # A `group` is normally left out, but a date or a postcode is still useful as a feature.
    features = {
        feature.column.name
        for feature in source_features(dataset)
        if not identifier_reason(*feature)
    }
    useful = [
        leak.name for leak in groups if leak.kind != CandidateKind.ENTITY and leak.name in features
    ]
    return options.but(group=[leak.name for leak in groups], keep=options.keep + useful)
