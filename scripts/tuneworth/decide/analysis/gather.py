"""One dataset's decision.json, and the held-out predictions from which its scores follow."""

from pathlib import Path

import numpy as np
import pandas as pd

from tuneworth.decide.analysis.evidence import read_evidence
from tuneworth.decide.analysis.intervals import Tested
from tuneworth.decide.analysis.steps import Analysis
from tuneworth.decide.plan import DecidePlan
from tuneworth.decide.problem import Problem
from tuneworth.decide.records import Step
from tuneworth.store.files import atomic, spreadsheet_text
from tuneworth.store.records import write_record


def gather_decision(plan: DecidePlan, name: str) -> None:
    evidence = read_evidence(plan, name)
    analysis = Analysis(name, evidence, plan.shared.analysis, timed=plan.settings.trials is None)
    _write_predictions(plan.folder(name) / "predictions.csv", evidence.problem, analysis.tested)
    write_record(plan.folder(name) / "decision.json", analysis.decision())


def _write_predictions(path: Path, problem: Problem, steps: dict[Step, Tested]) -> None:
    labels = problem.dataset.labels
    spelled = np.array([spreadsheet_text(label) for label in labels], dtype=object)

    def as_given(values: np.ndarray) -> np.ndarray:
        return spelled[values] if labels else values

    parts = [
        pd.DataFrame(
            {
                "step": str(step),
                "repeat": repeat,
                "row": problem.rows,
                "fold": problem.folds(repeat).of_row,
                "truth": as_given(problem.dataset.y),
                "prediction": as_given(tested.predictions[repeat]),
                **{f"p_{label}": output[:, at] for at, label in enumerate(labels)},
            }
        )
        for step, tested in steps.items()
        for repeat, output in enumerate(tested.outputs)
    ]
    with atomic(path) as draft:
        pd.concat(parts).to_csv(draft, index=False, lineterminator="\n")
