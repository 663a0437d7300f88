"""How far a study is, from the records on disk alone."""

from collections import Counter
from pathlib import Path
from typing import Any

from tuneworth.core.records import DEFAULT_ARM, OK, Record, read_result, result_path
from tuneworth.plan.nn import nn_progress

Progress = dict[str, tuple[int, int, int]]  # done, failed and remaining, by kind of work


def count_progress(description: Record) -> Progress:
    counts: dict[str, Counter[str]] = {}
    for series in description["series"]:
        kind = "default replicates" if series["arm"] == DEFAULT_ARM else "tuned replicates"
        paths = (result_path(Path(series["folder"]), n) for n in range(series["replicates"]))
        counts.setdefault(kind, Counter()).update(map(_state, paths))
    tuning = {kind: (n["done"], n["failed"], n["remaining"]) for kind, n in counts.items()}
    return tuning | nn_progress(description["nn"])


def adopt_earlier_records(node: Any) -> int:
    """Point each `folder` at the fullest one with its settings, whatever software filled it.

    Returns how many were changed. One series never mixes the records of two folders.
    """
    if isinstance(node, list):
        return sum(map(adopt_earlier_records, node))
    if not isinstance(node, dict):
        return 0
    changed = sum(map(adopt_earlier_records, node.values()))
    if "folder" in node:
        current = Path(node["folder"])
        node["folder"] = str(_fullest_sibling(current))
        changed += node["folder"] != str(current)
    return changed


def _fullest_sibling(current: Path) -> Path:
    settings = current.name.split("-")[0]
    siblings = sorted(current.parent.glob(f"{settings}-*"), key=lambda path: -path.stat().st_mtime)
    return max([current, *siblings], key=lambda folder: len(list(folder.rglob("[!.]*.json"))))


def _state(path: Path) -> str:
    if not path.exists():
        return "remaining"
    record = read_result(path)
    statuses = {record["status"], *(one["status"] for one in record.get("metrics", {}).values())}
    return "done" if statuses == {OK} else "failed"
