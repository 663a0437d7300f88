"""These models describe a dataset's entry in the config, and what a plan knows of the dataset."""

from pathlib import Path
from typing import Literal, Self

from pydantic import (
    model_validator,
)

from tuneworth.core.settings import Settings, Text
from tuneworth.core.struct import Struct, Task
from tuneworth.data.settings import GROUP, TIME, DatasetOptions
from tuneworth.store.files import slug
from tuneworth.store.records import CodeVersions

_FILE_KEYS = ("test_path", "separator", "encoding", "header", "header_row", "sheet")


class DatasetEntry(DatasetOptions):
    path: Text | None = None
    test_path: Text | None = None
    source: Text | None = None
    family: Text | None = None
    help: str = ""

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if (self.path is None) == (self.source is None):
            raise ValueError("it needs either `path` (a file) or `source`, not both.")
        if self.path and self.target is None:
            raise ValueError("it needs `target`, the column to predict.")
        if self.source and (misplaced := [key for key in _FILE_KEYS if key in self.given()]):
            raise ValueError(f"`{misplaced[0]}` applies only to a `path`. Remove it.")
        return self


class DatasetIdentity(DatasetOptions):
    """This identifies a dataset in a record's settings. It holds no path, so a study can move."""

    name: str
    checksum: str
    test_checksum: str | None = None


class SourceSettings(Settings):
    """These top-level settings say where datasets come from, and where they are stored."""

    output_dir: Text
    pmlb_cache: Text
    pmlb_url: Text
    openml_cache: Text
    datasets: dict[Text, DatasetEntry]


class Source(Struct):
    """A Source says where a dataset's bytes are."""

    kind: Literal["file", "sklearn", "pmlb", "openml"]
    key: str  # This is a file's path, or a public dataset's name or number.
    test: Path | None = None
    cache: Path | None = None
    url: str = ""


class PlannedDataset(Struct):
    """A PlannedDataset holds all that is known of a dataset before it is read."""

    identity: DatasetIdentity
    source: Source
    is_benchmark: bool  # A benchmark's numbers are used unchanged, without leakage checks.
    # This is true for `duplicates: keep`, which is an override and so is not in the identity.
    accepts_copies: bool
    reader: CodeVersions
    task: Task
    family: str
    rows: int  # For files and OpenML, the rows, features and classes are estimates.
    features: int
    classes: int  # This is 0 for regression.
    folder: Path
    missing: str | None = None  # If the file is missing, this is the error message.

    @property
    def name(self) -> str:
        return self.identity.name

    @property
    def slug(self) -> str:
        return slug(self.name)

    @property
    def options(self) -> DatasetOptions:
        """These are the options to read the dataset with: its identity and its overrides."""
        return self.identity.but(**self.reader.overrides)

    @property
    def splitters(self) -> list[str]:
        """These are the kinds of split that preparation may choose for the dataset."""
        chosen = [] if self.is_benchmark or self.identity.split_columns else [GROUP, TIME]
        return sorted({self.identity.splitter, *chosen})

    @property
    def files(self) -> dict[Path, str]:
        """This maps each of the user's files for this dataset to its checksum."""
        if self.source.kind != "file" or self.missing:
            return {}
        test = {self.source.test: str(self.identity.test_checksum)} if self.source.test else {}
        return {Path(self.source.key): self.identity.checksum} | test


class SplitRequirements(Struct):
    """This says how a study will split its datasets."""

    study: str
    test_size: float
    folds: int = 0
    stratifies: bool = False  # If true, classes are stratified whatever the dataset's entry says.
