"""From any source to a Dataset that is fit to study, with the notes for its summary.

Every choice that guards a user's table against a flattering score is made here, so that all
commands and studies get the same. A benchmark is taken as it is, as in the papers.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.data.advice import advise
from tuneworth.data.column_types.identifiers import why_identifier
from tuneworth.data.column_types.inference import ColumnReader
from tuneworth.data.column_types.roles import encode_groups, role_column, role_columns
from tuneworth.data.dataset import Dataset
from tuneworth.data.leakage import duplicates
from tuneworth.data.leakage.candidates import (
    Candidate,
    Feature,
    Meaning,
    group_candidates,
    named_candidate,
    share_kept_together,
    time_candidates,
)
from tuneworth.data.leakage.optimism import measure_optimism
from tuneworth.data.leakage.target_leakage import refuse_giveaways
from tuneworth.data.limits import MAX_LEVELS, refuse_above_limit, refuse_few_rows
from tuneworth.data.reading.layout import Table, listed_columns
from tuneworth.data.settings import GROUP, TIME, DatasetOptions
from tuneworth.data.summary import Notes, SplitOptimism
from tuneworth.data.tables import build_dataset, without_columns
from tuneworth.data.test_set import TestSource, name_of_test_set, with_test_file

_MOST_DROPPED_READ = 10
_NEARLY_NESTED = 0.9


@dataclass(frozen=True)
class Prepared:
    dataset: Dataset
    notes: Notes
    options: DatasetOptions  # those given, with every choice spelt out


def prepare_table(
    table: Table, options: DatasetOptions, test: TestSource | None = None
) -> Prepared:
    """The test file is read last, so that it influences no choice."""
    untouched = replace(
        table, warnings=[*table.warnings], rows_left_out=Counter(table.rows_left_out)
    )
    dataset, notes = build_dataset(table, options)
    dropped = _dropped_features(table, options)
    flattering = _flattering_splits(dataset, dropped, table, options)
    is_chosen = bool(flattering) and not options.split_columns
    if is_chosen:
        table, options = untouched, _split_by([one for one, _ in flattering], dataset, options)
        dataset, notes = build_dataset(table, options)
    if flattering:
        notes = notes.but(optimism=[optimism for _, optimism in flattering])
    prepared = _without_identifiers(Prepared(dataset, notes, options), dropped, table)
    prepared = _with_copies_treated(prepared)
    dataset, notes, options = prepared.dataset, prepared.notes, prepared.options
    refuse_giveaways(dataset, _accepted_columns(dataset, table, options))
    notes = notes.but(warnings=notes.warnings + advise(dataset))
    if test:
        try:
            dataset, notes = with_test_file(dataset, notes, table, test, options)
        except UserError as error:
            raise UserError(f"{error} {notes.describe_split()}" if is_chosen else error) from error
        _refuse_test_copies(dataset, test, options)
    _refuse_large_encoding(dataset)
    return Prepared(dataset, notes, options)


def _features(dataset: Dataset) -> list[Feature]:
    """Those that are columns of the file."""
    features = map(Feature, dataset.X.T, dataset.columns)
    return [one for one in features if not one.column.marker_of]


def _dropped_features(table: Table, options: DatasetOptions) -> list[Feature]:
    """A patient's rows are alike whether or not the patient's number is a feature."""
    reader = ColumnReader(Table(table.frame, table.reading), options)
    features = []
    for name in listed_columns(table, options, "drop")[:_MOST_DROPPED_READ]:
        with suppress(UserError):  # it may be dropped because it cannot be read
            features.append(Feature(*reader.feature(table.frame[name], False)))
    return [one for one in features if not np.isnan(one.values).all()]


def _flattering_splits(
    dataset: Dataset, dropped: list[Feature], table: Table, options: DatasetOptions
) -> list[tuple[Candidate, SplitOptimism]]:
    """Return the columns that leak under a random split and must be held out, the worst first."""
    if not (candidates := _candidates(dataset, dropped, table, options)):
        return []
    unused = _identifiers(_features(dataset), table, options).keys() - {
        one.name for one in candidates
    }
    if len(unused) < len(_features(dataset)):
        dataset = without_columns(dataset, unused)
    rows = np.arange(len(dataset.y))
    if options.duplicates in ("together", "drop") or duplicates.count_copies(dataset):
        rows = np.unique(duplicates.first_copies(dataset))  # or any column would seem to tie rows
        dataset = dataset.take(rows)
    leaks: list[tuple[Candidate, SplitOptimism]] = []
    time = None
    for candidate in candidates:
        if time and (candidate.splitter == TIME or candidate.name == time):
            continue  # the first time that leaks stands, and keeps each instant whole
        if found := measure_optimism(dataset, replace(candidate, values=candidate.values[rows])):
            leaks.append((candidate, found))
            time = candidate.name if candidate.splitter == TIME else time
    held_out: list[tuple[Candidate, SplitOptimism]] = []
    for candidate, found in sorted(leaks, key=lambda pair: -pair[1].gap):
        if not any(_is_same_leak(candidate, worse) for worse, _ in held_out):
            held_out.append((candidate, found))
    return held_out


def _is_same_leak(candidate: Candidate, worse: Candidate) -> bool:
    """Return whether holding out the groups of `worse` removes the candidate's leak as well.

    A hospital's patients are held out with it. And a column that is constant for each patient, such
    as an age, seems to leak only because it keeps patients together.
    """
    return candidate.splitter == worse.splitter == GROUP and (
        share_kept_together(candidate, worse) == 1
        or share_kept_together(worse, candidate) >= _NEARLY_NESTED
    )


def _named_candidates(dataset: Dataset, table: Table, options: DatasetOptions) -> list[Candidate]:
    """Return the columns that the user splits by, to be scored so the answer can say why."""
    features, reader = _features(dataset), ColumnReader(table, options)
    candidates = [
        named_candidate(TIME, name, np.asarray(dataset.split_by, float), features)
        for name in role_columns(table, options, TIME, target="")
    ]
    for name in role_columns(table, options, GROUP, target=""):
        groups = encode_groups(reader.clean(table.frame[name]), warnings=[])
        candidates.append(named_candidate(GROUP, name, groups.astype(float), features))
    return candidates


def _candidates(
    dataset: Dataset, dropped: list[Feature], table: Table, options: DatasetOptions
) -> list[Candidate]:
    """Return the columns to test for a leak. If the user names any, no others are looked for."""
    if options.split_columns:
        return _named_candidates(dataset, table, options)
    features = _features(dataset) + dropped
    times = time_candidates(features)
    if TIME in options.overrides:
        declined = {one.name for one in times}
        times, features = [], [one for one in features if one.column.name not in declined]
    if GROUP in options.overrides or not features:
        return times
    return times + group_candidates(features, dataset.y, bool(dataset.labels))


def _split_by(leaks: list[Candidate], dataset: Dataset, options: DatasetOptions) -> DatasetOptions:
    """Return the options that hold out all of these columns."""
    if times := [one.name for one in leaks if one.splitter == TIME]:
        options = options.but(time=times[0], stratify=False)
    if not (groups := [one for one in leaks if one.splitter == GROUP]):
        return options
    # A `group` is no feature, but a date or a postcode may well tell something of a new row.
    features = {one.column.name for one in _features(dataset) if not why_identifier(*one)}
    useful = [one.name for one in groups if one.meaning != Meaning.UNIT and one.name in features]
    return options.but(group=[one.name for one in groups], keep=options.keep + useful)


def _identifiers(features: list[Feature], table: Table, options: DatasetOptions) -> dict[str, str]:
    """By name, with the reason. A column that an option gives a meaning is none."""
    meant = {
        name for key in ("keep", "categorical") for name in listed_columns(table, options, key)
    }
    meant.add(str(role_column(table, options, TIME, target="")))
    reasons = {one.column.name: why_identifier(*one) for one in features}
    return {name: why for name, why in reasons.items() if why and name not in meant}


def _without_identifiers(prepared: Prepared, dropped: list[Feature], table: Table) -> Prepared:
    dataset, notes, options = prepared.dataset, prepared.notes, prepared.options
    found = _identifiers(_features(dataset), table, options)
    # A command writes those that it finds under `drop`, where their reason is still the same.
    left_out = notes.left_out | _identifiers(dropped, table, options) | found
    return Prepared(
        without_columns(dataset, found),
        notes.but(left_out=left_out),
        options.but(drop=[*options.drop, *found]) if found else options,
    )


def _with_copies_treated(prepared: Prepared) -> Prepared:
    """Call it once every column that is no feature is gone."""
    dataset, notes, options = prepared.dataset, prepared.notes, prepared.options
    if options.duplicates == "drop":
        kept = duplicates.without_copies(dataset)
        refuse_few_rows(len(kept.y), "are distinct")
        if count := len(dataset.y) - len(kept.y):
            notes = notes.but(
                rows_left_out=notes.rows_left_out | {"repeating an earlier row": count}
            )
        return Prepared(kept, notes, options)
    if options.duplicates == "keep" or dataset.splitter == TIME:
        return prepared
    if count := duplicates.count_copies(dataset):
        notes, options = notes.but(copies=count), options.but(duplicates="together")
    if options.duplicates:
        dataset = replace(duplicates.with_copies_together(dataset), splitter=options.splitter)
    return Prepared(dataset, notes, options)


def _accepted_columns(dataset: Dataset, table: Table, options: DatasetOptions) -> list[str]:
    """A smooth series follows its time closely, which tells nothing of later rows."""
    time = None if dataset.labels else role_column(table, options, TIME, target="")
    return [*listed_columns(table, options, "keep"), *filter(None, [time])]


def _refuse_test_copies(dataset: Dataset, test: TestSource, options: DatasetOptions) -> None:
    if options.duplicates != "keep" and (count := duplicates.count_test_copies(dataset)):
        raise UserError(
            f"{name_of_test_set(test)}: {count:,} of its {dataset.test_rows:,} rows are in the "
            "training file too, so a model that memorises rows would score well. Take them out of "
            "one file, or set `duplicates: keep` if the same rows will recur in use."
        )


def _refuse_large_encoding(dataset: Dataset) -> None:
    levels = {column.name: len(column.levels) or 1 for column in dataset.columns}
    for name, count in levels.items():
        refuse_above_limit(count, "levels", f"column {name!r}", "Add it to `drop`.")
    cells = len(dataset.y) * sum(min(count, MAX_LEVELS) for count in levels.values())
    refuse_above_limit(cells, "cells", "with a column for each level, the table")
