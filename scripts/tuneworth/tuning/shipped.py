"""This module finds the replicates whose scores ship with tuneworth, and so need no training."""

import csv
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache

from tuneworth.core.struct import Struct
from tuneworth.evidence import shipped
from tuneworth.evidence.traces import SearchTrace, dataset_traces
from tuneworth.store.files import Row
from tuneworth.store.records import same_settings
from tuneworth.tuning.settings import ReplicateSettings

# A shipped study's scores have these columns in addition to those of replicates.csv.
FINGERPRINT_COLUMNS = ["default_fingerprint", "tuned_fingerprint"]


class ShippedReplicates(Struct):
    """A ShippedReplicates lists the shipped replicates of one algorithm on one dataset.

    It includes a replicate only if the study has its scores for every search of the current run.
    """

    study: str
    replicates: list[int]
    machines: list[str]  # The replicates were timed on these processors.
    is_outdated: bool  # This is set if other versions of the code or libraries computed them.


def find_shipped(
    settings: ReplicateSettings, fingerprints: Mapping[str, str]
) -> ShippedReplicates | None:
    """Return the replicates of the first shipped study that was run with the same settings.

    `fingerprints` maps `default` and then each search's name to the fingerprint of its records. The
    result is None if no study matches.
    """
    dataset = settings.dataset.name
    algorithm = settings.algorithm.name
    for name in shipped.NAMES:
        study = shipped.shipped_study(name)
        if dataset in study.datasets and settings.folds == study.protocol.folds:
            rows = shipped_rows(name).get((dataset, algorithm), [])
            if found := _matching_replicates(name, rows, fingerprints):
                return found
    return None


def _matching_replicates(
    study: str, rows: list[Row], fingerprints: Mapping[str, str]
) -> ShippedReplicates | None:
    """Return the replicates whose rows match the fingerprints' settings, for every search."""
    default, *searches = fingerprints.values()
    searches_by_replicate: dict[int, set[str]] = defaultdict(set)
    machines = set()
    is_outdated = False
    for row in rows:
        planned = [default, fingerprints.get(row["search"], "")]
        stored = [row[column] for column in FINGERPRINT_COLUMNS]
        if all(map(same_settings, planned, stored)):
            searches_by_replicate[int(row["replicate"])].add(row["search"])
            machines.add(row["machine"])
            is_outdated |= planned != stored
    complete = sorted(
        replicate
        for replicate, names in searches_by_replicate.items()
        if len(names) == len(searches)
    )
    if not complete:
        return None
    return ShippedReplicates(
        study=study, replicates=complete, machines=sorted(machines), is_outdated=is_outdated
    )


@cache
def shipped_rows(study: str) -> dict[tuple[str, str], list[Row]]:
    """Return the study's scores as rows of text, grouped by dataset and algorithm."""
    rows = defaultdict(list)
    with shipped.scores_file(study).open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            rows[row["dataset"], row["algorithm"]].append(row)
    return dict(rows)


def replicate_rows(study: str, dataset: str, algorithm: str, replicate: int) -> list[Row]:
    """Return the shipped rows of a replicate. There is one for each search and metric."""
    rows = shipped_rows(study).get((dataset, algorithm), [])
    return [row for row in rows if int(row["replicate"]) == replicate]


def replicate_traces(
    study: str, dataset: str, algorithm: str, replicate: int, searches: Collection[str]
) -> Iterator[SearchTrace]:
    """Yield a shipped replicate's search histories, of which some studies have none."""
    for trace in dataset_traces(study, dataset):
        is_of_replicate = (trace.algorithm, trace.replicate) == (algorithm, replicate)
        if is_of_replicate and trace.search in searches:
            yield trace
