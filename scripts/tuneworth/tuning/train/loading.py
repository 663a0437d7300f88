"""This module loads code and data once per job, so that its child processes inherit them."""

import random
from dataclasses import replace

import numpy as np

from tuneworth.core.extensions import ADAPTERS, import_object
from tuneworth.data.dataset import Dataset
from tuneworth.data.settings import RANDOM
from tuneworth.search import load_search
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.sources.arrays import load_dataset
from tuneworth.store.own_code import make_importable
from tuneworth.tuning.plan import Arm, TuningComparison
from tuneworth.tuning.settings import ReplicateSettings


def load_code(arm: Arm) -> None:
    """Import the estimator and the search method that the replicates will use."""
    settings = arm.settings
    for folder in arm.code_folders:
        make_importable(folder)
    import_object(settings.algorithm.class_path)
    if settings.algorithm.translate:
        ADAPTERS.load(settings.algorithm.translate)
    if arm.name != DEFAULT_ARM:
        load_search_code(arm)


def load_search_code(arm: Arm) -> None:
    """Import the search method, which may be in the user's own code."""
    for folder in arm.code_folders:
        make_importable(folder)
    load_search(arm.name, arm.settings.search_options)


def load_first_search(
    comparison: TuningComparison, metric: str = ""
) -> tuple[Dataset, ReplicateSettings]:
    """Return the dataset and the settings of the comparison's first search, and import its code.

    Checks, timings and final fits use these to reproduce the study's splits and seeds. If `metric`
    is given, the settings have only that metric.
    """
    first_search = comparison.arms[1]
    load_code(first_search)
    settings = first_search.settings
    if metric:
        settings = settings.but(metrics=[metric])
    return load_dataset(first_search.data), settings


def subsample_rows(dataset: Dataset, max_rows: int) -> Dataset:
    """Return the dataset itself if it has at most `max_rows`, or else a fixed random sample.

    The sample excludes a separate test file. It is split at random, without groups, times or
    strata.
    """
    if len(dataset.y) <= max_rows:
        return dataset
    rows = random.Random(0).sample(
        range(dataset.training_rows), min(max_rows, dataset.training_rows)
    )
    return replace(dataset.take(np.array(rows)), splitter=RANDOM, stratify=False)
