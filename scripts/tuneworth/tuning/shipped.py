"""Replicates whose scores ship with tuneworth. They count as done, so no job trains them."""

import csv
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path

from tuneworth.core.struct import Params, Struct
from tuneworth.evidence import shipped
from tuneworth.store.files import Row, slug
from tuneworth.store.records import read_record, same_settings
from tuneworth.tuning.settings import ReplicateSettings

# A shipped row has these besides the columns of replicates.csv.
FINGERPRINT_COLUMNS = ["default_fingerprint", "tuned_fingerprint"]


class ShippedReplicates(Struct):
    """The replicates of one algorithm on one dataset that a shipped study has, in every arm."""

    study: str
    replicates: list[int]
    machines: list[str]  # that timed them
    is_outdated: bool  # other versions of the code or the libraries made them


class IncumbentTrial(Struct):
    """A row of leaders.csv, without its key."""

    trial: int
    validation: float
    test: float | None
    plain_seconds: float


class SearchTrace(Struct):
    """The course of one search. Only a study's first metric has its trials, rounded."""

    algorithm: str
    search: str
    replicate: int
    metric: str
    leaders: list[IncumbentTrial]
    trials: list[tuple[Params, float | None]] = []  # with their validation scores


class DatasetTraces(Struct):
    """Of one dataset."""

    searches: list[SearchTrace]


def find_shipped(
    settings: ReplicateSettings, fingerprints: Mapping[str, str]
) -> ShippedReplicates | None:
    """`fingerprints` are those of the comparison's arms, by name, the default arm first."""
    dataset, algorithm = settings.dataset.name, settings.algorithm.name
    for name in shipped.NAMES:
        study = shipped.shipped_study(name)
        if dataset in study.datasets and settings.folds == study.protocol.folds:
            rows = shipped_rows(name).get((dataset, algorithm), [])
            if found := _matching(name, rows, fingerprints):
                return found
    return None


def _matching(
    study: str, rows: list[Row], fingerprints: Mapping[str, str]
) -> ShippedReplicates | None:
    (_, default), *searches = fingerprints.items()
    found: dict[int, set[str]] = defaultdict(set)
    machines, is_outdated = set(), False
    for row in rows:
        ours = [default, fingerprints.get(row["search"], "")]
        theirs = [row[column] for column in FINGERPRINT_COLUMNS]
        if all(map(same_settings, ours, theirs)):
            found[int(row["replicate"])].add(row["search"])
            machines.add(row["machine"])
            is_outdated |= ours != theirs
    whole = sorted(replicate for replicate in found if len(found[replicate]) == len(searches))
    if not whole:
        return None
    return ShippedReplicates(
        study=study, replicates=whole, machines=sorted(machines), is_outdated=is_outdated
    )


@cache
def shipped_rows(study: str) -> dict[tuple[str, str], list[Row]]:
    """As text, by dataset and algorithm."""
    rows = defaultdict(list)
    with shipped.scores_file(study).open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            rows[row["dataset"], row["algorithm"]].append(row)
    return dict(rows)


def replicate_rows(study: str, dataset: str, algorithm: str, replicate: int) -> list[Row]:
    """One for each search and metric."""
    rows = shipped_rows(study).get((dataset, algorithm), [])
    return [row for row in rows if int(row["replicate"]) == replicate]


def traces_file(study: str, dataset: str) -> Path:
    """Each dataset has its own, so that an added one rewrites none."""
    return shipped.FOLDER / study / f"{slug(dataset)}.json.xz"


def replicate_traces(
    study: str, dataset: str, algorithm: str, replicate: int, searches: Collection[str]
) -> Iterator[SearchTrace]:
    """Some studies were shipped with their scores alone, and have none."""
    for trace in _traces(study, dataset):
        is_of_replicate = (trace.algorithm, trace.replicate) == (algorithm, replicate)
        if is_of_replicate and trace.search in searches:
            yield trace


@cache
def _traces(study: str, dataset: str) -> list[SearchTrace]:
    path = traces_file(study, dataset)
    return read_record(path, DatasetTraces).searches if path.exists() else []
