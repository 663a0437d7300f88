"""Make one decision: run the trials, compare the steps, and fit the recommended model."""

from dataclasses import dataclass

import pandas as pd
from sklearn.pipeline import Pipeline

from tuneworth.core.errors import UserError
from tuneworth.decisions.analysis.cv_results import collect_results
from tuneworth.decisions.analysis.decision import DecisionAnalysis
from tuneworth.decisions.analysis.predictions import predictions_table
from tuneworth.decisions.caller_state import apart_from_the_caller
from tuneworth.decisions.inputs import DecisionInputs
from tuneworth.decisions.records import Decision
from tuneworth.decisions.storage import InMemoryStorage, TrialStorage
from tuneworth.decisions.train.budget import Resources, spend_budget
from tuneworth.decisions.train.final_fit import fit_recommended_model
from tuneworth.decisions.train.rebuild import RebuildScript


@dataclass(frozen=True, eq=False)
class DecisionResult:
    decision: Decision
    predictions: pd.DataFrame  # These are every step's held-out predictions.
    model: Pipeline | None = None  # The recommended model takes a raw DataFrame.
    script: RebuildScript | None = None  # It fits the same model with the plain libraries.


def run_decision(
    inputs: DecisionInputs, resources: Resources, storage: TrialStorage | None = None
) -> DecisionResult:
    """Spend the budget, building on the trials in `storage`, and return the decision and model."""
    storage = storage or InMemoryStorage()
    with apart_from_the_caller():
        tracebacks = spend_budget(inputs, resources, storage)
        try:
            analysis = DecisionAnalysis(inputs, collect_results(inputs, storage.load()))
            decision = analysis.decision()
        except UserError as error:  # It names the trials that failed, and these say where.
            for traceback in tracebacks:
                error.add_note(traceback)
            raise
        problem, predictions = analysis.results.problem, predictions_table(analysis.comparison)
        final = fit_recommended_model(
            inputs, decision, problem, analysis.final_fit_seconds, resources
        )
    return DecisionResult(final.decision, predictions, final.model, final.script)


def judge_stored_trials(inputs: DecisionInputs, storage: TrialStorage) -> DecisionResult:
    """Return the decision on the trials so far, without fitting anything."""
    with apart_from_the_caller():
        analysis = DecisionAnalysis(inputs, collect_results(inputs, storage.load()))
        return DecisionResult(analysis.decision(), predictions_table(analysis.comparison))
