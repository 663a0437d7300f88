"""This module prepares a user's table for training, and guards it against leakage.

Every automatic choice of split, identifiers and duplicate rows is made here, so that all commands
and studies make the same ones. Benchmark datasets bypass it, as in the papers.
"""

from collections import Counter
from dataclasses import dataclass, replace

from tuneworth.core.errors import UserError
from tuneworth.data.advice import target_warnings
from tuneworth.data.column_types.identifiers import find_identifiers
from tuneworth.data.column_types.roles import role_column
from tuneworth.data.dataset import Dataset, Feature
from tuneworth.data.features import dropped_features, source_features
from tuneworth.data.leakage import duplicates
from tuneworth.data.leakage.split_choice import find_leaking_columns, options_holding_out
from tuneworth.data.leakage.target_leakage import refuse_target_leakage
from tuneworth.data.limits import MAX_LEVELS, refuse_above_limit, refuse_few_rows
from tuneworth.data.reading.column_names import listed_columns
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import TIME, DatasetOptions
from tuneworth.data.summary import PreparationNotes
from tuneworth.data.tables import build_dataset, without_columns
from tuneworth.data.test_set import TestSource, name_of_test_set, with_test_file


@dataclass(frozen=True)
class PreparedDataset:
    """This holds a dataset, the notes on its preparation, and the options that reproduce it."""

    dataset: Dataset
    notes: PreparationNotes
    options: DatasetOptions  # These are the given options, with every automatic choice added.


def prepare_table(
    table: RawTable, options: DatasetOptions, test: TestSource | None = None
) -> PreparedDataset:
    """Build the dataset, choose its split, and leave out identifiers.

    Raise a UserError if a feature leaks the target. The test set is read last, so that it
    influences no choice.
    """
    # Building the dataset changes `table`, and a new choice of split must start from the original.
    original_table = replace(
        table, warnings=[*table.warnings], rows_left_out=Counter(table.rows_left_out)
    )
    dataset, notes = build_dataset(table, options)
    dropped = dropped_features(table, options)
    leaks = find_leaking_columns(dataset, dropped, table, options)
    is_split_automatic = bool(leaks) and not options.split_columns
    if is_split_automatic:
        options = options_holding_out([candidate for candidate, _ in leaks], dataset, options)
        table = original_table
        dataset, notes = build_dataset(table, options)
    if leaks:
        notes = notes.but(optimism=[optimism for _, optimism in leaks])
    prepared = _without_identifiers(PreparedDataset(dataset, notes, options), dropped, table)
    prepared = _with_duplicates_handled(prepared)
    dataset, notes, options = prepared.dataset, prepared.notes, prepared.options
    refuse_target_leakage(dataset, _exempt_from_target_leakage(dataset, table, options))
    notes = notes.but(warnings=notes.warnings + target_warnings(dataset))
    if test:
        try:
            dataset, notes = with_test_file(dataset, notes, table, test, options)
        except UserError as error:
            explanation = f" {notes.describe_split()}" if is_split_automatic else ""
            raise UserError(f"{error}{explanation}") from error
        _refuse_test_duplicates(dataset, test, options)
    _refuse_large_encoding(dataset)
    return PreparedDataset(dataset, notes, options)


def _without_identifiers(
    prepared: PreparedDataset, dropped: list[Feature], table: RawTable
) -> PreparedDataset:
    """Return the result without its identifier columns, which are added to `drop`."""
    dataset, notes, options = prepared.dataset, prepared.notes, prepared.options
    found = find_identifiers(source_features(dataset), table, options)
    # `init` lists identifiers under `drop`, and they should still be reported as identifiers.
    left_out = notes.left_out | find_identifiers(dropped, table, options) | found
    return PreparedDataset(
        without_columns(dataset, found),
        notes.but(left_out=left_out),
        options.but(drop=[*options.drop, *found]) if found else options,
    )


def _with_duplicates_handled(prepared: PreparedDataset) -> PreparedDataset:
    """Drop duplicate rows or group them, as the options say.

    Call this after all unused columns are gone, since rows are compared by their features.
    """
    dataset, notes, options = prepared.dataset, prepared.notes, prepared.options
    if options.duplicates == "drop":
        kept = duplicates.without_duplicates(dataset)
        refuse_few_rows(len(kept.y), "are distinct")
        if count := len(dataset.y) - len(kept.y):
            notes = notes.but(
                rows_left_out=notes.rows_left_out | {"repeating an earlier row": count}
            )
        return PreparedDataset(kept, notes, options)
    if options.duplicates == "keep" or dataset.splitter == TIME:
        return prepared
    if count := duplicates.count_duplicates(dataset):
        notes, options = notes.but(copies=count), options.but(duplicates="together")
    if options.duplicates:
        dataset = replace(duplicates.with_duplicates_grouped(dataset), splitter=options.splitter)
    return PreparedDataset(dataset, notes, options)


def _exempt_from_target_leakage(
    dataset: Dataset, table: RawTable, options: DatasetOptions
) -> list[str]:
    """Return the columns under `keep` and, for regression, the `time` column.

    Time predicts a smooth series almost exactly within the training period, and that is no leakage.
    """
    time = None if dataset.labels else role_column(table, options, TIME, target="")
    return [*listed_columns(table, options, "keep"), *filter(None, [time])]


def _refuse_test_duplicates(dataset: Dataset, test: TestSource, options: DatasetOptions) -> None:
    """Raise a UserError if the test set repeats training rows more often than by chance."""
    if options.duplicates != "keep" and (count := duplicates.count_test_duplicates(dataset)):
        raise UserError(
            f"{name_of_test_set(test)}: {count:,} of its {dataset.test_rows:,} rows are in the "
            "training file too, so a model that memorises rows would score well. Take them out of "
            "one file, or set `duplicates: keep` if the same rows will recur in use."
        )


def _refuse_large_encoding(dataset: Dataset) -> None:
    """Raise a UserError if one-hot encoding would make the table too large."""
    levels = {column.name: len(column.levels) or 1 for column in dataset.columns}
    for name, count in levels.items():
        refuse_above_limit(count, "levels", f"column {name!r}", "Add it to `drop`.")
    cells = len(dataset.y) * sum(min(count, MAX_LEVELS) for count in levels.values())
    refuse_above_limit(cells, "cells", "with a column for each level, the table")
