"""Find what to use for one table, and whether tuning beats the defaults, within the minutes given.
It prints one instruction, and saves the model and a page. More minutes build on the same work."""

import argparse
import os
import sys
import time
from pathlib import Path
from typing import Any

import yaml

from tuneworth.cli.decide_config import ConfigFiles, config_files, with_earlier_options
from tuneworth.cli.progress import RunLog, run_workflow
from tuneworth.cli.run import require_writable, show_decision
from tuneworth.cli.table_options import add_table_options, given_table_options, look_at_table
from tuneworth.core.errors import INTERRUPTED, UserError
from tuneworth.core.settings import unquoted
from tuneworth.core.wording import counted, duration, listed
from tuneworth.data.summary import Survey
from tuneworth.decisions.objective import AUTO
from tuneworth.decisions.settings import DecideSettings
from tuneworth.pipeline.config import load_config
from tuneworth.pipeline.plan import COMMAND_STARTED, make_plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="CSV, TSV (also .gz), Parquet, Excel or ARFF")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", metavar="M", help="from now to the answer (default: 2)")
    budget.add_argument(
        "--trials", metavar="N", help="configurations of each algorithm: reproduces exactly"
    )
    parser.add_argument("--metric", metavar="NAME", help="default: roc_auc, brier_skill or r2")
    parser.add_argument(
        "--costs", nargs=2, metavar=("FP", "FN"), help="of a false alarm, and of a missed positive"
    )
    parser.add_argument(
        "--baseline",
        nargs="+",
        metavar=("CLASS", "NAME=VALUE"),
        help="your model, which tuning must beat",
    )
    parser.add_argument(
        "--algorithms", nargs="+", action="extend", metavar="NAME", help="default: all"
    )
    parser.add_argument("--cores", type=int, metavar="N", help="default: all")
    add_table_options(parser, "the table")


def run(args: argparse.Namespace) -> int:
    os.environ.setdefault(COMMAND_STARTED, str(time.time() - time.process_time()))
    options, files, settings = given_table_options(args), config_files(), _settings(args)
    if "target" not in options:
        raise UserError("decide needs --target COLUMN, the column to predict.")
    if args.cores is not None and args.cores < 1:
        raise UserError("--cores must be 1 or more.")
    load_config(files.users, {"decide": settings})  # so that a slip is named before a long read
    name, earlier_options = files.entry_for(args.file, options["target"])
    options = with_earlier_options(earlier_options, options)
    found = look_at_table(args.file, options, "decide")
    ours = files.layer(name, _entry(args.file, options, found), settings)
    plan = make_plan(files.merged(ours), files.paths)
    require_writable(Path(".snakemake"))
    files.write(ours)
    print(_opening(args.file, found, plan.decide.settings), file=sys.stderr, flush=True)
    return _run_decide(files, args.cores)


def _settings(args: argparse.Namespace) -> dict[str, Any]:
    keys = ("minutes", "trials", "metric", "algorithms")
    given = {key: unquoted(getattr(args, key)) for key in keys if getattr(args, key) is not None}
    if args.costs:
        given = {
            "metric": AUTO,
            "costs": dict(zip(("fp", "fn"), map(unquoted, args.costs), strict=True)),
        } | given
    elif args.metric:
        given["costs"] = None
    given |= {"baseline": _baseline(*args.baseline)} if args.baseline else {}
    return given | ({"trials": None} if args.minutes else {})


def _baseline(class_path: str, *pairs: str) -> dict[str, Any]:
    params = {}
    for name, equals, value in (pair.partition("=") for pair in pairs):
        if not equals:
            raise UserError(f"--baseline takes a class and then NAME=VALUE, not {name!r}.")
        try:
            params[name] = yaml.safe_load(value)
        except yaml.YAMLError:
            params[name] = value
    return {"class": class_path, "params": params}


def _entry(path: Path, options: dict[str, Any], found: Survey) -> dict[str, Any]:
    assert found.summary is not None
    entry = {"path": str(path)} | options
    entry |= {"target": found.summary.target, "task": found.summary.task}
    if drop := [*options.get("drop", []), *found.identifiers]:
        entry["drop"] = drop
    return entry | ({"duplicates": "together"} if found.has_copies else {})


def _opening(path: Path, found: Survey, settings: DecideSettings) -> str:
    table = found.summary
    assert table is not None
    lines = [
        f"{path}: {counted(table.rows, 'row')}, {counted(table.features, 'feature')}, {table.task}."
    ]
    if table.rows_left_out:
        lines.append(f"Rows left out: {table.describe_rows_left_out()}.")
    if left_out := table.left_out | found.identifiers:
        lines.append(f"Columns left out: {listed(f'{n} ({why})' for n, why in left_out.items())}.")
    if settings.trials:
        return "\n".join(
            [*lines, f"Trying {counted(settings.trials, 'configuration')} of each algorithm."]
        )
    return "\n".join([*lines, f"The answer takes {duration(60 * settings.minutes)}."])


def _run_decide(files: ConfigFiles, cores: int | None) -> int:
    log = RunLog(quiet=True)
    arguments = ["decide", f"--cores={cores or 'all'}", "--configfile", *map(str, files.paths)]
    code = run_workflow(arguments, log)
    if code == INTERRUPTED:
        print("Finished work is kept, and the same command builds on it.", file=sys.stderr)
    elif code == 0 and log.plan:
        show_decision(log.plan, log.folder)
    return code
