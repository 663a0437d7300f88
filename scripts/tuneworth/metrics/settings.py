"""The catalog of metrics. What decides a result here is in each record's fingerprint."""

from pathlib import Path
from typing import Literal

import yaml

from tuneworth.core.errors import match_name
from tuneworth.core.struct import Struct, Task

Output = Literal["labels", "scores", "probabilities"]


class Metric(Struct):
    task: Task
    label: str
    needs: Output
    lower: bool = False
    gain: Literal["difference", "floored", "relative", "complement"] = "difference"

    @property
    def definition(self) -> str:
        return f"{self.needs}, {'lower' if self.lower else 'higher'}"


_ENTRIES = yaml.safe_load(Path(__file__).with_name("metrics.yaml").read_bytes())
METRICS = {name: Metric(**entry) for name, entry in _ENTRIES.items()}


def match_metrics(names: list[str], task: str) -> list[str]:
    valid = [name for name, metric in METRICS.items() if metric.task == task]
    return list(dict.fromkeys(match_name(name, valid, f"{task} metric") for name in names))


def is_relative(metric: str) -> bool:
    return METRICS[metric].gain in ("relative", "complement")
