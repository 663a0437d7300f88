"""What a job loads once, before its replicates' processes inherit it."""

import random
from dataclasses import replace

import numpy as np

from tuneworth.core.extensions import ADAPTERS, import_object
from tuneworth.data.dataset import Dataset, load_dataset
from tuneworth.data.settings import GROUP, RANDOM, TIME
from tuneworth.data.splits import splitter_class
from tuneworth.search import load_search
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.store.own_code import make_importable
from tuneworth.tuning.plan import Arm, TuningComparison
from tuneworth.tuning.settings import ReplicateSettings


def load_code(arm: Arm) -> None:
    """Import all that the arm's replicates will run."""
    settings = arm.settings
    for folder in arm.code_folders:
        make_importable(folder)
    import_object(settings.algorithm.class_path)
    if settings.algorithm.translate:
        ADAPTERS.load(settings.algorithm.translate)
    for name in {settings.dataset.splitter, GROUP, TIME}:  # `prepare` may have chosen either
        splitter_class(name)
    if arm.name != DEFAULT_ARM:
        load_search_code(arm)


def load_search_code(arm: Arm) -> None:
    for folder in arm.code_folders:
        make_importable(folder)
    load_search(arm.name, arm.settings.search_options)


def load_first_search(
    comparison: TuningComparison, metric: str = ""
) -> tuple[Dataset, ReplicateSettings]:
    """For the targets beyond `all`, which use the study's own splits and seeds."""
    load_code(arm := comparison.arms[1])
    return load_dataset(arm.data), arm.settings.but(metrics=[metric]) if metric else arm.settings


def subsample_rows(dataset: Dataset, most: int) -> Dataset:
    if len(dataset.y) <= most:
        return dataset
    rows = random.Random(0).sample(range(dataset.training_rows), min(most, dataset.training_rows))
    return replace(dataset.take(np.array(rows)), splitter=RANDOM, stratify=False)
