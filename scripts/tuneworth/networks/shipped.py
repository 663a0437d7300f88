"""This module reads and formats the grids of network scores that ship with tuneworth.

A search can look a network's scores up in such a grid, and then need not train it.
"""

import csv
import io
import itertools
import json
from collections import defaultdict
from functools import cache
from pathlib import Path

from tuneworth.core.seeds import canonical
from tuneworth.core.status import Status
from tuneworth.core.struct import Struct
from tuneworth.evidence.locations import GRIDS_FOLDER, grid_file
from tuneworth.metrics.confusion import ConfusionMatrix
from tuneworth.networks.records import (
    BinaryScores,
    Curve,
    MulticlassScores,
    NetworkResult,
    RegressionScores,
    Scores,
)
from tuneworth.networks.settings import Levels, NetworkParams
from tuneworth.networks.shards import AnyShard, Shard, layers_name, levels_within
from tuneworth.store.files import Row, read_bytes, slug
from tuneworth.store.records import Software, read_record

_PARTS = ("validation", "test")
_CURVE = "curve_"  # A column with this prefix holds a JSON list with a number for each epoch.
# Searches choose by these scores. They are not rounded, so that a replay makes the same choices.
_UNROUNDED = ("validation_accuracy", "validation_auc", "validation_mse", "validation_r2")


class ShippedGrid(Struct):
    """This record says how the shipped grid of a dataset was made."""

    dataset: str
    fingerprint: str  # This is the fingerprint of the work that trained it.
    software: Software
    machine: str  # The training times were measured on this processor.
    # For each search that was replayed on the grid, this holds the median number of trials that it
    # needed to find one of the best 1% of the networks.
    networks_to_top: dict[str, float] = {}
    has_curves: bool = False  # A search with a pruner can be replayed only if this is true.


def description_file(dataset: str) -> Path:
    """Return the path of the file that holds a dataset's `ShippedGrid` record."""
    return GRIDS_FOLDER / f"{slug(dataset)}.json"


def shipped_grid(dataset: str) -> ShippedGrid | None:
    """Return the description of a dataset's shipped grid, or None if it has none."""
    return (
        read_record(description_file(dataset), ShippedGrid)
        if description_file(dataset).exists()
        else None
    )


def shipped_grids() -> list[ShippedGrid]:
    return [read_record(path, ShippedGrid) for path in sorted(GRIDS_FOLDER.glob("*.json"))]


def shipped_results(dataset: str, shard_file: str) -> dict[str, NetworkResult]:
    """Return a shard's shipped results, keyed by the canonical JSON of their hyperparameters."""
    results = map(parse_result, rows_by_shard(dataset).get(shard_file, []))
    return {canonical(result.params): result for result in results}


def has_networks(dataset: str, shard: AnyShard, levels: Levels) -> bool:
    """Return whether the shipped grid has every network of the search space in this shard."""
    rows = rows_by_shard(dataset).get(shard.file_name, [])
    if not rows or rows[0].keys() & NetworkParams.model_fields != levels.keys():
        return False
    levels = levels_within(shard, levels)
    found = {tuple(row.get(name) for name in levels) for row in rows}
    return all(tuple(map(str, values)) in found for values in itertools.product(*levels.values()))


@cache
def rows_by_shard(dataset: str) -> dict[str, list[Row]]:
    """Return the rows of a shipped grid, grouped by the file name of their shard.

    The cells stay strings, because a job needs only a few of the rows.
    """
    rows = defaultdict(list)
    for row in csv.DictReader(io.StringIO(read_bytes(grid_file(dataset)).decode())):
        others = (row[name] for name in Shard._fields[1:])
        rows[Shard(tuple(_parse_layers(row)), *others).file_name].append(row)
    return dict(rows)


def parse_result(row: Row) -> NetworkResult:
    """Parse one row of a shipped grid into a training result."""
    params = {name: row[name] for name in Shard._fields} | {"hidden_layers": _parse_layers(row)}
    numeric = (row.keys() & NetworkParams.model_fields) - params.keys()
    result = NetworkResult(
        params=params | {name: json.loads(row[name]) for name in sorted(numeric)},
        seed=int(row["seed"]),
        status=Status.parse(row["status"]),
        seconds=float(row["seconds"]),
        validation=_parse_scores(row, "validation"),
        test=_parse_scores(row, "test"),
    )
    return result.but(curve=_parse_curve(row)) if f"{_CURVE}seconds" in row else result


def format_result(result: NetworkResult) -> Row:
    """Format a training result as a row of a shipped grid.

    This reverses `parse_result`, except that it rounds the times and the scores that no search
    chooses by.
    """
    row = {name: result.params[name] for name in Shard._fields} | result.params
    row |= {"hidden_layers": layers_name(result.params["hidden_layers"])}
    row |= {"seed": result.seed, "status": result.status, "seconds": round(result.seconds, 3)}
    for part in _PARTS:
        for name, value in getattr(result, part) or []:
            is_exact = not isinstance(value, float) or f"{part}_{name}" in _UNROUNDED
            row[f"{part}_{name}"] = value if is_exact else round(value, 6)
    if curve := result.curve:
        lists = curve.scores | {"seconds": [round(seconds, 4) for seconds in curve.seconds]}
        row |= {_CURVE + name: canonical(values) for name, values in lists.items()}
    return row


def _parse_layers(row: Row) -> list[int]:
    return list(map(int, row["hidden_layers"].split("-")))


def _parse_scores(row: Row, part: str) -> Scores | None:
    """Return a row's validation or test scores, or None if the network has none."""
    if not row[f"{part}_mse"]:
        return None
    if f"{part}_tp" not in row:
        kind = RegressionScores if f"{part}_r2" in row else MulticlassScores
        return kind.model_validate(
            {name: row[f"{part}_{name}"] or None for name in kind.model_fields}
        )
    counts = {name: int(row[f"{part}_{name}"]) for name in ConfusionMatrix._fields}
    means = {name: row[f"{part}_{name}"] or None for name in ("auc", "mse", "msle")}
    accuracy = ConfusionMatrix(**counts).accuracy
    return BinaryScores.model_validate({"accuracy": accuracy, **counts, **means})


def _parse_curve(row: Row) -> Curve:
    lists = {
        name.removeprefix(_CURVE): json.loads(cell)
        for name, cell in row.items()
        if name.startswith(_CURVE)
    }
    return Curve(seconds=lists.pop("seconds"), scores=lists)
