"""This module lists the public datasets, and resolves the dataset names in a config."""

import re
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pydantic import ConfigDict

from tuneworth.core.errors import UserError, match_name
from tuneworth.core.struct import Struct, Task
from tuneworth.store.files import read_tsv

SUITE = "pmlb/paper"
# This commit is from April 2022, when Sipper's study ran.
PMLB_COMMIT = "ac4ae198e62a7828cb9ff957d805bc33197dca28"
_OPENML = re.compile(r"openml/([1-9][0-9]*)")


class DatasetMetadata(Struct):
    """This is known of a dataset before it is read. The defaults are guesses, to size jobs."""

    model_config = ConfigDict(extra="ignore")

    sha256: str
    test_sha256: str | None = None
    task: Task | None = None
    rows: int = 50_000
    features: int = 100
    classes: int = 2
    family: str | None = None
    in_paper: bool = False
    withdrawn: bool = False
    missing: str | None = None


@cache
def public_datasets() -> dict[str, DatasetMetadata]:
    """Return the metadata of scikit-learn's and PMLB's datasets, by name."""
    return {
        f"{kind}/{row['name']}": DatasetMetadata.model_validate(
            {key: row[key] for key in row if row[key]}
        )
        for kind in ("sklearn", "pmlb")
        for row in read_tsv(Path(__file__).with_name(f"{kind}.tsv"))
    }


def expand_names(
    given: list[str], own: Iterable[str], max_rows: int | None = None, exclude: Iterable[str] = ()
) -> list[str]:
    """Return a study's datasets by their canonical names, with the suite's members in its place."""
    names: list[str] = []
    for name in (canonical_name(name, [*own, SUITE]) for name in given):
        names += _suite(max_rows or sys.maxsize, exclude) if name == SUITE else [name]
    return list(dict.fromkeys(names))


def canonical_name(name: str, others: list[str]) -> str:
    """Return a name as `others` or the public datasets spell it, or raise a UserError."""
    if name in others:
        return name
    if _OPENML.fullmatch(name.strip().lower()):
        return name.strip().lower()
    if name.strip().lower().startswith("openml/"):
        raise UserError(f"{name!r} needs OpenML's number for the dataset, as in openml/61.")
    return match_name(name, [*others, *public_datasets()], "dataset")


def suite_exclusions(exclude: Iterable[str]) -> set[str]:
    """Return the names to exclude from the suite, as PMLB spells them."""
    return {
        match_name(re.sub("(?i)^pmlb/", "", name.strip()), _pmlb_index(), "dataset to exclude")
        for name in exclude
    }


@cache
def _pmlb_index() -> dict[str, DatasetMetadata]:
    return {name[5:]: metadata for name, metadata in public_datasets().items() if "pmlb/" in name}


def _suite(max_rows: int, exclude: Iterable[str]) -> list[str]:
    """Return the PMLB datasets of Sipper's study that are small enough and still available."""
    index, excluded = _pmlb_index(), suite_exclusions(exclude)
    chosen = [
        name
        for name, metadata in index.items()
        if metadata.in_paper and name not in excluded and metadata.rows <= max_rows
    ]
    withdrawn = [name for name in chosen if index[name].withdrawn]
    if withdrawn:
        names = " and ".join(withdrawn)
        print(f"tuneworth: {SUITE} leaves out {names}, which PMLB withdrew.", file=sys.stderr)
    if len(chosen) == len(withdrawn):
        raise UserError(f"`max_rows` and `exclude` leave no dataset in {SUITE}. Relax them.")
    return [f"pmlb/{name}" for name in chosen if name not in withdrawn]
