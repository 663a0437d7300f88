"""The study that `status` and `report` speak of, found as the workflow finds it."""

import argparse
import os
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from tuneworth.config.loading import DEFAULTS, LOCAL, merge_layers, read_config
from tuneworth.core.errors import UserError
from tuneworth.core.struct import Struct
from tuneworth.pipeline.plan import Plan, make_plan, plan_folder
from tuneworth.store.records import read_record

SAVED = Path("results/config.yaml")  # by a run, for a folder that has no config of its own


class _EarlierPlan(Struct):
    """All that is needed of a saved plan, whichever version saved it."""

    model_config = ConfigDict(extra="ignore")
    conda: bool
    config: dict[str, Any] = {}


def add_study_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"as given to the run (default: {LOCAL})"
    parser.add_argument("--configfile", type=Path, nargs="+", default=[], help=about)
    parser.add_argument("--directory", "-d", type=Path, default=Path(), help="where it ran")


def enter_study(args: argparse.Namespace) -> list[Path]:
    """Change to the study's folder, and give its config files."""
    files = [file.resolve() for file in args.configfile]
    if not args.directory.is_dir():
        raise UserError(f"there is no folder {args.directory}.")
    os.chdir(args.directory)
    files = files or [path.resolve() for path in (LOCAL, SAVED) if path.exists()][:1]
    if not files:
        raise UserError(f"there is no {LOCAL} here. Name the study's file with --configfile.")
    return files


def plan_as_run(files: list[Path], keep_outdated: bool = False, for_report: bool = False) -> Plan:
    """After a run under conda the envs' library versions count, and not this Python's.

    A report shows any records that there are, but no shipped scores that the run has refused.
    """
    settings = reduce(merge_layers, map(read_config, files))
    # The defaults stay out of `settings`, where `compare_with` would take them for the user's.
    output_dir = merge_layers(read_config(DEFAULTS), settings)["output_dir"]
    paths = plan_folder(Path(str(output_dir))).glob("[!.]*.json")
    saved = [read_record(path, _EarlierPlan) for path in paths]
    was_kept = any(one.get("keep_outdated") for one in (settings, *(plan.config for plan in saved)))
    return make_plan(
        settings | ({"keep_outdated": True} if keep_outdated or for_report else {}),
        files,
        any(plan.conda for plan in saved),
        keeps_outdated_shipped=was_kept or not for_report,
    )
