"""Whether prepared datasets suit a study's settings."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.core.records import Record, read_record
from tuneworth.data.dataset import Dataset
from tuneworth.data.splits import make_folds, split_off_test

_FEWEST_SCORED_ROWS = 2  # R² is undefined on one


def check_datasets(summaries: list[Path], study: str, settings: dict[str, Any]) -> list[str]:
    """The datasets' warnings, or an error that lists every dataset unfit for the study."""
    faults, cautions = [], []
    for path in summaries:
        summary = read_record(path, "name", "warnings")
        cautions += [f"{summary['name']}: {warning}" for warning in summary["warnings"]]
        if fault := _fault(_without_features(summary, path.parent), study, settings):
            faults.append(f"dataset {summary['name']!r}: {fault}")
    if faults:
        raise UserError("\n".join(faults))
    return cautions


def _without_features(summary: Record, folder: Path) -> Dataset:
    with np.load(folder / "arrays.npz") as arrays:
        y, groups = arrays["y"], arrays.get("groups")
    fields = {key: summary[key] for key in ("task", "labels", "positive", "stratify")}
    return Dataset(X=np.empty((len(y), 0)), y=y, columns=[], groups=groups, **fields)


def _fault(dataset: Dataset, study: str, settings: dict[str, Any]) -> str | None:
    if study == "nn":
        if len(dataset.labels) != 2:
            return (
                f"the network study needs two classes, but the target has {len(dataset.labels)}. "
                "Take it out of nn.datasets."
            )
        dataset = replace(dataset, stratify=True)
    if dataset.stratify and (counts := np.bincount(dataset.y)).min() < 2:
        return (
            f"class {dataset.labels[counts.argmin()]!r} has one row, too few for a stratified "
            "split. Remove that row, or merge its class with another."
        )
    if cause := _split_fault(dataset, settings):
        size = f"{len(dataset.y)} rows"
        if dataset.groups is not None:
            size += f" in {len(np.unique(dataset.groups))} groups"
        keys = [
            f"{study}.{key}: {settings[key]}" for key in ("test_size", "folds") if key in settings
        ]
        return f"{size} are too few for {' and '.join(keys)} ({cause}). Change that, or add rows."
    return None


def _split_fault(dataset: Dataset, settings: dict[str, Any]) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of rare classes
            train, test = split_off_test(dataset, settings["test_size"], seed=0)
            folds = make_folds(dataset, train, settings["folds"], 0) if "folds" in settings else []
    except ValueError as error:
        return str(error).rstrip(".")
    smallest = min(len(rows) for rows in (train, test, *(scored for _, scored in folds)))
    fewest = 1 if dataset.labels else _FEWEST_SCORED_ROWS
    return f"a part would have {smallest} rows" if smallest < fewest else None
