"""Load a finished search from a file or a storage URL, without ever writing to it."""

import re
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import optuna
import pandas as pd
from optuna.storages.journal import JournalFileBackend

from tuneworth.audits.finished_search import FinishedSearch
from tuneworth.audits.optuna_studies import UNNAMED
from tuneworth.audits.run import read_search
from tuneworth.audits.sklearn_searches import MEAN, PARAMETER
from tuneworth.core.errors import UserError, describe, match_name
from tuneworth.core.wording import listed
from tuneworth.data.column_types.cells import MISSING, clean, detect_decimal_mark, read_numbers
from tuneworth.data.reading.readers import read_file
from tuneworth.data.settings import DatasetOptions
from tuneworth.sources.table_files import explain_absence
from tuneworth.store.own_code import SAVED_OBJECTS, make_importable

_SQLITE_URL = re.compile(r"sqlite(\+\w+)?:///")
_SQLITE_START, _JOURNAL_START = b"SQLite format 3", b'{"op_code"'
_BOOLEANS = {"true": True, "false": False}
_SCORES_AND_TIMES = re.compile(r"(mean|split\d+)_test_.+|mean_(fit|score)_time|iter|n_resources")


def load_search(source: str, study_name: str | None, metric: str | None) -> FinishedSearch:
    """Read an Optuna database, journal or storage URL, a saved search, or a table of results."""
    if "://" in source and not _SQLITE_URL.match(source):
        return _from_url(source, study_name, metric)
    path = Path(_SQLITE_URL.sub("", source, count=1)).expanduser()
    if absence := explain_absence(path):
        raise UserError(absence)
    with path.open("rb") as file:
        start = file.read(len(_SQLITE_START))
    try:
        if start.startswith(_SQLITE_START):
            return _named_after(path, _from_sqlite(path, study_name, metric))
        if start.startswith(_JOURNAL_START):
            storage = optuna.storages.JournalStorage(JournalFileBackend(str(path)))
            return _named_after(path, _from_storage(storage, study_name, metric))
        if study_name is not None:
            raise UserError("--study names a study in an Optuna storage, which this file is not.")
        if path.suffix.lower() in SAVED_OBJECTS:
            make_importable(Path())
            return read_search(joblib.load(path), metric)
        return replace(read_search(_read_cv_results(path), metric), name=path.name)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    except Exception as error:
        raise UserError(f"{path} cannot be read as a search ({describe(error)}).") from error


def _named_after(path: Path, search: FinishedSearch) -> FinishedSearch:
    """Give a study that has no name of its own the name of its file."""
    return replace(search, name=path.name) if search.name == UNNAMED else search


def _from_sqlite(path: Path, study_name: str | None, metric: str | None) -> FinishedSearch:
    """Read a copy, since Optuna writes to a database that is empty or of an earlier version."""
    with tempfile.TemporaryDirectory() as folder:
        with (
            closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as original,
            closing(sqlite3.connect(copy := Path(folder, "copy.db"))) as connection,
        ):
            original.backup(connection)
        storage = optuna.storages.RDBStorage(f"sqlite:///{copy}", skip_compatibility_check=True)
        try:
            if storage.get_current_version() != storage.get_head_version():
                storage.upgrade()
            return _from_storage(storage, study_name, metric)
        finally:
            storage.engine.dispose()


def _from_url(url: str, study_name: str | None, metric: str | None) -> FinishedSearch:
    try:
        storage = optuna.storages.RDBStorage(url, skip_table_creation=True)
        return _from_storage(storage, study_name, metric)
    except UserError:
        raise
    except Exception as error:
        # The URL may hold a password, which no message must repeat.
        cause = describe(error.__cause__ or error).replace(url, "URL")
        for password in re.findall(r"://[^:/]*:([^@]+)@", url):
            cause = cause.replace(password, "***")
        raise UserError(f"the storage URL cannot be read ({cause}).") from None


def _from_storage(storage: Any, study_name: str | None, metric: str | None) -> FinishedSearch:
    if not (names := optuna.study.get_all_study_names(storage)):
        raise UserError("it holds no Optuna study.")
    if study_name is None and len(names) > 1:
        raise UserError(
            f"it holds the studies {listed(map(repr, names), 12)}. Choose one with --study."
        )
    name = match_name(study_name or names[0], names, "study")
    return read_search(optuna.load_study(study_name=name, storage=storage), metric)


def _read_cv_results(path: Path) -> pd.DataFrame:
    """Read a table of `cv_results_`, with its scores, times and numeric parameters as numbers."""
    options = DatasetOptions(header=True)
    for column in (f"{MEAN}score", "mean_fit_time"):  # A known column shows where the header is.
        if any(str(name).lower().startswith(MEAN) for name in read_file(path, options).frame):
            break
        options = DatasetOptions(target=column)
    columns = {}
    for name, cells in read_file(path, options).frame.items():
        key = str(name).strip()
        if key.lower().startswith(PARAMETER):
            columns[PARAMETER + key[len(PARAMETER) :]] = _parameter_values(clean(cells, [""]))
        elif _SCORES_AND_TIMES.fullmatch(key.lower()):
            values, unread = _as_numbers(clean(cells, MISSING))
            if len(unread):
                raise UserError(
                    f"{key} has {unread.iloc[0]!r} in row {unread.index[0]}, which is no number."
                )
            columns[key.lower()] = values
    table = pd.DataFrame(columns)
    if "mean_fit_time" not in table:
        return table
    # Even a failed trial has a time, so a row with neither a time nor a score is only a separator.
    return table.dropna(how="all", subset=list(filter(_SCORES_AND_TIMES.fullmatch, columns)))


def _as_numbers(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Return the cells as numbers, and those cells that are none."""
    mark = detect_decimal_mark(cells.dropna()) if cells.dtype == "str" else None
    values, unread = read_numbers(cells, mark or ".", [])
    return pd.Series(values, cells.index), unread


def _parameter_values(cells: pd.Series) -> pd.Series:
    """Return each cell as the integer, float or boolean that it spells, or else as its text."""
    if cells.dtype == bool:
        return cells.astype(object)
    numbers = _as_numbers(cells)[0]
    if (numbers.dropna() % 1 == 0).all():
        numbers = numbers.astype("Int64")
    others = cells.astype(object).map(lambda cell: _BOOLEANS.get(str(cell).lower(), cell))
    return numbers.astype(object).where(numbers.notna(), others)
