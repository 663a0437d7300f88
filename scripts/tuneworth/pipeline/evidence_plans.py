"""The plans under which the shipped evidence was made, whatever is installed here."""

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
    return WORKFLOW / f"presets/evidence-{study}.yaml"


def plan_of_study(study: FinishedStudy, output_dir: Path) -> Plan:
    """Of just the replicates that are shipped."""
    replicates = {name: one.replicates for name, one in study.datasets.items()}
    plan = plan_of_preset(study.name, output_dir, replicates, study.libraries)
    return plan.but(tuning=plan.tuning.but(replicates=replicates))


def plan_of_preset(
    study: str,
    output_dir: Path,
    replicates: Mapping[str, int],
    libraries: Mapping[str, str | None] | None = None,
) -> Plan:
    tuning = {"datasets": list(replicates), "replicates": max(replicates.values()), "hours": None}
    settings = merge_layers(read_config(preset_of(study)), {"tuning": tuning})
    return _plan(settings, output_dir, libraries or {})


def plan_of_replays(replays: Replays, output_dir: Path) -> NetworkPlan:
    grid = shipped_grid(replays.dataset)
    assert grid is not None  # they were replayed on it
    settings = {"tuning": {"datasets": []}, "nn": replays.settings.as_json()}
    return _plan(settings, output_dir, grid.software.libraries).networks.but(is_evidence=True)


def _plan(settings: dict[str, Any], output_dir: Path, libraries: Mapping[str, str | None]) -> Plan:
    """Shipped scores count even after an edit to the code that made them, and the page says so."""
    place = {"output_dir": str(output_dir), "keep_outdated": bool(libraries)}
    return make_plan(settings | place, over_local=False, libraries=libraries)
