"""This module checks that prepared datasets can be split as a study's settings require."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.core.interface import Interface
from tuneworth.data.dataset import Dataset
from tuneworth.data.settings import TIME
from tuneworth.data.splits import describe_size, k_fold_splits, split_replicate
from tuneworth.data.summary import DatasetSummary
from tuneworth.sources.arrays import load_dataset
from tuneworth.sources.settings import SplitRequirements
from tuneworth.store.records import CheckResult, read_record

_MIN_REGRESSION_TEST_ROWS = 2  # R² is undefined on a single row.


def check_datasets(summaries: list[Path], needs: SplitRequirements) -> CheckResult:
    """Return the datasets' warnings, or raise a UserError that lists every unsuitable dataset."""
    problems, notes = [], []
    for path in summaries:
        summary = read_record(path, DatasetSummary)
        if summary.rows_left_out:
            notes.append(f"Rows left out of {summary.name}: {summary.describe_rows_left_out()}.")
        if columns := summary.describe_columns_left_out():
            notes.append(f"Columns left out of {summary.name}: {columns}.")
        if split := summary.describe_split(Interface.CONFIG):
            notes.append(f"{summary.name}: {split}")
        notes += [f"Warning: {summary.name}: {warning}" for warning in summary.warnings]
        if problem := _find_problem(load_dataset(path.parent, features=False), needs):
            problems.append(f"dataset {summary.name!r}: {problem} {split}".rstrip())
    if problems:
        raise UserError("\n".join(problems))
    return CheckResult(notes=notes)


def _find_problem(dataset: Dataset, needs: SplitRequirements) -> str | None:
    """Return why the study cannot use the dataset, or None if it can."""
    if needs.stratifies and dataset.labels and dataset.splitter != TIME:
        dataset = replace(dataset, stratify=True)
    if dataset.stratify and (counts := np.bincount(dataset.training_part.y)).min() < 2:
        return (
            f"class {dataset.labels[counts.argmin()]!r} has one row, too few for a stratified "
            "split. Remove that row, or merge its class with another."
        )
    if cause := _find_split_problem(dataset, needs):
        keys = f"{needs.study}.test_size: {needs.test_size}"
        keys += f" and {needs.study}.folds: {needs.folds}" if needs.folds else ""
        size = describe_size(dataset)
        return f"{size} are too few for {keys} ({cause}). Change that, or add rows."
    return None


def _find_split_problem(dataset: Dataset, needs: SplitRequirements) -> str | None:
    """Try the study's splits, and return why they fail, or None if they work."""
    try:
        # scikit-learn warns of rare classes.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            # Under `time`, the last replicate has the earliest window, and so the fewest rows.
            train, test = split_replicate(dataset, needs.test_size, seed=0, number=-1)
            folds = k_fold_splits(dataset, needs.folds, seed=0, rows=train) if needs.folds else []
    except ValueError as error:
        return str(error).rstrip(".")
    smallest = min(len(rows) for rows in (train, test, *(validation for _, validation in folds)))
    minimum = 1 if dataset.labels else _MIN_REGRESSION_TEST_ROWS
    return f"a part would have {smallest} rows" if smallest < minimum else None
