"""This module reads the histories of the searches in the shipped tuning studies."""

from functools import cache
from pathlib import Path

from tuneworth.core.struct import Params, Struct
from tuneworth.evidence.locations import FOLDER
from tuneworth.store.files import slug
from tuneworth.store.records import read_record


class IncumbentTrial(Struct):
    """An IncumbentTrial is a trial whose validation score beat all earlier trials of its search.

    Its fields are the columns of leaders.csv, apart from those that identify the search.
    """

    trial: int
    validation: float
    test: float | None
    plain_seconds: float


class SearchTrace(Struct):
    """A SearchTrace holds the history of one shipped search.

    Every trace has its incumbents in `leaders`. To save space, `trials` is filled only for the
    first metric of a task, and its numbers are rounded.
    """

    algorithm: str
    search: str
    replicate: int
    metric: str
    leaders: list[IncumbentTrial]
    # Each trial is a pair of its parameters and its validation score.
    trials: list[tuple[Params, float | None]] = []


class DatasetTraces(Struct):
    """A DatasetTraces holds the histories of all shipped searches on one dataset."""

    searches: list[SearchTrace]


def traces_file(study: str, dataset: str) -> Path:
    """Return the path of the file that holds the study's search histories on a dataset.

    Each dataset has its own file, so that adding a dataset changes no existing file.
    """
    return FOLDER / study / f"{slug(dataset)}.json.xz"


@cache
def dataset_traces(study: str, dataset: str) -> list[SearchTrace]:
    """Return the histories of a study's searches on a dataset, of which there may be none."""
    path = traces_file(study, dataset)
    return read_record(path, DatasetTraces).searches if path.exists() else []
