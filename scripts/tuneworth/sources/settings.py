"""A dataset's entry in the config, and what a plan knows of it."""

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
    """A dataset's share of a record's settings. It holds no path, so a study can move."""

    name: str
    checksum: str
    test_checksum: str | None = None


class SourceSettings(Settings):
    """The top-level settings that say where datasets come from, and where they are prepared."""

    output_dir: Text
    pmlb_cache: Text
    pmlb_url: Text
    openml_cache: Text
    datasets: dict[Text, DatasetEntry]


class Source(Struct):
    kind: Literal["file", "sklearn", "pmlb", "openml"]
    key: str  # a file's path, or a public dataset's name or number
    test: Path | None = None
    cache: Path | None = None
    url: str = ""


class PlannedDataset(Struct):
    identity: DatasetIdentity
    source: Source
    is_benchmark: bool  # its numbers are taken as they are, by benchmarks.py
    accepts_copies: bool  # `duplicates: keep`, which as an override is no part of the identity
    reader: CodeVersions
    task: Task
    family: str
    rows: int  # these three are estimates for files and OpenML
    features: int
    classes: int  # 0 for regression
    folder: Path
    missing: str | None = None  # why its file cannot be read

    @property
    def name(self) -> str:
        return self.identity.name

    @property
    def slug(self) -> str:
        return slug(self.name)

    @property
    def options(self) -> DatasetOptions:
        return self.identity.but(**self.reader.overrides)

    @property
    def splitters(self) -> list[str]:
        """Those that the prepared dataset may have. Its summary says which one it has."""
        chosen = [] if self.is_benchmark or self.identity.split_columns else [GROUP, TIME]
        return sorted({self.identity.splitter, *chosen})

    @property
    def files(self) -> dict[Path, str]:
        """The user's files that it is read from, with their checksums."""
        if self.source.kind != "file" or self.missing:
            return {}
        test = {self.source.test: str(self.identity.test_checksum)} if self.source.test else {}
        return {Path(self.source.key): self.identity.checksum} | test


class SplitRequirements(Struct):
    """How a study will split its datasets."""

    study: str
    test_size: float
    folds: int = 0
    two_classes: bool = False  # and then it stratifies
    takes_time: bool = True
