"""This module tries the user's own model, samplers and pruners before any network is trained."""

from tuneworth.core.errors import UserError, describe
from tuneworth.core.isolation import is_machine_fault
from tuneworth.core.seeds import canonical
from tuneworth.networks.plan import NetworkPlan, TrainingWork
from tuneworth.networks.settings import Levels, ModelParams
from tuneworth.networks.train.searches import load_search_code
from tuneworth.networks.train.split_data import load_split_data
from tuneworth.store.own_code import make_importable
from tuneworth.store.records import CheckResult


def check_networks(plan: NetworkPlan) -> CheckResult:
    """Raise a UserError if a search cannot be built, or if the user's model never works."""
    notes = []
    for dataset_plan in plan.parts:
        for export in dataset_plan.exports.values():
            make_importable(export.search.code_folder)
            load_search_code(export.search.settings)
        if plan.settings.model:
            notes += _check_model(dataset_plan.training, plan.settings.space.levels)
    return CheckResult(notes=notes)


def _check_model(training: TrainingWork, levels: Levels) -> list[str]:
    """Try configurations until one works, and return a warning if the first did not.

    Together the configurations have every value of the space. If only some of them fail, the study
    goes ahead, and records those failures.
    """
    from tuneworth.networks.train.own_model import OwnModelEngine

    settings = training.settings
    make_importable(training.code_folder)
    engine = OwnModelEngine(load_split_data(training.data, settings), settings)
    failures: list[str] = []
    for position in range(max(map(len, levels.values()))):
        params = {name: values[position % len(values)] for name, values in levels.items()}
        try:
            engine.try_one_batch(ModelParams.model_validate(params))
            return [f"Warning: {failure}" for failure in failures[:1]]
        except Exception as error:
            if is_machine_fault(error):
                raise
            failures.append(
                f"nn.model: {settings.model} fails on {settings.dataset.name} with "
                f"{canonical(params)} ({describe(error)})."
            )
    raise UserError(failures[0])
