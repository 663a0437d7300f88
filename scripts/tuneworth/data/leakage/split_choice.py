"""This module chooses the group and time columns that a table must be split by."""

from dataclasses import replace

import numpy as np

from tuneworth.data.column_types.identifiers import find_identifiers, identifier_reason
from tuneworth.data.column_types.inference import ColumnReader
from tuneworth.data.column_types.roles import encode_groups, role_columns
from tuneworth.data.dataset import Dataset, Feature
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

_NEARLY_NESTED = 0.9


def find_leaking_columns(
    dataset: Dataset, dropped: list[Feature], table: RawTable, options: DatasetOptions
) -> list[tuple[SplitCandidate, SplitOptimism]]:
    """Return the columns that leak under a random split and must be held out, the worst first."""
    if not (candidates := _candidates(dataset, dropped, table, options)):
        return []
    unused = find_identifiers(source_features(dataset), table, options).keys() - {
        one.name for one in candidates
    }
    if len(unused) < len(source_features(dataset)):
        dataset = without_columns(dataset, unused)
    rows = np.arange(len(dataset.y))
    if options.duplicates in ("together", "drop") or duplicates.count_duplicates(dataset):
        rows = np.unique(
            duplicates.first_occurrences(dataset)
        )  # or any column would seem to tie rows
        dataset = dataset.take(rows)
    leaks: list[tuple[SplitCandidate, SplitOptimism]] = []
    time = None
    for candidate in candidates:
        if time and (candidate.splitter == TIME or candidate.name == time):
            continue  # the first time that leaks stands, and keeps each instant whole
        if found := measure_optimism(dataset, replace(candidate, values=candidate.values[rows])):
            leaks.append((candidate, found))
            time = candidate.name if candidate.splitter == TIME else time
    held_out: list[tuple[SplitCandidate, SplitOptimism]] = []
    for candidate, found in sorted(leaks, key=lambda pair: -pair[1].gap):
        if not any(_is_same_leak(candidate, worse) for worse, _ in held_out):
            held_out.append((candidate, found))
    return held_out


def _is_same_leak(candidate: SplitCandidate, worse: SplitCandidate) -> bool:
    """Return whether holding out the groups of `worse` removes the candidate's leak as well.

    A hospital's patients are held out with it. And a column that is constant for each patient, such
    as an age, seems to leak only because it keeps patients together.
    """
    return candidate.splitter == worse.splitter == GROUP and (
        share_kept_together(candidate, worse) == 1
        or share_kept_together(worse, candidate) >= _NEARLY_NESTED
    )


def _named_candidates(
    dataset: Dataset, table: RawTable, options: DatasetOptions
) -> list[SplitCandidate]:
    """Return the columns that the user splits by, to be scored so the answer can say why."""
    features, reader = source_features(dataset), ColumnReader(table, options)
    candidates = [
        named_candidate(TIME, name, np.asarray(dataset.split_by, float), features)
        for name in role_columns(table, options, TIME, target="")
    ]
    for name in role_columns(table, options, GROUP, target=""):
        groups = encode_groups(reader.clean(table.frame[name]), warnings=[])
        candidates.append(named_candidate(GROUP, name, groups.astype(float), features))
    return candidates


def _candidates(
    dataset: Dataset, dropped: list[Feature], table: RawTable, options: DatasetOptions
) -> list[SplitCandidate]:
    """Return the columns to test for a leak. If the user names any, no others are looked for."""
    if options.split_columns:
        return _named_candidates(dataset, table, options)
    features = source_features(dataset) + dropped
    times = time_candidates(features)
    if TIME in options.overrides:
        declined = {one.name for one in times}
        times, features = [], [one for one in features if one.column.name not in declined]
    if GROUP in options.overrides or not features:
        return times
    return times + group_candidates(features, dataset.y, bool(dataset.labels))


def options_holding_out(
    leaks: list[SplitCandidate], dataset: Dataset, options: DatasetOptions
) -> DatasetOptions:
    """Return the options that hold out all of these columns."""
    if times := [one.name for one in leaks if one.splitter == TIME]:
        options = options.but(time=times[0], stratify=False)
    if not (groups := [one for one in leaks if one.splitter == GROUP]):
        return options
    # A `group` is no feature, but a date or a postcode may well tell something of a new row.
    features = {one.column.name for one in source_features(dataset) if not identifier_reason(*one)}
    useful = [
        one.name for one in groups if one.meaning != CandidateKind.UNIT and one.name in features
    ]
    return options.but(group=[one.name for one in groups], keep=options.keep + useful)
