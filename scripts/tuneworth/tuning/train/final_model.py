"""This module fits a dataset's recommended model to all of its rows, and saves the pipeline.

If the dataset has a separate test file, only the rows of the training file are used.
"""

from functools import partial
from pathlib import Path

import numpy as np

from tuneworth.config.origin import question_of, save_origin
from tuneworth.core.errors import UserError
from tuneworth.core.seeds import derive_seed
from tuneworth.core.status import OK
from tuneworth.core.worker_tasks import run_isolated
from tuneworth.data.dataset import Dataset
from tuneworth.models.estimators import estimator_call
from tuneworth.sources.saved_model import save_model
from tuneworth.sources.settings import PlannedDataset
from tuneworth.store.on_request import clear_outdated
from tuneworth.store.records import write_record
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.records import FinalModel, Recommendation
from tuneworth.tuning.settings import ReplicateSettings
from tuneworth.tuning.train.loading import load_first_search
from tuneworth.tuning.train.objective import EvaluatedTrial, ValidationObjective
from tuneworth.tuning.train.problem import problem_from_split
from tuneworth.tuning.train.replicate import expected_warnings_hidden, make_engine, run_trials
from tuneworth.tuning.train.saved_model import fit_saved_model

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
    comparison = plan.comparison(name, recommendation.algorithm)
    dataset, settings = load_first_search(comparison, metric)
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
    code_folders = tuple(comparison.arms[0].code_folders)
    save_origin(path, plan.datasets[name], question_of(plan.shared, name), code_folders)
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
        model = fit_saved_model(
            dataset, algorithm, best_trial.params, best_trial.seed, settings.scaler
        )
    save_model(model, planned, path)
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
