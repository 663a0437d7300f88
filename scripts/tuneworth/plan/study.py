"""The plan of a whole run, which the config alone decides."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from tuneworth import __version__
from tuneworth.core.errors import UserError
from tuneworth.core.files import write_text
from tuneworth.core.records import FORMAT, Record
from tuneworth.core.seeds import digest
from tuneworth.plan.algorithms import plan_algorithms
from tuneworth.plan.config import LOCAL, load_config, read_config
from tuneworth.plan.datasets import plan_datasets
from tuneworth.plan.forecast import describe_forecast
from tuneworth.plan.jobs import Job
from tuneworth.plan.nn import describe_nn, plan_nn
from tuneworth.plan.software import Software, workflow_digest
from tuneworth.plan.tuning import plan_series
from tuneworth.plan.tuning_jobs import job_shares, make_job, plan_batches

_REPORTED = (
    *("scikit-learn", "xgboost", "lightgbm", "optuna", "deap", "tensorflow", "keras"),
    *("imbalanced-learn", "numpy", "scipy", "pandas", "matplotlib"),
)


class Plan:
    def __init__(
        self, settings: Mapping[str, Any], files: Sequence[Path] = (), conda: bool = False
    ) -> None:
        """`settings` came from `files`. With no file, they lie over ./config.yaml."""
        local = read_config(LOCAL) if not files and LOCAL.exists() else {}
        self.config = load_config(local, settings)
        self.output_dir = Path(self.config["output_dir"])
        self.software = Software(conda)
        algorithms = plan_algorithms(self.config)
        self.datasets = plan_datasets(self.config, self.software)
        if not self.datasets:
            raise UserError("there is nothing to do: tuning.datasets and nn.datasets are empty.")
        # Relative, so that a moved folder plans the same jobs.
        folders = (*(Path(os.path.relpath(file.parent)) for file in files), Path())
        self.series = plan_series(self.config, self.datasets, algorithms, self.software, folders)
        used = {
            series.algorithm["name"]: series.algorithm | series.location for series in self.series
        }
        self.algorithms = {name: used[name] for name in algorithms if name in used}
        self._jobs: dict[str, dict[str, Job]] = {}
        self._batches = plan_batches(self.series)
        self.add(map(make_job, self._batches))
        self.add(plan_nn(self.config, self.datasets, self.software))

    def add(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            self._jobs.setdefault(job.rule, {})[job.key] = job

    def jobs(self, *rules: str) -> list[Job]:
        """The training jobs of these rules, or of all."""
        return [job for rule in rules or self._jobs for job in self._jobs.get(rule, {}).values()]

    def job(self, rule: str, key: str) -> Job:
        return self._jobs[rule][key]

    @cached_property
    def description(self) -> Record:
        """All that the gather and reporting scripts are told."""
        shares = job_shares(self._batches)
        return {
            "config": self.config,
            "datasets": {
                name: asdict(dataset) | {"folder": str(dataset.folder)}
                for name, dataset in self.datasets.items()
            },
            "algorithms": self.algorithms,
            "series": [series.describe() | {"jobs": shares[series]} for series in self.series],
            "nn": describe_nn(self.config, self.datasets, self.software),
            "forecast": describe_forecast(self.config, self.datasets, self.software),
            "libraries": {name: self.software.version(name) for name in _REPORTED},
            "conda": self.software.conda,
            "code": workflow_digest(),
            "version": __version__,
            "snapshot": None,
        }

    @cached_property
    def file(self) -> Path:
        """Named by its content, so the steps that read it rerun exactly when it changes."""
        return plan_folder(self.output_dir) / f"{digest(self.description)}.json"

    def save(self) -> None:
        # Were an earlier plan's file kept, a return to its settings would pass for up to date.
        for earlier in self.file.parent.glob("*.json"):
            earlier.unlink()
        write_text(self.output_dir / "config.yaml", yaml.safe_dump(self.config, allow_unicode=True))
        write_plan(self.file, self.description)


def plan_folder(output_dir: Path) -> Path:
    return output_dir / "workflow" / "plan"


def write_plan(path: Path, description: Record) -> None:
    """Its keys stay unsorted, since tables show datasets and algorithms in this order."""
    write_text(path, json.dumps(description | {"format": FORMAT}, allow_nan=False))


def mark_outdated(output_dir: Path) -> None:
    """Have the workflow gather again, after something else has written its tables.

    The plan's file gains a line: a running workflow still needs it, and a touch alone is not
    enough for Snakemake, which compares checksums.
    """
    for path in plan_folder(output_dir).glob("[!.]*.json"):
        write_text(path, path.read_text(encoding="utf-8") + "\n")
