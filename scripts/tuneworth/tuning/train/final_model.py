"""The model to take away: one more search, on all rows, and its winner as a fitted pipeline."""

from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from tuneworth.core.errors import UserError
from tuneworth.core.seeds import derive_seed
from tuneworth.core.status import OK
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.preprocessing import make_preprocessor
from tuneworth.data.raw_rows import raw_rows_step
from tuneworth.data.summary import save_reading
from tuneworth.models.calls import Call
from tuneworth.models.estimators import (
    adapter_function,
    build_estimator,
    estimator_call,
    fit_estimator,
)
from tuneworth.models.settings import Estimator
from tuneworth.store.files import atomic
from tuneworth.store.isolation import run_isolated
from tuneworth.store.on_request import clear_outdated
from tuneworth.store.records import write_record
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.records import FinalModel, Recommendation
from tuneworth.tuning.settings import ArmSettings
from tuneworth.tuning.train.arms import expected_warnings_hidden, make_engine, search_space
from tuneworth.tuning.train.loading import load_first_search
from tuneworth.tuning.train.objective import Candidate, Objective
from tuneworth.tuning.train.problem import pose_problem

ALL_ROWS = -1  # stands for the replicate in seeds, and is no real one's number


def save_recommended_model(plan: TuningPlan, name: str, best: Recommendation, path: Path) -> None:
    """Write the model, and beside it a JSON file with its parameters and the score to quote."""
    metric = plan.settings.metrics.of(plan.datasets[name].task)[0]
    dataset, settings = load_first_search(plan.comparison(name, best.algorithm), metric)
    dataset = dataset.training_part
    # With the default among the candidates, the search cannot end below it.
    settings = settings.but(algorithm=settings.algorithm.but(default_first=True))
    work = partial(_search_and_save, dataset, settings, path)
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
    save_reading(plan.datasets[name], path)
    clear_outdated(path)
    print(f"{name}: {model.estimator}")


def _search_and_save(dataset: Dataset, settings: ArmSettings, path: Path) -> FinalModel:
    algorithm = settings.algorithm
    with expected_warnings_hidden():
        winner = _search_all_rows(dataset, settings)
        call = estimator_call(algorithm, winner.params, winner.seed, dataset.y)
        preprocessor = make_preprocessor(dataset, settings.scaler, algorithm.native_categories)
        model = _fit_to_labels(algorithm, call, preprocessor.fit_transform(dataset.X), dataset)
    steps = [("columns", raw_rows_step(dataset)), *preprocessor.steps, ("model", model)]
    with atomic(path) as draft:
        joblib.dump(Pipeline(steps), draft)
    return FinalModel(
        status=OK,
        params=winner.params,
        estimator=call.expression(),
        validation=winner.validation.score,
        scaler=settings.scaler,
        columns=[column.name for column in dataset.columns],
    )


def _search_all_rows(dataset: Dataset, settings: ArmSettings) -> Candidate:
    rows = np.arange(len(dataset.y))
    seed = derive_seed(settings.seed, settings.dataset.name, ALL_ROWS, "folds")
    # Nothing is tested here, but a problem needs a test part.
    problem = pose_problem(dataset, settings, rows, rows[:1], (seed, seed))
    objective = Objective(make_engine(problem, settings), settings.metrics[0])
    search_space(objective, settings, ALL_ROWS)
    if not (leaders := objective.leaders()):
        raise RuntimeError(f"every trial failed: {objective.candidates[0].validation.status}")
    return objective.candidates[leaders[-1]]


def _fit_to_labels(algorithm: Estimator, call: Call, X: Array, dataset: Dataset) -> Any:
    """So that the model predicts the table's own labels, and not their positions."""
    model, labels = build_estimator(call), np.array(dataset.labels)
    is_category = dataset.is_category if algorithm.native_categories else None
    # XGBoost and adapters take positions only, and scikit-learn takes 0.5 for no class at all.
    wants_positions = call.path.startswith("xgboost.") or adapter_function(algorithm, "fit")
    takes_labels = labels.dtype.kind != "f" and not wants_positions  # an empty array's kind is f
    y = labels[dataset.y] if takes_labels else dataset.y
    fit_estimator(algorithm, model, X, y, is_category, dataset.weights)
    return model if takes_labels or not dataset.labels else _translated(model, X, dataset)


def _translated(model: Any, X: Array, dataset: Dataset) -> VotingClassifier:
    """A vote of one, which turns positions into labels with scikit-learn's classes alone."""
    is_soft = hasattr(model, "predict_proba") and np.array_equal(
        model.predict_proba(X).argmax(axis=1), model.predict(X)
    )
    voter = VotingClassifier(
        [("model", FrozenEstimator(model))], voting="soft" if is_soft else "hard"
    )
    voter.fit(X, dataset.y)
    voter.classes_ = voter.le_.classes_ = np.array(dataset.labels)
    return voter
