"""This module fits a dataset's recommended model to all of its rows, and saves the pipeline.

If the dataset has a separate test file, only the rows of the training file are used.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tuneworth.config.origin import question_of, save_origin
from tuneworth.core.errors import UserError
from tuneworth.core.seeds import derive_seed
from tuneworth.core.status import OK
from tuneworth.data.dataset import Dataset
from tuneworth.models.calls import Call
from tuneworth.models.encoding import paper_encoder
from tuneworth.models.estimators import estimator_call, fit_estimator
from tuneworth.models.export import save_model, vote
from tuneworth.models.libraries import library_at
from tuneworth.models.libraries.plain import Rows
from tuneworth.sources.settings import PlannedDataset
from tuneworth.store.on_request import clear_outdated
from tuneworth.store.records import write_record
from tuneworth.store.workers import run_isolated
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.records import FinalModel, Recommendation
from tuneworth.tuning.settings import ReplicateSettings
from tuneworth.tuning.train.loading import load_first_search
from tuneworth.tuning.train.objective import EvaluatedTrial, ValidationObjective
from tuneworth.tuning.train.problem import problem_from_split
from tuneworth.tuning.train.replicate import expected_warnings_hidden, make_engine, run_trials

# The final fit derives its seeds from this replicate number, which no real replicate has.
ALL_ROWS = -1


def save_recommended_model(
    plan: TuningPlan, name: str, recommendation: Recommendation, path: Path
) -> None:
    """Fit and save the recommended model, with a JSON file that describes it.

    If tuning is recommended, the search is run once more on all rows. No rows are then left for
    testing, so the JSON file reports the mean test score of the study's replicates.
    """
    metric = plan.settings.metrics.of(plan.datasets[name].task)[0]
    dataset, settings = load_first_search(plan.comparison(name, recommendation.algorithm), metric)
    dataset = dataset.training_part
    # The default model is the first trial, so the search cannot end with a worse validation score.
    settings = settings.but(algorithm=settings.algorithm.but(default_first=True))
    if not recommendation.is_tuned:
        settings = settings.but(trials=1)
    work = partial(_search_and_save, dataset, settings, plan.datasets[name], path)
    model = run_isolated(work, FinalModel, plan.settings.time_limit)
    if model.status != OK:
        raise UserError(f"no model of {recommendation.algorithm} on {name}: {model.status}")
    description = model.but(
        test_score_of_replicates=recommendation.tuned if model.params else recommendation.default,
        dataset=name,
        algorithm=recommendation.algorithm,
        metric=metric,
        beats_constant=recommendation.beats_constant,
    )
    write_record(path.with_suffix(".json"), description)
    save_origin(path, plan.datasets[name], question_of(plan.shared, name))
    clear_outdated(path)
    print(f"{name}: {model.estimator}")


def _search_and_save(
    dataset: Dataset, settings: ReplicateSettings, planned: PlannedDataset, path: Path
) -> FinalModel:
    """Select the best trial by cross-validation, refit it to all rows, and save the pipeline."""
    algorithm = settings.algorithm
    with expected_warnings_hidden():
        best_trial = _search_all_rows(dataset, settings)
        call = estimator_call(algorithm, best_trial.params, best_trial.seed, dataset.y)
        encoder = paper_encoder(dataset, settings.scaler, algorithm.native_categories)
        encoded = replace(dataset, X=encoder.fit_transform(dataset.X))
        model = _fit_to_labels(call, encoded, algorithm.native_categories, best_trial.seed)
    save_model([*encoder.steps, ("model", model)], dataset, planned, path)
    return FinalModel(
        status=OK,
        params=best_trial.params,
        estimator=call.expression(),
        validation=best_trial.validation.score,
        scaler=settings.scaler,
        columns=[column.name for column in dataset.columns],
    )


def _search_all_rows(dataset: Dataset, settings: ReplicateSettings) -> EvaluatedTrial:
    """Return the best trial of a search that is cross-validated on all rows."""
    rows = np.arange(len(dataset.y))
    seed = derive_seed(settings.seed, settings.dataset.name, ALL_ROWS, "folds")
    # A TuningProblem needs test rows, so it is given one, which is never scored.
    problem = problem_from_split(dataset, settings, rows, rows[:1], (seed, seed))
    objective = ValidationObjective(make_engine(problem, settings), settings.metrics[0])
    run_trials(objective, settings, ALL_ROWS)
    incumbents = objective.incumbents()
    if not incumbents:
        raise RuntimeError(f"every trial failed: {objective.trials[0].validation.status}")
    return objective.trials[incumbents[-1]]


def _fit_to_labels(call: Call, dataset: Dataset, native_categories: bool, seed: int) -> Any:
    """Fit the model so that it predicts the dataset's own class labels, and not their codes.

    A classifier that cannot be fitted to those labels is fitted to the codes, and is wrapped in a
    voting classifier that converts them back. A regressor is fitted as it is.
    """
    labels = np.array(dataset.labels)
    X = dataset.X
    # scikit-learn rejects floats such as 0.5 as class labels. A regression dataset has an empty
    # array of labels, whose dtype is float too.
    takes_labels = labels.dtype.kind != "f" and library_at(call.path).takes_labels
    rows = Rows(X, labels[dataset.y] if takes_labels else dataset.y, dataset.weights)
    model = fit_estimator(call, rows, dataset.is_category if native_categories else None, seed)
    if takes_labels or not dataset.labels:
        return model
    probabilities_agree = hasattr(model, "predict_proba") and np.array_equal(
        model.predict_proba(X).argmax(axis=1), model.predict(X)
    )
    return vote([model], dataset, voting="soft" if probabilities_agree else "hard")
