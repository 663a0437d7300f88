"""What ships as data: algorithms, metrics, the PMLB index and the published tables."""

import csv
from functools import cache
from pathlib import Path
from typing import Any

import yaml

FOLDER = Path(__file__).parent


@cache
def entries(name: str) -> dict[str, dict[str, Any]]:
    """`algorithms` or `metrics`, by name."""
    return dict(yaml.safe_load((FOLDER / f"{name}.yaml").read_bytes()))


@cache
def rows(name: str) -> list[dict[str, str]]:
    """`pmlb`, `sipper_table2` or `sipper_table3`."""
    with (FOLDER / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
