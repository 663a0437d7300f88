"""A dataset and an algorithm of the saved plan, ready to train, for the targets beyond `all`."""

from pathlib import Path

from tuneworth.core.protocol import Settings, arm_settings
from tuneworth.core.records import Record
from tuneworth.data.dataset import Dataset, load_dataset
from tuneworth.tuning.estimators import import_algorithm


def load_pair(plan: Record, dataset: str, algorithm: str) -> tuple[Dataset, Settings]:
    """With the settings of the first search, and so with the study's own splits and seeds."""
    config, entry = plan["config"], plan["algorithms"][algorithm]
    import_algorithm(entry)
    settings = arm_settings(config, {"name": dataset}, entry, config["tuning"]["searches"][0])
    return load_dataset(Path(plan["datasets"][dataset]["folder"])), settings
