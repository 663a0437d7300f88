"""Make or read a decision, and give a benchmark its trials and the model of any of its steps."""

import shutil
import sys
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from time import time
from typing import Any, Self

import pandas as pd
from sklearn.pipeline import Pipeline

from cuts import BenchmarkTable
from tuneworth.data.prepare import prepare_table
from tuneworth.data.reading.readers import table_from_frame
from tuneworth.data.settings import DatasetOptions
from tuneworth.decision_study.loading import load_inputs
from tuneworth.decision_study.plan import DecidePlan
from tuneworth.decision_study.storage import RecordStorage
from tuneworth.decisions.analysis.cv_results import CVResults, collect_results
from tuneworth.decisions.catalog import choose_learners
from tuneworth.decisions.inputs import DecisionInputs
from tuneworth.decisions.records import Decision, Step
from tuneworth.decisions.run import run_decision
from tuneworth.decisions.settings import DecisionOptions
from tuneworth.decisions.storage import InMemoryStorage
from tuneworth.decisions.train.budget import Resources
from tuneworth.decisions.train.final_model import FinalModelFitter
from tuneworth.decisions.train.refitting import as_saved_model
from tuneworth.pipeline.plan import Plan, plan_folder
from tuneworth.store.records import read_record

NAME = "table"
# The test sets of cuts.yaml are random samples, so the folds must be random too. Their targets are
# used as they are, so `decide` must not take any value of the target for a sentinel value.
TABLE_OPTIONS = {"group": "none", "time": "none", "keep": "target"}


@dataclass(frozen=True)
class FinishedDecision:
    """This holds a decision, with the data and the trials from which it was made."""

    inputs: DecisionInputs
    results: CVResults
    decision: Decision

    @classmethod
    def in_memory(
        cls, frame: pd.DataFrame, algorithms: list[str], trials: int, **table_options: Any
    ) -> Self:
        """Decide on a frame without free text, on one core. Its target is the column `target`."""
        options = DatasetOptions(target="target", **table_options)
        dataset = prepare_table(table_from_frame(frame), options).dataset
        learners = choose_learners(algorithms, dataset.task, {}, is_installed=lambda _: True)
        settings = DecisionOptions.model_validate({"trials": trials})
        inputs = DecisionInputs(NAME, dataset, settings, learners, "target")
        storage = InMemoryStorage()
        decision = run_decision(inputs, Resources(cores=1, started=time()), storage).decision
        return cls(inputs, collect_results(inputs, storage.load()), decision)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read the decision that the command, or `tuneworth.decide`, has saved in a folder."""
        plan = stored_plan(folder)
        inputs = load_inputs(plan, NAME)
        results = collect_results(inputs, RecordStorage(plan, NAME).load())
        return cls(inputs, results, stored_decision(folder))

    def fit_model(self, step: Step) -> Pipeline:
        """Fit a step's model on all training rows, as if that step were the recommended one."""
        inputs, spec = self.inputs, self.decision.steps[step].recipe
        fitter = FinalModelFitter(inputs.table.training_part, inputs.learners, inputs.seed)
        return as_saved_model(fitter.fit_whole(spec), fitter, spec)


def first_configurations(results: CVResults, share: float) -> CVResults:
    """Return the results of the defaults and of the first share of the tuned configurations."""
    defaults = [trial for trial in results.trials if trial.spec.number == 0]
    tuned = [trial for trial in results.configurations() if not trial.is_default]
    return replace(results, trials=defaults + tuned[: max(round(share * len(tuned)), 1)])


def stored_plan(folder: Path) -> DecidePlan:
    (path,) = plan_folder(folder / "results").glob("[!.]*.json")
    return read_record(path, Plan).decide


def stored_decision(folder: Path) -> Decision:
    return read_record(folder / stored_plan(folder).folder(NAME) / "decision.json", Decision)


def write_to_fresh_folder(frame: pd.DataFrame, folder: Path) -> None:
    """Empty the folder, so that the command finds no earlier trials, and write the table there."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    frame.to_csv(folder / f"{NAME}.csv", index=False)


def decide_command(**options: object) -> list[str]:
    """Return the command that decides on table.csv in the working directory."""
    command = [sys.executable, "-m", "tuneworth", "decide", f"{NAME}.csv", "--target", "target"]
    for name, value in options.items():
        command += [f"--{name}", *map(str, value if isinstance(value, list) else [value])]
    return command


def measure_missing_tables(
    results: Path,
    tables: Iterable[BenchmarkTable],
    measure: Callable[[BenchmarkTable], dict[str, Any]],
) -> pd.DataFrame:
    """Add a row to the CSV file for each table that has none, and return all of its rows."""
    rows = pd.read_csv(results).to_dict("records") if results.exists() else []
    for table in tables:
        if table.name not in {row["table"] for row in rows}:
            with warnings.catch_warnings(action="ignore"):
                rows.append(measure(table))
            pd.DataFrame(rows).to_csv(results, index=False, float_format="%.6g")
    return pd.read_csv(results)
