"""This module turns a config into the plan of a run: its datasets, records and jobs."""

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
from tuneworth.decision_study.plan import DecidePlan, plan_decisions
from tuneworth.networks.jobs import network_jobs
from tuneworth.networks.plan import NetworkPlan, plan_networks
from tuneworth.pipeline.config import Config, load_config
from tuneworth.pipeline.networks_extra import missing_network_libraries
from tuneworth.sources.planning import plan_dataset
from tuneworth.sources.settings import PlannedDataset
from tuneworth.store.code_digests import workflow_digest
from tuneworth.store.files import write_text
from tuneworth.store.jobs import Job
from tuneworth.store.libraries import Environment
from tuneworth.store.on_request import mark_outdated
from tuneworth.store.records import FORMAT, read_record
from tuneworth.study import RecordCounts, StudyPlan
from tuneworth.tuning.jobs import tuning_jobs
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.planner import plan_tuning

# `tuneworth report` passes the file of its plan to the workflow in this environment variable.
SNAPSHOT = "TUNEWORTH_SNAPSHOT"
# A run passes the file of its plan to its jobs on a cluster in this environment variable.
RUNNING_PLAN = "TUNEWORTH_PLAN"
_REPORTED_LIBRARIES = (
    "scikit-learn", "xgboost", "lightgbm", "optuna", "deap", "tensorflow", "keras",
    "imbalanced-learn", "numpy", "scipy", "pandas", "matplotlib",
)  # fmt: skip


class Plan(Struct):
    """The plan of a run holds its config, the plan of each study, and the software versions.

    It is saved as JSON, and the scripts that analyse the records and write the report read it from
    there.
    """

    config: Config
    decide: DecidePlan
    tuning: TuningPlan
    networks: NetworkPlan
    libraries: dict[str, str | None]
    conda: bool
    code: str  # An edit to our code changes this digest, so that the analysis runs again.
    version: str

    @property
    def studies(self) -> list[StudyPlan]:
        """Return the plans of the studies that have at least one dataset."""
        return [study for study in (self.decide, self.tuning, self.networks) if study.datasets]

    @property
    def datasets(self) -> dict[str, PlannedDataset]:
        return self.decide.datasets | self.tuning.datasets | self.networks.datasets

    @property
    def out(self) -> Path:
        """Return the output directory."""
        return self.tuning.out

    @property
    def decides_only(self) -> bool:
        """Return whether the tuning study and the network study are both switched off."""
        return not (self.tuning.datasets or self.networks.datasets)

    @property
    def decision_page(self) -> Path:
        """Return the path of the report that shows the decisions.

        If other studies are on, the decisions get a page of their own, which need not wait for
        those.
        """
        return self.out / ("report.html" if self.decides_only else "decide/report.html")

    def jobs(self, *rules: str) -> list[Job]:
        """Return the training jobs of these rules, or of all rules if none is named."""
        return [job for job in self._jobs if not rules or job.rule in rules]

    def progress(self) -> dict[str, RecordCounts]:
        """Count the finished, failed and remaining results of each kind of work."""
        return {kind: counts for study in self.studies for kind, counts in study.progress().items()}

    def notes_on_earlier_records(self) -> list[str]:
        """Return notes on stored records that other code or other settings have made."""
        return [note for study in self.studies for note in study.notes_on_earlier_records()]

    def as_snapshot(self, state: str) -> "Plan":
        """Return a plan that reports on the existing records, and trains nothing.

        `state` is a sentence for the report that says how far the run has come.
        """
        return self.but(
            decide=self.decide.so_far().but(snapshot=state),
            tuning=self.tuning.but(snapshot=state),
            networks=self.networks.but(snapshot=state),
        )

    @cached_property
    def text(self) -> str:
        """Return the plan as JSON.

        The keys are not sorted, because tables list datasets and algorithms in this order.
        """
        return json.dumps(self._json | {"format": FORMAT}, allow_nan=False)

    @cached_property
    def file(self) -> Path:
        """Return the path of the saved plan.

        The file is named by a digest of its content, so the rules that read it run again exactly
        when the plan changes.
        """
        folder = self.out / "workflow/snapshot" if self.tuning.snapshot else plan_folder(self.out)
        return folder / f"{digest(self._json)}.json"

    def is_saved(self) -> bool:
        """Return whether the plan's file exists and holds this plan."""
        return self.file.exists() and self.file.read_text("utf-8", "replace").rstrip() == self.text

    def save(self, settings_file: Path) -> None:
        """Save the plan in place of any earlier one.

        Unless this is a snapshot, also write the merged config to `settings_file`, and mark as
        outdated the files that were made on request under another plan.
        """
        earlier = list(self.file.parent.glob("[!.]*.json"))
        if not self.tuning.snapshot:
            mark_outdated(self.out, earlier[0].stem if earlier else "unknown", self.file.stem)
            write_text(settings_file, yaml.safe_dump(self.config.as_json(), allow_unicode=True))
        # If an earlier plan's file were kept and the user returned to its settings, Snakemake would
        # take the outputs of the plan in between for up to date.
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
    """Validate the settings, and plan every study that they switch on.

    `files` are the config files from which `settings` were read. If there are none and `over_local`
    is true, the settings are merged over ./config.yaml. With `conda`, library versions are those of
    the conda environments, and `libraries` overrides single versions. `move_output` maps
    `output_dir` to another folder. If `keeps_outdated_shipped` is false, `keep_outdated` applies
    only to the user's records and not to shipped scores.
    """
    local = read_config(LOCAL) if over_local and not files and LOCAL.exists() else {}
    config = load_config(local, settings)
    moved = move_output(config.output_dir)
    if Path(moved) != Path(config.output_dir):
        config = config.but(output_dir=moved)
    decide = config.decide
    tuning = config.tuning
    nn = config.nn
    if not (decide.datasets or tuning.datasets or nn.datasets):
        raise UserError(
            "there is nothing to do: no study (decide, tuning or nn) has any `datasets`."
        )
    # These paths are relative, so that a project has the same jobs after its folder is moved.
    folders = (*(Path(os.path.relpath(file.parent)) for file in files), Path())
    environment = Environment(conda, folders, libraries or {}, keeps_outdated_shipped)
    datasets = {
        name: plan_dataset(
            name, config, environment, "classification" if name in nn.datasets else None
        )
        for name in dict.fromkeys(decide.datasets + tuning.datasets + nn.datasets)
    }
    unused = [] if conda or nn.datasets else missing_network_libraries()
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
        libraries={
            name: environment.version(name) for name in _REPORTED_LIBRARIES if name not in unused
        },
        conda=conda,
        code=workflow_digest(),
        version=__version__,
    )


def plan_folder(output_dir: Path) -> Path:
    """Return the folder in which a run saves its plan."""
    return output_dir / "workflow" / "plan"


def plan_arguments(description: str | None, **options: Callable[[str], Any]) -> tuple[Plan, Any]:
    """Parse a script's command line, and return the saved plan and the parsed arguments.

    The script takes `--plan FILE`, and a required option for each keyword in `options`, whose value
    is the option's type.
    """
    parser = argparse.ArgumentParser(description=description)
    for name, option_type in ({"plan": Path} | options).items():
        parser.add_argument(f"--{name}", type=option_type, required=True)
    args = parser.parse_args()
    return read_record(args.plan, Plan), args
