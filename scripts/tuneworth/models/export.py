"""A model to take away. It takes a raw DataFrame, and loads without this package."""

from operator import methodcaller
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline

from tuneworth.data.dataset import Dataset
from tuneworth.data.raw.frames import WITH_CELLS
from tuneworth.data.raw.steps import raw_rows_step
from tuneworth.sources.settings import PlannedDataset
from tuneworth.sources.summaries import save_reading
from tuneworth.store.files import atomic

Steps = list[tuple[str, Any]]  # of a pipeline, from a dataset's matrix to its own labels


def raw_rows_model(steps: Steps, table: Dataset, takes_cells: bool) -> Pipeline:
    """`takes_cells` gives the steps the raw cells beside their matrix."""
    name, reader = "columns", raw_rows_step(table)
    if takes_cells:
        name, reader = WITH_CELLS, reader.set_params(kw_args={"with_cells": True})
    return Pipeline([(name, reader), *steps])


def save_model(
    steps: Steps, table: Dataset, planned: PlannedDataset, path: Path, takes_cells: bool = False
) -> None:
    """With how its table was read beside it."""
    with atomic(path) as draft, draft.open("wb") as file:
        # Unlike joblib, it can save a class that the user wrote in a notebook. joblib loads it.
        cloudpickle.dump(raw_rows_model(steps, table, takes_cells), file)
    save_reading(planned, path)  # last, since it vouches for the model


def vote(
    models: list[Any], table: Dataset, weights: list[float] | None = None, voting: str = "soft"
) -> Any:
    """The mean of fitted models. They predict positions, and it predicts the table's labels.

    The members are frozen, so these fits train nothing.
    """
    members = [(f"member{n}", FrozenEstimator(model)) for n, model in enumerate(models)]
    if not table.labels:
        return VotingRegressor(members, weights=weights).fit(table.X[:2], table.y[:2])
    voter = VotingClassifier(members, voting=voting, weights=weights).fit(table.X, table.y)
    voter.classes_ = voter.le_.classes_ = np.array(table.labels)
    return voter


def within(model: Any, bounds: tuple[float, float], table: Dataset) -> Any:
    """A fitted regressor whose predictions are cut off at these bounds."""
    clip = methodcaller("clip", *bounds)
    bounded = TransformedTargetRegressor(
        FrozenEstimator(model), func=np.asarray, inverse_func=clip, check_inverse=False
    )
    return bounded.fit(table.X[:2], table.y[:2])


def with_threshold(voter: VotingClassifier, positive: int, threshold: float) -> Any:
    # scikit-learn's threshold takes 0.5 and 1.5 for no classes.
    if voter.classes_.dtype.kind == "f" and (voter.classes_ % 1).any():
        voter.classes_ = voter.le_.classes_ = voter.classes_.astype(str)
    cut = FixedThresholdClassifier(
        voter,
        threshold=threshold,
        pos_label=voter.classes_[positive],
        response_method="predict_proba",
    )
    cut.estimator_ = voter  # all that its `fit` would do, after refitting the voter
    return cut
