"""Find what to use for one table, and whether tuning beats the defaults, within the minutes given.
It prints one instruction, and saves the model and a page. More minutes build on the same work."""

import argparse
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from tuneworth.cli.table_options import add_table_options, given_table_options, look_at_table
from tuneworth.config.loading import read_config
from tuneworth.core.errors import UserError
from tuneworth.core.start_up import collect_garbage_rarely
from tuneworth.decisions.rebuild_files import current_script
from tuneworth.pipeline.decide_config import decide_layer
from tuneworth.pipeline.plan import Plan

_SAVED_MODELS = (".joblib", ".pkl", ".pickle")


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
        help="your model, to tune and to beat: its class, or the file that you saved it in",
    )
    parser.add_argument(
        "--space",
        type=Path,
        metavar="FILE",
        help="YAML: what to tune in your model, by nested names",
    )
    parser.add_argument(
        "--algorithms", nargs="+", action="extend", metavar="NAME", help="default: all"
    )
    parser.add_argument(
        "--simple",
        action="store_const",
        const=True,
        help="recommend the simplest step that is near the best, and not the best",
    )
    parser.add_argument("--cores", type=int, metavar="N", help="default: all")
    add_table_options(parser, "the table")


def run(args: argparse.Namespace) -> int:
    started, options = time.time() - time.process_time(), given_table_options(args)
    if "target" not in options:
        raise UserError("decide needs --target COLUMN, the column to predict.")
    collect_garbage_rarely()
    from tuneworth.pipeline.one_table import Question, decide_on_table  # slow to import

    question = Question(args.file, options, _settings(args), cores=args.cores, started=started)
    try:
        plan = decide_on_table(question, partial(look_at_table, command_name="decide"))
    except KeyboardInterrupt:
        print("Finished work is kept, and the same command builds on it.", file=sys.stderr)
        raise
    show_decision(plan, Path())
    return 0


def show_decision(plan: Plan, folder: Path) -> None:
    page = (folder / plan.decision_page).resolve()
    print(f"\n{page.with_name('details.txt').read_text('utf-8').rstrip()}\n")
    for name in plan.decide.datasets:
        print(f"Model:  {(folder / plan.decide.model(name)).resolve()}")
        if script := current_script(folder / plan.decide.folder(name)):
            print(f"Script: {script.resolve()}")
    print(f"Report: {page}")


def _settings(args: argparse.Namespace) -> dict[str, Any]:
    keys = ("minutes", "trials", "metric", "simple", "algorithms")
    given = {key: getattr(args, key) for key in keys if getattr(args, key) is not None}
    given |= {"costs": dict(zip(("fp", "fn"), args.costs, strict=True))} if args.costs else {}
    given |= {"space": _space(args.space.expanduser())} if args.space else {}
    return decide_layer(given | ({"baseline": _baseline(*args.baseline)} if args.baseline else {}))


def _space(path: Path) -> dict[str, Any]:
    if not (space := read_config(path)):
        raise UserError(f"--space {path} names no parameter.")
    return space


def _baseline(source: str, *pairs: str) -> dict[str, Any]:
    params = {}
    for name, equals, value in (pair.partition("=") for pair in pairs):
        if not equals:
            raise UserError(f"--baseline takes a class and then NAME=VALUE, not {name!r}.")
        try:
            params[name] = yaml.safe_load(value)
        except yaml.YAMLError:
            params[name] = value
    is_file = Path(source).expanduser().is_file() or source.lower().endswith(_SAVED_MODELS)
    return ({"file": source, "class": None} if is_file else {"class": source}) | {"params": params}
