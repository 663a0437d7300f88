"""This module finds an existing run's config and plan, for commands such as `tuneworth status`."""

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

# A run saves its merged config here. That is read if the folder has no config.yaml of its own.
SAVED_CONFIG = Path("results/config.yaml")


class _EarlierPlan(Struct):
    """This reads two fields of a saved plan and ignores the rest, so any release's plan loads."""

    model_config = ConfigDict(extra="ignore")
    conda: bool
    config: dict[str, Any] = {}


def add_study_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options `--configfile` and `--directory`, which say which run is meant."""
    help_text = f"as given to the run (default: {LOCAL})"
    parser.add_argument("--configfile", type=Path, nargs="+", default=[], help=help_text)
    parser.add_argument("--directory", "-d", type=Path, default=Path(), help="where it ran")


def enter_study(args: argparse.Namespace) -> list[Path]:
    """Change to the run's working directory, and return the absolute paths of its config files."""
    files = [file.resolve() for file in args.configfile]
    if not args.directory.is_dir():
        raise UserError(f"there is no folder {args.directory}.")
    os.chdir(args.directory)
    if files:
        return files
    for default in (LOCAL, SAVED_CONFIG):
        if default.exists():
            return [default.resolve()]
    raise UserError(f"there is no {LOCAL} here. Name the study's file with --configfile.")


def plan_as_run(files: list[Path], keep_outdated: bool = False, for_report: bool = False) -> Plan:
    """Return the plan of these config files, with the library versions that the last run used.

    If that run used conda, these are the versions in the conda environments and not those of this
    Python. With `for_report`, the plan accepts outdated records, but it accepts outdated shipped
    scores only if the run did.
    """
    settings = reduce(merge_layers, map(read_config, files))
    # The defaults are not merged into `settings`, because `compare_with` would then treat them as
    # the user's own choices.
    output_dir = merge_layers(read_config(DEFAULTS), settings)["output_dir"]
    paths = plan_folder(Path(str(output_dir))).glob("[!.]*.json")
    saved_plans = [read_record(path, _EarlierPlan) for path in paths]
    configs = [settings, *(plan.config for plan in saved_plans)]
    run_kept_outdated = any(config.get("keep_outdated") for config in configs)
    if keep_outdated or for_report:
        settings = settings | {"keep_outdated": True}
    return make_plan(
        settings,
        files,
        conda=any(plan.conda for plan in saved_plans),
        keeps_outdated_shipped=run_kept_outdated or not for_report,
    )
