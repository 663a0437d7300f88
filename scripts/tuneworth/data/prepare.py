"""From any source to a Dataset that is fit to study, with the notes for its summary."""

from typing import Any

import pooch

from tuneworth.core.errors import UserError
from tuneworth.core.limits import MAX_LEVELS, refuse_above_limit
from tuneworth.data.advice import advise
from tuneworth.data.benchmarks import read_benchmark
from tuneworth.data.dataset import Dataset
from tuneworth.data.downloads import download_pmlb
from tuneworth.data.tables import read_table


def prepare(spec: dict[str, Any]) -> tuple[Dataset, dict[str, Any]]:
    """`spec` is a PlannedDataset's."""
    if spec["kind"] == "pmlb":
        download_pmlb(spec)  # or else pmlb would fetch a missing file itself, unpinned
    try:
        dataset, notes = read_benchmark(spec) if spec["reader"] == "benchmarks" else _table(spec)
    except UserError as error:
        raise UserError(f"dataset {spec['name']!r}: {error}") from error
    return dataset, {"name": spec["name"], "checksum": spec["checksum"], "warnings": []} | notes


def refuse_large_encoding(dataset: Dataset) -> None:
    levels = {column["name"]: len(column.get("levels", [0])) for column in dataset.columns}
    for name, count in levels.items():
        refuse_above_limit(count, "levels", f"column {name!r}", "Add it to `drop`.")
    cells = len(dataset.y) * sum(min(count, MAX_LEVELS) for count in levels.values())
    refuse_above_limit(cells, "cells", "with a column for each level, the table")


def _table(spec: dict[str, Any]) -> tuple[Dataset, dict[str, Any]]:
    dataset, notes = read_table(spec)
    if spec["kind"] == "file" and pooch.file_hash(spec["path"]) != spec["checksum"]:
        raise UserError(f"{spec['path']} changed after the run began. Run again.")
    refuse_large_encoding(dataset)
    return dataset, notes | {"warnings": notes["warnings"] + advise(dataset)}
