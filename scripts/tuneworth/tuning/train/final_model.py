"""The model to take away: the recommended one as a fitted pipeline, tuned anew on all rows."""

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
from tuneworth.data.settings import PlannedDataset
from tuneworth.models.calls import Call
from tuneworth.models.encoding import paper_encoder
from tuneworth.models.estimators import estimator_call, fit_estimator
from tuneworth.models.export import save_model, vote
from tuneworth.models.libraries import library_at
from tuneworth.models.libraries.plain import Rows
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

ALL_ROWS = -1  # stands for the replicate in seeds, and is no real one's number


def save_recommended_model(plan: TuningPlan, name: str, best: Recommendation, path: Path) -> None:
    """Write the model, and beside it a JSON file with its parameters and the score to quote."""
    metric = plan.settings.metrics.of(plan.datasets[name].task)[0]
    dataset, settings = load_first_search(plan.comparison(name, best.algorithm), metric)
    dataset = dataset.training_part
    # With the default among the candidates, the search cannot end below it.
    settings = settings.but(algorithm=settings.algorithm.but(default_first=True))
    settings = settings if best.is_tuned else settings.but(trials=1)
    work = partial(_search_and_save, dataset, settings, plan.datasets[name], path)
    model = run_isolated(work, FinalModel, plan.settings.time_limit)
    if model.status != OK:
        raise UserError(f"no model of {best.algorithm} on {name}: {model.status}")
    quoted = best.tuned if model.params else best.default
    about = {
        "dataset": name,
        "algorithm": best.algorithm,
        "metric": metric,
        "beats_constant": best.beats_constant,
    }
    write_record(path.with_suffix(".json"), model.but(test_score_of_replicates=quoted, **about))
    save_origin(path, plan.datasets[name], question_of(plan.shared, name))
    clear_outdated(path)
    print(f"{name}: {model.estimator}")


def _search_and_save(
    dataset: Dataset, settings: ReplicateSettings, planned: PlannedDataset, path: Path
) -> FinalModel:
    algorithm = settings.algorithm
    with expected_warnings_hidden():
        winner = _search_all_rows(dataset, settings)
        call = estimator_call(algorithm, winner.params, winner.seed, dataset.y)
        encoder = paper_encoder(dataset, settings.scaler, algorithm.native_categories)
        encoded = replace(dataset, X=encoder.fit_transform(dataset.X))
        model = _fit_to_labels(call, encoded, algorithm.native_categories, winner.seed)
    save_model([*encoder.steps, ("model", model)], dataset, planned, path)
    return FinalModel(
        status=OK,
        params=winner.params,
        estimator=call.expression(),
        validation=winner.validation.score,
        scaler=settings.scaler,
        columns=[column.name for column in dataset.columns],
    )


def _search_all_rows(dataset: Dataset, settings: ReplicateSettings) -> EvaluatedTrial:
    rows = np.arange(len(dataset.y))
    seed = derive_seed(settings.seed, settings.dataset.name, ALL_ROWS, "folds")
    # Nothing is tested here, but a problem needs a test part.
    problem = problem_from_split(dataset, settings, rows, rows[:1], (seed, seed))
    objective = ValidationObjective(make_engine(problem, settings), settings.metrics[0])
    run_trials(objective, settings, ALL_ROWS)
    if not (leaders := objective.leaders()):
        raise RuntimeError(f"every trial failed: {objective.candidates[0].validation.status}")
    return objective.candidates[leaders[-1]]


def _fit_to_labels(call: Call, dataset: Dataset, native_categories: bool, seed: int) -> Any:
    """So that the model predicts the table's own labels, and not their positions."""
    labels, X = np.array(dataset.labels), dataset.X
    # scikit-learn takes 0.5 for no class at all. An empty array's kind is f too.
    takes_labels = labels.dtype.kind != "f" and library_at(call.path).takes_labels
    rows = Rows(X, labels[dataset.y] if takes_labels else dataset.y, dataset.weights)
    model = fit_estimator(call, rows, dataset.is_category if native_categories else None, seed)
    if takes_labels or not dataset.labels:
        return model
    is_soft = hasattr(model, "predict_proba") and np.array_equal(
        model.predict_proba(X).argmax(axis=1), model.predict(X)
    )
    return vote([model], dataset, voting="soft" if is_soft else "hard")
