"""One dataset's decision. The command, `tuneworth.decide` and the workflow all call this."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import sklearn
from threadpoolctl import threadpool_limits

from tuneworth.config.origin import save_origin
from tuneworth.core.errors import UserError
from tuneworth.decisions.analysis.gather import gather_decision
from tuneworth.decisions.materials import Materials
from tuneworth.decisions.plan import DecidePlan
from tuneworth.decisions.train.final_model import with_models_saved
from tuneworth.decisions.train.job import JobResources, spend_budget
from tuneworth.store.records import write_record


def decide_dataset(plan: DecidePlan, name: str, resources: JobResources) -> None:
    """From the prepared dataset to its trials, decision.json, predictions.csv and the model.

    A snapshot fits nothing, so it keeps a stored decision, which describes the saved model. Without
    one, it judges the trials so far.
    """
    if plan.snapshot and plan.has_stored_decision(name):
        return
    materials = Materials(plan, name)
    with _apart_from_the_caller():
        tracebacks = [] if plan.snapshot else spend_budget(materials, resources)
        try:
            decision = gather_decision(materials)
        except UserError as error:  # it names the trials that failed, and these say where
            for traceback in tracebacks:
                error.add_note(traceback)
            raise
        if not plan.snapshot:
            decision = with_models_saved(materials, decision, resources.cores)
            question = plan.settings.question(plan.shared, name)
            save_origin(plan.model(name), plan.datasets[name], question)
        write_record(plan.folder(name) / "decision.json", decision)


@contextmanager
def _apart_from_the_caller() -> Iterator[None]:
    """The caller's settings change no result, and its random numbers go on as they were."""
    state = np.random.get_state()
    try:
        with threadpool_limits(1), sklearn.config_context(transform_output="default"):
            yield
    finally:
        np.random.set_state(state)
