"""The fixed plan of the long searches: which algorithm is tuned on which table, and how."""

import zlib
from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Literal

import yaml

from cuts import DEVELOPMENT_TABLES, BenchmarkTable

LARGE_TABLE_ROWS = 3000  # From this size on, a search has fewer trials and fewer folds.
# The algorithms, each with the most training rows on which its search is affordable.
MOST_ROWS = {
    "LightGBM": 20_000,
    "SVM": 3000,
    "RandomForest": 3000,
    "Linear": 20_000,
    "XGBoost": 20_000,
    "MLP": 5000,
    "ExtraTrees": 3000,
    "HistGradientBoosting": 20_000,
}
SAMPLERS_AND_SPACES = [("tpe", "wide"), ("random", "narrow"), ("random", "wide"), ("tpe", "narrow")]
# These are scikit-learn's scorers. A "neg_" scorer is minimised here, as a loss in its own unit.
SCORINGS = {
    "classification": ["roc_auc_ovr", "neg_log_loss", "accuracy", "f1_macro"],
    "regression": ["r2", "neg_root_mean_squared_error", "neg_mean_absolute_error"],
}
NEED_PROBABILITIES = {"roc_auc_ovr", "neg_log_loss"}  # An SVM predicts no probabilities.


@dataclass(frozen=True)
class PlannedSearch:
    """One Optuna study of one algorithm on one table."""

    table: BenchmarkTable
    algorithm: str
    sampler: str
    space: str
    scoring: str
    trials: int
    folds: int

    @property
    def objective(self) -> str:
        return self.scoring.removeprefix("neg_")

    @property
    def direction(self) -> Literal["minimize", "maximize"]:
        return "minimize" if self.scoring.startswith("neg_") else "maximize"

    @property
    def name(self) -> str:
        return "-".join([self.table.name, self.algorithm, self.sampler, self.space, self.objective])

    @property
    def seed(self) -> int:
        """Return the seed of the sampler and the folds, which depends only on the name."""
        return zlib.crc32(self.name.encode())


def read_tables() -> list[BenchmarkTable]:
    """Read tables.yaml. An entry without a family takes its other fields from cuts.yaml."""
    known = {table.source: table for table in DEVELOPMENT_TABLES}
    entries = yaml.safe_load(Path(__file__).with_name("tables.yaml").read_text("utf-8"))
    return [
        BenchmarkTable(**entry) if "family" in entry else replace(known[entry["source"]], **entry)
        for entry in entries
    ]


def plan() -> list[PlannedSearch]:
    """Return the searches in running order, so that any prefix is a balanced sample.

    The tables take turns, until each has had every algorithm that is affordable on it. Each search
    gets the algorithm and the objective that have been used least so far, and each algorithm
    cycles through the samplers and spaces.
    """
    searches: list[PlannedSearch] = []
    for _, table in product(MOST_ROWS, read_tables()):
        uses = Counter(search.algorithm for search in searches)
        taken = {search.algorithm for search in searches if search.table == table}
        affordable = [name for name, rows in MOST_ROWS.items() if table.rows <= rows]
        if not (untried := [name for name in affordable if name not in taken]):
            continue
        algorithm = min(untried, key=uses.__getitem__)
        turn = uses[algorithm] + list(MOST_ROWS).index(algorithm)
        sampler, space = SAMPLERS_AND_SPACES[turn % len(SAMPLERS_AND_SPACES)]
        scoring = _least_used_scoring(searches, table, algorithm)
        trials, folds = (150, 3) if table.rows >= LARGE_TABLE_ROWS else (200, 5)
        searches.append(PlannedSearch(table, algorithm, sampler, space, scoring, trials, folds))
    return searches


def _least_used_scoring(
    searches: list[PlannedSearch], table: BenchmarkTable, algorithm: str
) -> str:
    uses = Counter(search.scoring for search in searches)
    impossible = NEED_PROBABILITIES if algorithm == "SVM" else set()
    possible = [scoring for scoring in SCORINGS[table.task] if scoring not in impossible]
    return min(possible, key=uses.__getitem__)
