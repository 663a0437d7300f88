"""A decision on a frame, with the model of any step and not only of the recommended one."""

import contextlib
import io
import shutil
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline
from tuneworth.decisions.analysis.evidence import Evidence, read_evidence
from tuneworth.decisions.analysis.steps import Analysis
from tuneworth.decisions.materials import Materials
from tuneworth.decisions.plan import DecidePlan

import tuneworth
from tuneworth.decisions.dates import without_calendar
from tuneworth.decisions.records import Decision, Step
from tuneworth.decisions.train.final_model import FinalFitter
from tuneworth.models.export import raw_rows_model
from tuneworth.pipeline.plan import Plan, plan_folder
from tuneworth.store.records import read_record

NAME = "table"


@dataclass(frozen=True)
class Decided:
    plan: DecidePlan
    decision: Decision

    @cached_property
    def materials(self) -> Materials:
        return Materials(self.plan, NAME)

    @classmethod
    def read(cls, folder: Path) -> "Decided":
        (saved,) = plan_folder(folder / "results").glob("[!.]*.json")
        plan = read_record(saved, Plan).decide
        return cls(plan, read_record(plan.folder(NAME) / "decision.json", Decision))

    def with_first_configurations(self, share: float) -> "Decided":
        """As it would have been with this share of the tuned configurations."""
        evidence = first_configurations(read_evidence(self.materials), share)
        analysis = Analysis(NAME, evidence, self.plan.shared.analysis, self.plan.settings)
        return Decided(self.plan, analysis.decision())

    def model(self, step: Step) -> Pipeline:
        """The step's final choice, fitted as it would be if it were recommended."""
        fit = FinalFitter(self.materials).fit(self.decision.steps[step].recipe)
        return raw_rows_model(fit.steps, without_calendar(self.materials.table), fit.takes_cells)


def first_configurations(evidence: Evidence, share: float) -> Evidence:
    defaults = [one for one in evidence.trials if one.request.number == 0]
    tuned = [one for one in evidence.configurations() if not one.is_default]
    return replace(evidence, trials=defaults + tuned[: max(round(share * len(tuned)), 1)])


def fresh_table(frame: pd.DataFrame, folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    frame.to_csv(folder / f"{NAME}.csv", index=False)
    return folder / f"{NAME}.csv"


def decide_afresh(
    frame: pd.DataFrame, folder: Path, algorithms: list[str], trials: int, **dataset_keys: str
) -> Decided:
    shutil.rmtree(folder, ignore_errors=True)
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        options: dict[str, Any] = {"algorithms": algorithms, "trials": trials} | dataset_keys
        tuneworth.decide(frame, "target", folder=folder, cores=1, **options)
    return Decided.read(folder)
