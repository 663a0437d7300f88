"""These functions rebuild the plans under which the shipped results were computed.

A plan can use the library versions that were recorded with the results, and not the installed ones.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tuneworth.config.loading import merge_layers, read_config
from tuneworth.core.extensions import WORKFLOW
from tuneworth.evidence.records import FinishedStudy
from tuneworth.networks.plan import NetworkPlan
from tuneworth.networks.replays import Replays
from tuneworth.networks.shipped import shipped_grid
from tuneworth.pipeline.plan import Plan, make_plan


def preset_of(study: str) -> Path:
    """Return the path of the preset that defines a shipped study."""
    return WORKFLOW / f"presets/evidence-{study}.yaml"


def plan_of_study(study: FinishedStudy, output_dir: Path) -> Plan:
    """Return the plan of a shipped tuning study, with exactly the replicates that are shipped."""
    replicates = {name: dataset.replicates for name, dataset in study.datasets.items()}
    plan = plan_of_preset(study.name, output_dir, replicates, study.libraries)
    return plan.but(tuning=plan.tuning.but(replicates=replicates))


def plan_of_preset(
    study: str,
    output_dir: Path,
    replicates: Mapping[str, int],
    libraries: Mapping[str, str | None] | None = None,
) -> Plan:
    """Return the plan of a study's preset on the datasets that `replicates` names.

    Every dataset is planned with the largest of the replicate counts. `libraries` gives versions
    that replace the installed ones.
    """
    tuning = {"datasets": list(replicates), "replicates": max(replicates.values()), "hours": None}
    settings = merge_layers(read_config(preset_of(study)), {"tuning": tuning})
    return _plan(settings, output_dir, libraries or {})


def plan_of_replays(replays: Replays, output_dir: Path) -> NetworkPlan:
    """Return the network study's plan for the shipped replays on one dataset."""
    grid = shipped_grid(replays.dataset)
    assert grid is not None  # The replays were made on this grid, so it ships with them.
    settings = {"tuning": {"datasets": []}, "nn": replays.settings.as_json()}
    return _plan(settings, output_dir, grid.software.libraries).networks.but(is_evidence=True)


def _plan(settings: dict[str, Any], output_dir: Path, libraries: Mapping[str, str | None]) -> Plan:
    """Make a plan that ignores ./config.yaml.

    If library versions are given, shipped scores are used even if our code has changed since they
    were computed. The report then says so.
    """
    overrides = {"output_dir": str(output_dir), "keep_outdated": bool(libraries)}
    return make_plan(settings | overrides, over_local=False, libraries=libraries)
