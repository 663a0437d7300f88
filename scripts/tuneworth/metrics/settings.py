"""This module loads the catalog of metrics from metrics.yaml."""

from pathlib import Path
from typing import Literal

import yaml

from tuneworth.core.errors import match_name
from tuneworth.core.struct import Struct, Task

Output = Literal["labels", "scores", "probabilities"]


class Metric(Struct):
    """A metric is one entry of metrics.yaml, which explains the fields."""

    task: Task
    label: str
    needs: Output
    lower: bool = False
    gain: Literal["difference", "floored", "relative", "complement"] = "difference"

    @property
    def definition(self) -> str:
        """This text holds the fields that affect training, and is part of a fingerprint."""
        return f"{self.needs}, {'lower' if self.lower else 'higher'}"


_ENTRIES = yaml.safe_load(Path(__file__).with_name("metrics.yaml").read_bytes())
METRICS = {name: Metric(**entry) for name, entry in _ENTRIES.items()}


def match_metrics(names: list[str], task: str) -> list[str]:
    """Return the valid spelling of each of these metrics for the task, without duplicates."""
    valid = [name for name, metric in METRICS.items() if metric.task == task]
    return list(dict.fromkeys(match_name(name, valid, f"{task} metric") for name in names))


def is_relative(metric: str) -> bool:
    """Return whether the metric's gain is the fraction by which an error falls."""
    return METRICS[metric].gain in ("relative", "complement")


def improvement_pct(default: float, tuned: float, metric: str) -> float:
    """Return the percent improvement of Sipper (2022), signed so that positive means better."""
    gain = default - tuned if METRICS[metric].lower else tuned - default
    return 100 * gain / (abs(default) if abs(default) >= 1e-9 else 0.001)
