"""From any source to a Dataset that is fit to study, with the notes for its summary.

Every choice that guards a user's table against a flattering score is made here, so that all
commands and studies get the same. A benchmark is taken as it is, as in the papers.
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
    dataset: Dataset
    notes: PreparationNotes
    options: DatasetOptions  # those given, with every choice spelt out


def prepare_table(
    table: RawTable, options: DatasetOptions, test: TestSource | None = None
) -> PreparedDataset:
    """The test file is read last, so that it influences no choice."""
    untouched = replace(
        table, warnings=[*table.warnings], rows_left_out=Counter(table.rows_left_out)
    )
    dataset, notes = build_dataset(table, options)
    dropped = dropped_features(table, options)
    flattering = find_leaking_columns(dataset, dropped, table, options)
    is_chosen = bool(flattering) and not options.split_columns
    if is_chosen:
        table, options = (
            untouched,
            options_holding_out([one for one, _ in flattering], dataset, options),
        )
        dataset, notes = build_dataset(table, options)
    if flattering:
        notes = notes.but(optimism=[optimism for _, optimism in flattering])
    prepared = _without_identifiers(PreparedDataset(dataset, notes, options), dropped, table)
    prepared = _with_copies_treated(prepared)
    dataset, notes, options = prepared.dataset, prepared.notes, prepared.options
    refuse_target_leakage(dataset, _accepted_columns(dataset, table, options))
    notes = notes.but(warnings=notes.warnings + target_warnings(dataset))
    if test:
        try:
            dataset, notes = with_test_file(dataset, notes, table, test, options)
        except UserError as error:
            raise UserError(f"{error} {notes.describe_split()}" if is_chosen else error) from error
        _refuse_test_copies(dataset, test, options)
    _refuse_large_encoding(dataset)
    return PreparedDataset(dataset, notes, options)


def _without_identifiers(
    prepared: PreparedDataset, dropped: list[Feature], table: RawTable
) -> PreparedDataset:
    dataset, notes, options = prepared.dataset, prepared.notes, prepared.options
    found = find_identifiers(source_features(dataset), table, options)
    # A command writes those that it finds under `drop`, where their reason is still the same.
    left_out = notes.left_out | find_identifiers(dropped, table, options) | found
    return PreparedDataset(
        without_columns(dataset, found),
        notes.but(left_out=left_out),
        options.but(drop=[*options.drop, *found]) if found else options,
    )


def _with_copies_treated(prepared: PreparedDataset) -> PreparedDataset:
    """Call it once every column that is no feature is gone."""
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


def _accepted_columns(dataset: Dataset, table: RawTable, options: DatasetOptions) -> list[str]:
    """A smooth series follows its time closely, which tells nothing of later rows."""
    time = None if dataset.labels else role_column(table, options, TIME, target="")
    return [*listed_columns(table, options, "keep"), *filter(None, [time])]


def _refuse_test_copies(dataset: Dataset, test: TestSource, options: DatasetOptions) -> None:
    if options.duplicates != "keep" and (count := duplicates.count_test_duplicates(dataset)):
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
