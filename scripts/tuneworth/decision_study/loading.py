"""Load a planned decision's dataset and the user's model, as the library takes them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib

from tuneworth.core.errors import UserError, describe
from tuneworth.data.column_types.texts import text_columns
from tuneworth.data.dataset import Dataset
from tuneworth.data.leakage.duplicates import count_duplicates, with_duplicates_grouped
from tuneworth.data.raw.user_columns import user_table, with_texts
from tuneworth.data.settings import GROUP
from tuneworth.data.summary import DatasetSummary
from tuneworth.decision_study.plan import DecidePlan
from tuneworth.decision_study.settings import UserModelSettings
from tuneworth.decisions.inputs import DecisionInputs, with_usual_positive_class
from tuneworth.decisions.objective import is_import_path
from tuneworth.decisions.settings import GIVEN
from tuneworth.decisions.user_model.model import load_user_model
from tuneworth.models.calls import EstimatorCall
from tuneworth.sources.arrays import load_dataset
from tuneworth.sources.preparation import read_raw_cells
from tuneworth.store.records import read_record


def load_inputs(plan: DecidePlan, name: str) -> DecisionInputs:
    planned, settings = plan.datasets[name], plan.settings
    for algorithm in plan.algorithms[name]:
        algorithm.make_code_importable()
    if not plan.snapshot:
        _refuse_labels_of_objects(plan)
    dataset, table = _load_dataset(plan, name), None
    target = read_record(planned.folder / "summary.json", DatasetSummary).target
    weight = None if planned.identity.weight is None else str(planned.identity.weight)
    inputs = with_plan(DecisionInputs(name, dataset, settings, [], target, weight), plan, name)
    needs_table = settings.baseline or is_import_path(settings.metric)
    if not planned.is_benchmark and (needs_table or text_columns(dataset.columns)):
        cells = read_raw_cells(planned, dataset)
        inputs = replace(inputs, dataset=with_texts(dataset, cells))
        if is_import_path(settings.metric):
            inputs = replace(inputs, scorer_features=user_table(cells, dataset, [target, weight]))
        if settings.baseline:
            dropped = [n for n in planned.identity.drop if str(n) not in settings.baseline.keep]
            table = user_table(cells, dataset, [target, weight, *dropped])
    if settings.baseline:
        model = load_user_model(load_estimator(settings.baseline), dataset, table)
        inputs = replace(inputs, user_model=model)
    return inputs


def with_plan(inputs: DecisionInputs, plan: DecidePlan, name: str) -> DecisionInputs:
    """Return the inputs with the plan's name, algorithms and settings."""
    return replace(
        inputs,
        name=name,
        options=plan.settings,
        chosen_learners=[algorithm.learner for algorithm in plan.algorithms[name]],
        analysis=plan.shared.analysis,
        random_seed=plan.shared.seed,
    )


def _load_dataset(plan: DecidePlan, name: str) -> Dataset:
    dataset = load_dataset(plan.datasets[name].folder)
    if plan.datasets[name].identity.positive is None:
        dataset = with_usual_positive_class(dataset)
    # Only a benchmark can still have its duplicate rows apart, as the paper has them.
    keeps_together = plan.algorithms[name][0].settings.keeps_copies_together
    if keeps_together and count_duplicates(dataset.training_part):
        return replace(with_duplicates_grouped(dataset), splitter=GROUP)
    return dataset


def _refuse_labels_of_objects(plan: DecidePlan) -> None:
    settings = plan.settings
    labels = [settings.cv, settings.metric, settings.baseline and settings.baseline.class_path]
    if any(label and label.startswith(f"{GIVEN}.") for label in labels):
        raise UserError(
            "this decision's model, scorer or folds were given from Python, and the config only "
            "names them. Repeat it with tuneworth.decide."
        )


def load_estimator(baseline: UserModelSettings) -> Any:
    """Load the user's model from its file, or build it from its class and parameters."""
    if baseline.file:
        path = Path(baseline.file).expanduser()
        try:
            model = joblib.load(path)
            model.get_params()
        except Exception as error:
            raise UserError(
                f"{path} is no scikit-learn model that loads here ({describe(error)}). It needs "
                "the libraries that made it, and any module of your own in the working folder."
            ) from error
        return model
    try:
        return EstimatorCall(str(baseline.class_path), baseline.params).build()
    except Exception as error:
        raise UserError(
            f"your model cannot be imported or built as {baseline.class_path} ({describe(error)})."
        ) from error
