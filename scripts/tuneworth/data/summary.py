"""summary.json: what a prepared dataset holds, and what was noticed while it was read."""

from pathlib import Path
from typing import Any, Literal

from tuneworth.core.struct import Struct, Task
from tuneworth.data.settings import RANDOM, PlannedDataset
from tuneworth.store.records import read_record


class Column(Struct):
    name: str = ""
    kind: Literal["number", "category", "date"]
    levels: list[Any] = []
    decimal: str | None = None  # the mark, where the cells are numbers, even as a category's codes
    boolean: bool = False
    duration: bool = False
    day_first: bool = False
    missing: list[str] = []  # the user's own spellings


class Reading(Struct):
    """What was found out about a file's layout."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None


class Notes(Struct):
    name: str = ""
    checksum: str = ""
    target: str = ""
    dropped_rows: int = 0
    left_out: dict[str, str] = {}  # columns, and why
    reading: Reading = Reading()
    warnings: list[str] = []


class Summary(Notes):
    task: Task
    rows: int
    features: int
    columns: list[Column]
    labels: list[Any]
    class_counts: list[int]
    positive: int | None
    stratify: bool
    splitter: str = RANDOM


class Survey(Struct):
    """What `tuneworth init` learns of a file: a summary, or a question if the task is unclear."""

    summary: Summary | None = None
    identifiers: dict[str, str] = {}  # columns that the summary leaves out, and why
    question: str = ""


class DatasetWarnings(Struct):
    """Written once all of a study's datasets have passed their checks."""

    warnings: list[str]


def read_summary(dataset: PlannedDataset) -> Summary | None:
    path = dataset.folder / "summary.json"
    return read_record(path, Summary) if path.exists() else None


def as_prepared(dataset: PlannedDataset) -> PlannedDataset:
    """With the true counts in place of the plan's estimates, where they are known."""
    if (summary := read_summary(dataset)) is None:
        return dataset
    return dataset.but(rows=summary.rows, features=summary.features, classes=len(summary.labels))


def warnings_path(output_dir: Path, study: str) -> Path:
    return output_dir / f"workflow/checked/{study}_datasets.json"
