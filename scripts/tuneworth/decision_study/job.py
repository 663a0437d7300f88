"""Make one planned decision with the library, and write its results."""

from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from tuneworth.config.origin import save_origin
from tuneworth.decision_study.loading import load_inputs
from tuneworth.decision_study.plan import DecidePlan
from tuneworth.decision_study.rebuild_files import write_script
from tuneworth.decision_study.storage import RecordStorage
from tuneworth.decisions.inputs import DecisionInputs, require_class
from tuneworth.decisions.run import DecisionResult, judge_stored_trials, run_decision
from tuneworth.decisions.train.budget import Resources
from tuneworth.sources.saved_model import save_model
from tuneworth.store.files import atomic, spreadsheet_text
from tuneworth.store.records import write_record


def decide_dataset(
    plan: DecidePlan, name: str, resources: Resources, forced_since: float = 0
) -> None:
    """Go from the prepared dataset to its trials, decision.json, predictions.csv and the model.

    The report of an unfinished run fits nothing. It keeps a stored decision, which describes the
    saved model, or else judges the trials so far.
    """
    if plan.snapshot and plan.has_stored_decision(name):
        return
    inputs = load_inputs(plan, name)
    # The workers need the cores, and the last digits of a sum depend on the number of threads.
    with threadpool_limits(1, user_api="blas"):
        if plan.snapshot:
            save_result(plan, judge_stored_trials(inputs, RecordStorage(plan, name)))
        else:
            run_and_save(plan, inputs, resources, forced_since)


def run_and_save(
    plan: DecidePlan, inputs: DecisionInputs, resources: Resources, forced_since: float = 0
) -> DecisionResult:
    for algorithm in plan.algorithms[inputs.name]:
        algorithm.make_code_importable()
        require_class(algorithm.learner)  # The next check looks at the modules that are imported.
        algorithm.require_planned_software()
    result = run_decision(inputs, resources, RecordStorage(plan, inputs.name, forced_since))
    save_result(plan, result)
    return result


def save_result(plan: DecidePlan, result: DecisionResult) -> None:
    name, decision = result.decision.dataset, result.decision
    folder, planned = plan.folder(name), plan.datasets[name]
    _write_predictions(folder / "predictions.csv", result.predictions)
    if result.model is not None:
        save_model(result.model, planned, plan.model(name))
        write_script(folder, result.script)
        folders = tuple(
            path for algorithm in plan.algorithms[name] for path in algorithm.code_folders
        )
        save_origin(plan.model(name), planned, plan.settings.question(plan.shared, name), folders)
    write_record(folder / "decision.json", decision)


def _write_predictions(path: Path, predictions: pd.DataFrame) -> None:
    labels = predictions[["truth", "prediction"]].select_dtypes(exclude="number")
    guarded = {
        name: cells.map({label: spreadsheet_text(label) for label in cells.unique()})
        for name, cells in labels.items()
    }
    with atomic(path) as draft:
        predictions.assign(**guarded).to_csv(draft, index=False, lineterminator="\n")
