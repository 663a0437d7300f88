"""One dataset's decision.json, and the held-out predictions from which its scores follow."""

from pathlib import Path

import numpy as np
import pandas as pd

from tuneworth.decisions.analysis.evidence import read_evidence
from tuneworth.decisions.analysis.intervals import Tested
from tuneworth.decisions.analysis.steps import Analysis
from tuneworth.decisions.plan import DecidePlan
from tuneworth.decisions.problem import Problem
from tuneworth.decisions.records import Step
from tuneworth.store.files import atomic, spreadsheet_text
from tuneworth.store.records import write_record


def gather_decision(plan: DecidePlan, name: str) -> None:
    evidence = read_evidence(plan, name)
    analysis = Analysis(name, evidence, plan.shared.analysis, plan.settings)
    _write_predictions(plan.folder(name) / "predictions.csv", evidence.problem, analysis.tested)
    write_record(plan.folder(name) / "decision.json", analysis.decision())


def _write_predictions(path: Path, problem: Problem, steps: dict[Step, Tested]) -> None:
    dataset, labels, rows = problem.dataset, problem.dataset.labels, problem.folds(0).tested_rows
    first_row = problem.table_rows if dataset.test_rows else 0
    weights = {} if dataset.weights is None else {"weight": dataset.weights[rows]}
    spelled = np.array([spreadsheet_text(label) for label in labels], dtype=object)

    def as_given(values: np.ndarray) -> np.ndarray:
        return spelled[values] if labels else values

    parts = [
        pd.DataFrame(
            {
                "step": str(step),
                "repeat": repeat,
                "row": problem.rows[rows] - first_row,
                "fold": problem.folds(repeat).of_row[rows],
                "truth": as_given(dataset.y[rows]),
                "prediction": as_given(tested.predictions[repeat, rows]),
                **{f"p_{label}": output[rows, at] for at, label in enumerate(labels)},
                **weights,
            }
        )
        for step, tested in steps.items()
        for repeat, output in enumerate(tested.outputs)
    ]
    with atomic(path) as draft:
        pd.concat(parts).to_csv(draft, index=False, lineterminator="\n")
