"""Fit the pipeline that the tuning study saves, and refit it when its user calls `fit`."""

from dataclasses import replace

import numpy as np
from sklearn.pipeline import Pipeline

from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array, Dataset
from tuneworth.models.encoding import paper_encoder
from tuneworth.models.estimators import estimator_call, fit_estimator
from tuneworth.models.export import Recipe, dataset_to_refit, raw_rows_model
from tuneworth.models.libraries import library_at
from tuneworth.models.libraries.plain import TrainingRows
from tuneworth.models.portable import WeightedEnsemble
from tuneworth.models.seeding import preserved_random_state
from tuneworth.models.settings import AlgorithmSettings


def fit_saved_model(
    dataset: Dataset, algorithm: AlgorithmSettings, params: Params, seed: int, scaler: str
) -> Pipeline:
    """Return a fitted pipeline that takes a raw DataFrame."""
    recipe: Recipe = {"task": dataset.task, "params": params, "seed": seed, "scaler": scaler}
    recipe["algorithm"] = algorithm.as_json()
    return raw_rows_model(_fit(recipe, dataset), dataset, refit, recipe)


def refit(recipe: Recipe, X: Array, y: Array, weights: Array | None) -> Pipeline:
    """Return the saved model's predictor, fitted anew. Saved models name this, so never move it."""
    with preserved_random_state():
        return _fit(recipe, dataset_to_refit(recipe, X, y, weights))


def _fit(recipe: Recipe, dataset: Dataset) -> Pipeline:
    """Fit the encoder and the estimator, so that they predict the dataset's own class labels."""
    algorithm, seed = AlgorithmSettings.model_validate(recipe["algorithm"]), recipe["seed"]
    call = estimator_call(algorithm, recipe["params"], seed, dataset.y)
    encoder = paper_encoder(dataset, recipe["scaler"], algorithm.native_categories)
    dataset, labels = replace(dataset, X=encoder.fit_transform(dataset.X)), np.array(dataset.labels)
    # scikit-learn rejects floats such as 0.5 as class labels. A regression dataset has an empty
    # array of labels, whose dtype is float too.
    takes_labels = labels.dtype.kind != "f" and library_at(call.path).takes_labels
    rows = TrainingRows(
        dataset.X, labels[dataset.y] if takes_labels else dataset.y, dataset.weights
    )
    model = fit_estimator(
        call, rows, dataset.is_category if algorithm.native_categories else None, seed
    )
    if dataset.labels and not takes_labels:
        model = WeightedEnsemble([model], [1.0], labels)  # This turns positions back into labels.
    return Pipeline([*encoder.steps, ("model", model)])
