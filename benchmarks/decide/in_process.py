"""A decision made without the workflow, to spare a simulation its start-ups."""

import contextlib
import io
import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from sklearn.pipeline import Pipeline

from tuneworth.data.dataset import load_dataset, save_dataset
from tuneworth.data.prepare import prepare
from tuneworth.data.raw_rows import raw_rows_step
from tuneworth.decisions.analysis.evidence import read_evidence
from tuneworth.decisions.analysis.steps import Analysis
from tuneworth.decisions.plan import DecideJob, DecidePlan
from tuneworth.decisions.records import Decision, Step
from tuneworth.decisions.train.final_model import fit_recipe
from tuneworth.decisions.train.job import Grant, run_decide_job
from tuneworth.pipeline.plan import make_plan
from tuneworth.store.jobs import JobRun

NAME = "table"


@dataclass(frozen=True)
class Decided:
    plan: DecidePlan
    decision: Decision

    def model(self, step: Step) -> Pipeline:
        """The step's final choice, fitted as it would be if it were recommended."""
        table = load_dataset(self.plan.datasets[NAME].folder)
        fit = fit_recipe(self.decision.steps[step].recipe, self.plan.algorithms[NAME], table)
        return Pipeline([("columns", raw_rows_step(table)), *fit.steps])


def fresh_table(frame: pd.DataFrame, folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    frame.to_csv(folder / f"{NAME}.csv", index=False)
    return folder / f"{NAME}.csv"


def decide_in_process(
    frame: pd.DataFrame, folder: Path, algorithms: list[str], trials: int, **dataset_keys: str
) -> Decided:
    entry = {"path": str(fresh_table(frame, folder)), "target": "target"}
    settings = {
        "output_dir": str(folder / "results"),
        "datasets": {NAME: entry | dataset_keys},
        "decide": {"datasets": [NAME], "trials": trials, "algorithms": algorithms},
    }
    plan = make_plan(settings, [folder / "unread.yaml"]).decide
    dataset, notes = prepare(planned := plan.datasets[NAME])
    save_dataset(dataset, planned.folder, notes)
    with contextlib.redirect_stdout(io.StringIO()):
        for job in plan.jobs():
            assert isinstance(job.spec, DecideJob)
            run_decide_job(job.spec, JobRun(job.receipt(plan.out)), Grant(1, None))
    analysis = Analysis(NAME, read_evidence(plan, NAME), plan.shared.analysis, plan.settings)
    return Decided(plan, analysis.decision())
