"""How far a study is, from the records on disk alone."""

import itertools
from collections import Counter
from pathlib import Path
from typing import Any

from tuneworth.core.records import DEFAULT_ARM, OK, Record, read_result, result_path
from tuneworth.core.seeds import canonical
from tuneworth.plan.nn import nn_progress
from tuneworth.plan.software import SEARCH_LIBRARIES

_SEARCH_ONLY = set(itertools.chain(*SEARCH_LIBRARIES.values()))
Progress = dict[str, tuple[int, int, int]]  # done, failed and remaining, by kind of work


def count_progress(description: Record) -> Progress:
    counts: dict[str, Counter[str]] = {}
    for series in description["series"]:
        kind = "default replicates" if series["arm"] == DEFAULT_ARM else "tuned replicates"
        paths = (result_path(Path(series["folder"]), n) for n in range(series["replicates"]))
        counts.setdefault(kind, Counter()).update(map(_state, paths))
    tuning = {kind: (n["done"], n["failed"], n["remaining"]) for kind, n in counts.items()}
    return tuning | nn_progress(description["nn"])


def adopt_earlier_records(description: Record) -> bool:
    """Point each `folder` at the fullest one with its settings, whatever software filled it.

    Returns whether any changed. One series never mixes the records of two folders.
    """
    before = canonical(description)
    pairs = itertools.groupby(description["series"], lambda one: (one["dataset"], one["algorithm"]))
    for _, (default, first, *others) in pairs:
        current = first["folder"]
        first["folder"] = _fullest(_siblings(current))
        # A gain compares two arms, so they must have run the same estimator on the same data.
        wanted = _model_software(Path(first["folder"]))
        for series in (default, *others):
            ours, *earlier = _siblings(series["folder"])
            order = [ours, *earlier] if first["folder"] == current else [*earlier, ours]
            alike = [folder for folder in order if wanted in (None, _model_software(folder))]
            nowhere = ours.with_name("none") if ours.exists() else ours
            series["folder"] = _fullest(alike or [nowhere])
    _adopt_each(description["nn"])
    return canonical(description) != before


def _adopt_each(node: Any) -> None:
    if isinstance(node, dict) and "folder" in node:
        node["folder"] = _fullest(_siblings(node["folder"]))
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            _adopt_each(child)


def _siblings(folder: str) -> list[Path]:
    """The folder itself, then the others with its settings, newest first."""
    current = Path(folder)
    others = set(current.parent.glob(f"{current.name.split('-')[0]}-*")) - {current}
    return [current, *sorted(others, key=lambda path: -path.stat().st_mtime)]


def _fullest(folders: list[Path]) -> str:
    return str(max(folders, key=lambda folder: len(list(folder.glob("[!.]*.json")))))


def _model_software(folder: Path) -> Any:
    """What a folder's records say of their software, less what differs between arms."""
    for path in folder.glob("[!.]*.json"):
        software = read_result(path)["software"]
        libraries = software["libraries"].items()
        shared = {name: version for name, version in libraries if name not in _SEARCH_ONLY}
        return software["estimator"], software["data"], shared
    return None


def _state(path: Path) -> str:
    if not path.exists():
        return "remaining"
    record = read_result(path)
    statuses = {record["status"], *(one["status"] for one in record.get("metrics", {}).values())}
    return "done" if statuses == {OK} else "failed"
