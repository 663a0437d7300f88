"""Run `tuneworth decide` on each evaluation table, and score its models on the table's test set.

The runs are timed, so keep the machine otherwise idle. A table that has scores is not run again.
"""

import argparse
import contextlib
import resource
import subprocess
import time
import warnings
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from cuts import EVALUATION_TABLES, BenchmarkTable
from decided import NAME, TABLE_OPTIONS, FinishedDecision, decide_command, stored_plan
from plain_search import METRICS, metric_of, row_scores, standard_error
from summary import summarise
from tuneworth.decisions.records import Step

RESULTS = Path(__file__).parents[2] / "docs/results/decide/results.csv"
Row = dict[str, Any]


class TestSet:
    """This scores models on the rows of truth.csv, which no decision has seen."""

    def __init__(self, table: BenchmarkTable) -> None:
        self.rows = pd.read_csv("truth.csv")
        self.y, self.labels = self.rows["target"].to_numpy(), np.array([])
        if table.task == "classification":
            self.labels, self.y = np.unique(self.y, return_inverse=True)

    def output(self, model: Any) -> np.ndarray:
        if not len(self.labels):
            return np.asarray(model.predict(self.rows))
        assert list(map(str, model.classes_)) == list(map(str, self.labels))
        probabilities = np.asarray(model.predict_proba(self.rows))
        return probabilities[:, 1] if len(self.labels) == 2 else probabilities

    def score(self, output: np.ndarray) -> float:
        return float(METRICS[metric_of(len(self.labels))](self.y, output))

    def gain(self, name: str, before: np.ndarray, after: np.ndarray) -> Row:
        """Return the gain of `after` as NAME_true, and its standard error as NAME_noise."""
        classes = len(self.labels)
        differences = row_scores(self.y, after, classes) - row_scores(self.y, before, classes)
        gain = self.score(after) - self.score(before)
        return {f"{name}_true": gain, f"{name}_noise": standard_error(differences)}


def time_decision(table: BenchmarkTable, minutes: float) -> Row:
    """Run the command in the working directory, and return its wall time and CPU time."""
    # Every regression is scored by R², even one for whose outliers `decide` would choose otherwise.
    metric = {"metric": "r2"} if table.task == "regression" else {}
    command = decide_command(task=table.task, minutes=minutes, cores=2, **metric, **TABLE_OPTIONS)
    started, before = time.time(), resource.getrusage(resource.RUSAGE_CHILDREN)
    with Path("answer.txt").open("w") as answer:
        subprocess.run(command, stdout=answer, stderr=answer, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return {"minutes": minutes, "seconds": time.time() - started, "cpu_seconds": cpu_seconds}


def score_decision(table: BenchmarkTable) -> Row:
    """Return the reported and the test gains of the decision in the working directory."""
    finished, test = FinishedDecision.read(Path()), TestSet(table)
    decision, saved = finished.decision, test.output(joblib.load(stored_plan(Path()).model(NAME)))
    outputs = {
        step: saved if step == decision.recommended else test.output(finished.fit_model(step))
        for step in (Step.BASELINE, Step.TUNED, Step.BLEND)
    }
    row: Row = {
        "configurations": sum(algorithm.configurations for algorithm in decision.algorithms),
        "recommended": decision.recommended,
        "true_score": test.score(saved),
        **test.gain("saved", outputs[Step.BASELINE], saved),
    }
    for step in (Step.TUNED, Step.BLEND):
        result = decision.steps[step]
        reported = {**result.gain.as_json(), "expected": result.expected, "chance": result.chance}
        row |= {f"{step}_{key}": value for key, value in reported.items()}
        row |= {f"{step}_verdict": result.verdict}
        row |= test.gain(step, outputs[Step.BASELINE], outputs[step])
    return row


def results_row(table: BenchmarkTable, folder: Path) -> pd.DataFrame:
    """Return a table's row of results.csv, and score its decision unless that has been done."""
    with contextlib.chdir(folder), warnings.catch_warnings(action="ignore"):
        if not Path("scores.csv").exists():
            pd.DataFrame([score_decision(table)]).to_csv("scores.csv", index=False)
        row = pd.DataFrame([{"table": table.name, "family": table.family, "rows": table.rows}])
        return row.join([pd.read_csv(name) for name in ("timing.csv", "scores.csv")])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=1)
    args = parser.parse_args()
    tables = [
        (table, table.write(args.pmlb_cache, args.output).resolve()) for table in EVALUATION_TABLES
    ]
    for table, folder in tables:
        with contextlib.chdir(folder):
            if not Path("timing.csv").exists():
                pd.DataFrame([time_decision(table, args.minutes)]).to_csv("timing.csv", index=False)
    rows = joblib.Parallel(-1)(
        joblib.delayed(results_row)(table, folder) for table, folder in tables
    )
    pd.concat(rows).to_csv(RESULTS, index=False, float_format="%.6g")
    print(summarise(pd.read_csv(RESULTS)))


if __name__ == "__main__":
    main()
