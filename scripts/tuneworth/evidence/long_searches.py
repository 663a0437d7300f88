"""Read the shipped study `long`: Optuna searches of 150 to 200 trials, with scores on other rows.

benchmarks/long/long_searches.py runs these searches with the plain libraries.
"""

from pathlib import Path
from typing import Any, Literal

from tuneworth.core.struct import Params, Struct, Task
from tuneworth.evidence.locations import FOLDER
from tuneworth.store.files import read_bytes

LONG_FOLDER = FOLDER / "long"


class SearchedTable(Struct):
    """The fields are those of an entry of benchmarks/decide/cuts.yaml."""

    source: str
    family: str
    task: Task
    rows: int
    checksum: str
    target: str
    drop: list[str]
    keep: list[str]
    one_row_per: str | None


class ScoredConfiguration(Struct):
    params: Params
    fold_scores: list[float] | None  # A failed cross-validation has none.
    cpu_seconds: float
    # Only the default, the dummy and each trial that beat all earlier ones have a test score.
    test_score: float | None
    error: str | None


class LongSearch(Struct):
    """One study of one algorithm on one table. An error is minimised, in its own unit."""

    name: str
    table: SearchedTable
    features: int
    classes: int
    test_rows: int
    algorithm: str
    sampler: str
    space: str  # This is "narrow" or "wide".
    distributions: dict[str, Any]  # These are in the form of Optuna's `distribution_to_json`.
    scoring: str
    objective: str
    direction: Literal["maximize", "minimize"]
    folds: int
    seed: int
    dummy: ScoredConfiguration
    default: ScoredConfiguration
    trials: list[ScoredConfiguration]
    cpu_seconds: float
    machine: str
    versions: dict[str, str]


def read_long_searches(folder: Path = LONG_FOLDER) -> list[LongSearch]:
    paths = sorted(folder.glob("*.json.xz"))
    return [LongSearch.model_validate_json(read_bytes(path)) for path in paths]
