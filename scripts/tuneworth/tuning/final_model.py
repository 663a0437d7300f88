"""The model to take away: one more search, on all rows, and its winner as a fitted pipeline."""

import csv
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from sklearn.ensemble import VotingClassifier
from sklearn.pipeline import Pipeline

from tuneworth.core.errors import UserError
from tuneworth.core.files import atomic, spreadsheet_text
from tuneworth.core.isolation import run_isolated
from tuneworth.core.protocol import Settings
from tuneworth.core.records import OK, Record, write_record
from tuneworth.core.seeds import derive_seed
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.preprocessing import make_preprocessor
from tuneworth.data.raw_rows import raw_rows_step
from tuneworth.tuning.calls import Call
from tuneworth.tuning.contest import Candidate, Contest
from tuneworth.tuning.engines import make_engine
from tuneworth.tuning.estimators import build_estimator, estimator_call
from tuneworth.tuning.planned import load_pair
from tuneworth.tuning.problem import pose_problem
from tuneworth.tuning.replicate import expected_warnings_hidden
from tuneworth.tuning.tuned_arm import hold_search

ALL_ROWS = -1  # stands for the replicate in seeds, and is no real one's number


def save_recommended_model(plan: Record, name: str, ranking: Path, stem: Path) -> None:
    """Write `stem`.joblib, and `stem`.json with its parameters and the score to quote."""
    metric = plan["config"]["tuning"]["metrics"][plan["datasets"][name]["task"]][0]
    best = _first_ranked(ranking, name, metric)
    algorithm = next(
        key for key in plan["algorithms"] if spreadsheet_text(key) == best["algorithm"]
    )
    dataset, settings = load_pair(plan, name, algorithm)
    settings["metrics"] = [metric]
    settings["algorithm"]["default_first"] = True  # so that the search cannot end below it
    record = run_isolated(
        lambda: _search_and_save(dataset, settings, Path(f"{stem}.joblib")),
        plan["config"]["tuning"]["time_limit"],
    )
    if record["status"] != OK:
        raise UserError(f"no model of {algorithm} on {name}: {record['status']}")
    arm = "tuned" if record["params"] else "default"
    quoted = {"metric": metric, "test_score_of_replicates": float(best[arm])}
    write_record(Path(f"{stem}.json"), record | quoted | {"dataset": name, "algorithm": algorithm})
    print(f"{name}: {record['estimator']}")


def _first_ranked(ranking: Path, name: str, metric: str) -> dict[str, str]:
    with ranking.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if (row["dataset"], row["metric"], row["rank"]) == (
                spreadsheet_text(name),
                metric,
                "1",
            ):
                return row
    raise UserError(f"no algorithm has a {metric} on {name}. tables/failures.md has the causes.")


def _search_and_save(dataset: Dataset, settings: Settings, path: Path) -> Record:
    with expected_warnings_hidden():
        winner = _search_all_rows(dataset, settings)
        call = estimator_call(settings["algorithm"], winner.params, winner.seed, dataset.y)
        preprocessor = make_preprocessor(dataset, settings["scaler"])
        model = _fit_to_labels(call, preprocessor.fit_transform(dataset.X), dataset)
    steps = [("columns", raw_rows_step(dataset)), *preprocessor.steps, ("model", model)]
    with atomic(path) as draft:
        joblib.dump(Pipeline(steps), draft)
    return {
        "status": OK,
        "params": winner.params,
        "estimator": call.expression(),
        "validation": winner.validation.score,
        "scaler": settings["scaler"],
        "columns": [column["name"] for column in dataset.columns],
    }


def _search_all_rows(dataset: Dataset, settings: Settings) -> Candidate:
    rows = np.arange(len(dataset.y))
    seed = derive_seed(settings["seed"], settings["dataset"]["name"], ALL_ROWS, "folds")
    # Nothing is tested here, but a problem needs a test part.
    problem = pose_problem(dataset, settings, rows, rows[:1], (seed, seed))
    contest = Contest(make_engine(problem, settings), settings["metrics"][0])
    hold_search(contest, settings, ALL_ROWS)
    if not (leaders := contest.leaders()):
        raise RuntimeError(f"every trial failed: {contest.candidates[0].validation.status}")
    return contest.candidates[leaders[-1]]


def _fit_to_labels(call: Call, X: Array, dataset: Dataset) -> Any:
    """So that the model predicts the table's own labels, and not their positions."""
    model = build_estimator(call)
    if not dataset.labels:
        return model.fit(X, dataset.y)
    if call.path.startswith("xgboost."):  # which takes positions only; a vote of one translates
        model = VotingClassifier([("xgboost", model)], voting="soft")
    return model.fit(X, np.array(dataset.labels)[dataset.y])
