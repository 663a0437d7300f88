"""The tuning study as series of replicates."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tuneworth.core.errors import UserError
from tuneworth.core.files import slug
from tuneworth.core.protocol import arm_settings
from tuneworth.core.records import DEFAULT_ARM, fingerprint
from tuneworth.plan import costs
from tuneworth.plan.algorithms import Algorithm
from tuneworth.plan.config import Config
from tuneworth.plan.datasets import PlannedDataset
from tuneworth.plan.estimator_code import find_estimator_code
from tuneworth.plan.software import SEARCH_LIBRARIES, Software, fingerprint_parts

_LIBRARIES = ["numpy", "scipy", "scikit-learn"]


@dataclass(frozen=True, eq=False)
class Series:
    """Every replicate of one arm of one algorithm on one dataset."""

    dataset: PlannedDataset
    algorithm: Algorithm
    arm: str  # the default arm, or a search
    config: Config
    software: Software
    code_folders: tuple[Path, ...]  # where the user's own modules may lie

    @property
    def rule(self) -> str:
        return "evaluate_defaults" if self.arm == DEFAULT_ARM else "tune"

    @cached_property
    def label(self) -> str:
        return f"{self.dataset.slug}/{slug(self.algorithm['name'])}/{self.arm}"

    @cached_property
    def work(self) -> dict[str, Any]:
        """All that decides a result, and nothing else: the input of the fingerprint."""
        dataset, data_software = fingerprint_parts(self.dataset.identity)
        code = find_estimator_code(self.algorithm["class"], self.code_folders)
        libraries = _LIBRARIES + code.libraries + SEARCH_LIBRARIES.get(self.arm, [])
        software = self.software.describe(self.rule, libraries)
        return {
            "settings": arm_settings(self.config, dataset, self.algorithm, self.arm),
            "software": software | {"data": data_software, "estimator": code.digests},
        }

    @cached_property
    def folder(self) -> Path:
        return Path(self.config["output_dir"], "tuning/records", self.label, fingerprint(self.work))

    @cached_property
    def location(self) -> dict[str, str]:
        folder = find_estimator_code(self.algorithm["class"], self.code_folders).folder
        return {"folder": str(folder)} if folder else {}

    @cached_property
    def replicate_seconds(self) -> float:
        once = self.arm == DEFAULT_ARM and self.algorithm.get("deterministic")
        trials = 1 if once else self.work["settings"]["trials"]
        return costs.replicate_seconds(self.algorithm, self.dataset, trials, self.config["tuning"])

    def describe(self) -> dict[str, Any]:
        return {
            "dataset": self.dataset.name,
            "algorithm": self.algorithm["name"],
            "arm": self.arm,
            "folder": str(self.folder),
            "replicates": self.config["tuning"]["replicates"],
            "rough_fit_seconds": costs.fit_seconds(
                self.algorithm, self.dataset, self.config["tuning"]
            ),
        }


def plan_series(
    config: Config,
    datasets: dict[str, PlannedDataset],
    algorithms: dict[str, Algorithm],
    software: Software,
    code_folders: tuple[Path, ...],
) -> list[Series]:
    arms = [DEFAULT_ARM, *config["tuning"]["searches"]]
    series = [
        Series(datasets[name], algorithm, arm, config, software, code_folders)
        for name in config["tuning"]["datasets"]
        for algorithm in algorithms.values()
        if algorithm["task"] == datasets[name].task
        for arm in arms
    ]
    if config["tuning"]["datasets"] and not series:
        task = datasets[config["tuning"]["datasets"][0]].task
        raise UserError(f"tuning.algorithms has no {task} algorithm, which its datasets need.")
    return series
