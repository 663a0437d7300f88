"""The plan of a whole run, which the config alone decides."""

import argparse
import json
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from tuneworth import __version__
from tuneworth.config.loading import LOCAL, read_config
from tuneworth.core.errors import UserError
from tuneworth.core.seeds import digest
from tuneworth.core.struct import Struct
from tuneworth.data.settings import PlannedDataset
from tuneworth.data.sources import plan_dataset
from tuneworth.decisions.plan import DecidePlan, plan_decisions
from tuneworth.networks.jobs import network_jobs
from tuneworth.networks.plan import NetworkPlan, plan_networks
from tuneworth.pipeline.config import Config, load_config
from tuneworth.store.code_digests import workflow_digest
from tuneworth.store.files import write_text
from tuneworth.store.jobs import Job
from tuneworth.store.libraries import Environment
from tuneworth.store.on_request import mark_outdated
from tuneworth.store.records import FORMAT, read_record
from tuneworth.study import Counts, StudyPlan
from tuneworth.tuning.jobs import tuning_jobs
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.planner import plan_tuning

SNAPSHOT = "TUNEWORTH_SNAPSHOT"  # the variable in which `tuneworth report` names its plan
RUNNING_PLAN = "TUNEWORTH_PLAN"  # the one in which a run names its plan to its jobs on a cluster
_REPORTED = (
    *("scikit-learn", "xgboost", "lightgbm", "optuna", "deap", "tensorflow", "keras"),
    *("imbalanced-learn", "numpy", "scipy", "pandas", "matplotlib"),
)


class Plan(Struct):
    """All that the scripts that follow training are told."""

    config: Config
    decide: DecidePlan
    tuning: TuningPlan
    networks: NetworkPlan
    libraries: dict[str, str | None]
    conda: bool
    code: str  # so that the analysis is made again after an edit to it
    version: str

    @property
    def studies(self) -> list[StudyPlan]:
        """Those that are switched on."""
        return [study for study in (self.decide, self.tuning, self.networks) if study.datasets]

    @property
    def datasets(self) -> dict[str, PlannedDataset]:
        return self.decide.datasets | self.tuning.datasets | self.networks.datasets

    @property
    def out(self) -> Path:
        return self.tuning.out

    @property
    def decides_only(self) -> bool:
        return not (self.tuning.datasets or self.networks.datasets)

    @property
    def decision_page(self) -> Path:
        """Where other studies are on, a page of its own spares a decision the wait for them."""
        return self.out / ("report.html" if self.decides_only else "decide/report.html")

    def jobs(self, *rules: str) -> list[Job]:
        """The training jobs of these rules, or of all."""
        return [job for job in self._jobs if not rules or job.rule in rules]

    def progress(self) -> dict[str, Counts]:
        return {kind: n for study in self.studies for kind, n in study.progress().items()}

    def notes_on_earlier_records(self) -> list[str]:
        return [note for study in self.studies for note in study.notes_on_earlier_records()]

    def as_snapshot(self, state: str) -> "Plan":
        return self.but(
            decide=self.decide.so_far().but(snapshot=state),
            tuning=self.tuning.but(snapshot=state),
            networks=self.networks.but(snapshot=state),
        )

    @cached_property
    def text(self) -> str:
        """Its keys stay unsorted, since tables show datasets and algorithms in this order."""
        return json.dumps(self._json | {"format": FORMAT}, allow_nan=False)

    @cached_property
    def file(self) -> Path:
        """Named by its content, so the steps that read it rerun exactly when it changes."""
        folder = self.out / "workflow/snapshot" if self.tuning.snapshot else plan_folder(self.out)
        return folder / f"{digest(self._json)}.json"

    def is_saved(self) -> bool:
        return self.file.exists() and self.file.read_text("utf-8", "replace").rstrip() == self.text

    def save(self, settings_file: Path) -> None:
        earlier = list(self.file.parent.glob("[!.]*.json"))
        if not self.tuning.snapshot:
            mark_outdated(self.out, earlier[0].stem if earlier else "unknown", self.file.stem)
            write_text(settings_file, yaml.safe_dump(self.config.as_json(), allow_unicode=True))
        # Were an earlier plan's file kept, a return to its settings would pass for up to date.
        for file in earlier:
            file.unlink()
        write_text(self.file, self.text)

    @cached_property
    def _json(self) -> Any:
        return self.as_json()

    @cached_property
    def _jobs(self) -> list[Job]:
        return tuning_jobs(self.tuning) + network_jobs(self.networks)


def make_plan(
    settings: Mapping[str, Any],
    files: Sequence[Path] = (),
    conda: bool = False,
    *,
    over_local: bool = True,
    move_output: Callable[[str], str] = str,
    libraries: Mapping[str, str | None] | None = None,
    keeps_outdated_shipped: bool = True,
) -> Plan:
    """`settings` came from `files`. With no file, they lie over ./config.yaml if `over_local`."""
    local = read_config(LOCAL) if over_local and not files and LOCAL.exists() else {}
    config = load_config(local, settings)
    if Path(moved := move_output(config.output_dir)) != Path(config.output_dir):
        config = config.but(output_dir=moved)
    decide, tuning, nn = config.decide, config.tuning, config.nn
    if not (decide.datasets or tuning.datasets or nn.datasets):
        raise UserError(
            "there is nothing to do: no study (decide, tuning or nn) has any `datasets`."
        )
    # Relative, so that a moved folder plans the same jobs.
    folders = (*(Path(os.path.relpath(file.parent)) for file in files), Path())
    environment = Environment(conda, folders, libraries or {}, keeps_outdated_shipped)
    datasets = {
        name: plan_dataset(
            name, config, environment, "classification" if name in nn.datasets else None
        )
        for name in dict.fromkeys(decide.datasets + tuning.datasets + nn.datasets)
    }
    return Plan(
        config=config,
        decide=plan_decisions(
            decide, config, {name: datasets[name] for name in decide.datasets}, environment
        ),
        tuning=plan_tuning(
            tuning, config, {name: datasets[name] for name in tuning.datasets}, environment
        ),
        networks=plan_networks(
            nn, config, {name: datasets[name] for name in nn.datasets}, environment
        ),
        libraries={name: environment.version(name) for name in _REPORTED},
        conda=conda,
        code=workflow_digest(),
        version=__version__,
    )


def plan_folder(output_dir: Path) -> Path:
    return output_dir / "workflow" / "plan"


def plan_arguments(description: str | None, **options: Callable[[str], Any]) -> tuple[Plan, Any]:
    """The command line of a script that takes the saved plan, and other options of these types."""
    parser = argparse.ArgumentParser(description=description)
    for name, kind in ({"plan": Path} | options).items():
        parser.add_argument(f"--{name}", type=kind, required=True)
    args = parser.parse_args()
    return read_record(args.plan, Plan), args
