"""The study that `status` and `report` speak of, found as the workflow finds it."""

import argparse
import os
from pathlib import Path

from tuneworth.core.errors import UserError
from tuneworth.core.records import read_record
from tuneworth.plan.config import LOCAL, load_config, read_config
from tuneworth.plan.study import Plan, plan_folder

SAVED = Path("results/config.yaml")  # by a run, for a folder that has no config of its own


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--configfile",
        type=Path,
        nargs="+",
        default=[],
        help=f"as given to the run (default: {LOCAL})",
    )
    parser.add_argument("--directory", "-d", type=Path, default=Path(), help="where it ran")


def locate_plan(args: argparse.Namespace) -> Plan:
    files = [file.resolve() for file in args.configfile]
    if not args.directory.is_dir():
        raise UserError(f"there is no folder {args.directory}.")
    os.chdir(args.directory)
    files = files or [path.resolve() for path in (LOCAL, SAVED) if path.exists()][:1]
    if not files:
        raise UserError(f"there is no {LOCAL} here. Name the study's file with --configfile.")
    settings = load_config(*map(read_config, files))
    saved = plan_folder(Path(settings["output_dir"])).glob("[!.]*.json")
    # Under conda the envs' library versions count, and not this Python's.
    return Plan(settings, files, conda=any(read_record(path, "conda")["conda"] for path in saved))
