"""One dataset's decision, and the held-out predictions from which its scores follow."""

from pathlib import Path

import numpy as np
import pandas as pd

from tuneworth.decisions.analysis.evidence import read_evidence
from tuneworth.decisions.analysis.intervals import Tested
from tuneworth.decisions.analysis.steps import Analysis
from tuneworth.decisions.materials import Materials
from tuneworth.decisions.problem import Problem
from tuneworth.decisions.records import Decision, Step
from tuneworth.store.files import atomic, spreadsheet_text


def gather_decision(materials: Materials) -> Decision:
    plan, name, evidence = materials.plan, materials.name, read_evidence(materials)
    analysis = Analysis(name, evidence, plan.shared.analysis, plan.settings)
    decision, tested = analysis.decision(), analysis.comparison.tested
    _write_predictions(plan.folder(name) / "predictions.csv", evidence.problem, tested)
    return decision


def _write_predictions(path: Path, problem: Problem, steps: dict[Step, Tested]) -> None:
    dataset, labels, fold_of = (
        problem.dataset,
        problem.dataset.labels,
        np.full(len(problem.rows), -1),
    )
    for number, fold in enumerate(problem.folds.tested):
        fold_of[problem.folds.rows_of([fold])] = number
    rows = np.flatnonzero(fold_of >= 0)
    first_row = problem.table_rows if dataset.test_rows else 0
    weights = {} if dataset.weights is None else {"weight": dataset.weights[rows]}
    spelled = np.array([spreadsheet_text(label) for label in labels], dtype=object)

    def as_given(values: np.ndarray) -> np.ndarray:
        return spelled[values] if labels else values

    parts = [
        pd.DataFrame(
            {
                "step": str(step),
                "repeat": 0,
                "row": problem.rows[rows] - first_row,
                "fold": fold_of[rows],
                "truth": as_given(dataset.y[rows]),
                "prediction": as_given(tested.predictions[rows]),
                **{f"p_{label}": tested.outputs[rows, at] for at, label in enumerate(labels)},
                **weights,
            }
        )
        for step, tested in steps.items()
    ]
    with atomic(path) as draft:
        pd.concat(parts).to_csv(draft, index=False, lineterminator="\n")
