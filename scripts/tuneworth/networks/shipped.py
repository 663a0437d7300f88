"""The grids whose scores ship with tuneworth. A search looks them up, and trains nothing."""

import csv
import io
import itertools
from collections import defaultdict
from functools import cache
from pathlib import Path

from tuneworth.core.seeds import canonical
from tuneworth.core.status import Status
from tuneworth.core.struct import Struct
from tuneworth.evidence import shipped
from tuneworth.networks.records import NetworkResult, Scores
from tuneworth.networks.settings import Configuration, Levels
from tuneworth.networks.shards import Shard, layers_name
from tuneworth.store.files import Row, read_bytes, slug
from tuneworth.store.records import Software, read_record

FOLDER = shipped.FOLDER / "networks"
_PARTS = ("validation", "test")
_COUNTS, _MEANS = ("tp", "fp", "fn", "tn"), ("auc", "mse", "msle")
_CHOSEN_BY = ("validation_auc", "validation_mse")  # exact, so that a replay takes the same course
GRID_COLUMNS = [
    *(*Shard._fields, "dropout", "validation_split", "seed", "status", "seconds"),
    *(f"{part}_{name}" for part in _PARTS for name in (*_COUNTS, *_MEANS)),
]


class ShippedGrid(Struct):
    dataset: str
    fingerprint: str  # of the training
    software: Software
    machine: str  # that timed it
    # For each search that was replayed on it: the median networks until one of the best 1%.
    networks_to_top: dict[str, float] = {}


def grid_file(dataset: str) -> Path:
    return FOLDER / f"{slug(dataset)}.csv.xz"


def about_file(dataset: str) -> Path:
    return FOLDER / f"{slug(dataset)}.json"


def shipped_grid(dataset: str) -> ShippedGrid | None:
    return read_record(about_file(dataset), ShippedGrid) if about_file(dataset).exists() else None


def shipped_grids() -> list[ShippedGrid]:
    return [read_record(path, ShippedGrid) for path in sorted(FOLDER.glob("*.json"))]


def shipped_results(dataset: str, shard: str) -> dict[str, NetworkResult]:
    """By configuration."""
    results = map(result_of, rows_by_shard(dataset).get(shard, []))
    return {canonical(result.params): result for result in results}


def has_networks(dataset: str, shard: Shard, levels: Levels) -> bool:
    """Whether the grid has all the networks of a space that lie in this shard."""
    levels = {name: values for name, values in levels.items() if name not in Shard._fields}
    rows = rows_by_shard(dataset).get(shard.file_name, [])
    found = {tuple(row.get(name) for name in levels) for row in rows}
    return all(tuple(map(str, values)) in found for values in itertools.product(*levels.values()))


@cache
def rows_by_shard(dataset: str) -> dict[str, list[Row]]:
    """As text, since a job reads few of them."""
    rows = defaultdict(list)
    for row in csv.DictReader(io.StringIO(read_bytes(grid_file(dataset)).decode())):
        others = (row[name] for name in Shard._fields[1:])
        rows[Shard(tuple(_layers(row)), *others).file_name].append(row)
    return dict(rows)


def result_of(row: Row) -> NetworkResult:
    params = {name: row[name] for name in Shard._fields} | {"hidden_layers": _layers(row)}
    params |= {name: float(row[name]) for name in ("dropout", "validation_split")}
    return NetworkResult(
        params=params,
        seed=int(row["seed"]),
        status=Status.parse(row["status"]),
        seconds=float(row["seconds"]),
        validation=_scores(row, "validation"),
        test=_scores(row, "test"),
    )


def row_of(result: NetworkResult) -> Row:
    """The reverse of `result_of`, but for the rounding of scores that choose nothing."""
    network = Configuration(**result.params)
    row = dict(network) | {"hidden_layers": layers_name(network.hidden_layers)}
    row |= {"seed": result.seed, "status": result.status, "seconds": round(result.seconds, 3)}
    for part in _PARTS:
        for name, value in getattr(result, part) or []:
            is_exact = value is None or name in _COUNTS or f"{part}_{name}" in _CHOSEN_BY
            row[f"{part}_{name}"] = value if is_exact else round(value, 6)
    return row


def _layers(row: Row) -> list[int]:
    return list(map(int, row["hidden_layers"].split("-")))


def _scores(row: Row, part: str) -> Scores | None:
    if not row[f"{part}_tp"]:
        return None
    counts = {name: int(row[f"{part}_{name}"]) for name in _COUNTS}
    means = {name: float(cell) if (cell := row[f"{part}_{name}"]) else None for name in _MEANS}
    accuracy = (counts["tp"] + counts["tn"]) / sum(counts.values())
    return Scores.model_validate({"accuracy": accuracy, **counts, **means})
