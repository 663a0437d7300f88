"""Find what to use for one table, and whether tuning beats the defaults, within the minutes given.
It prints the answer, and saves the model and a page. More minutes build on the same work."""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

from tuneworth.cli.model_option import model_settings
from tuneworth.cli.output import add_output_options, print_json, printing_to_stderr
from tuneworth.cli.table_options import add_table_options, given_table_options, look_at_table
from tuneworth.config.loading import read_config
from tuneworth.core.errors import UserError
from tuneworth.core.interface import Interface
from tuneworth.core.start_up import collect_garbage_rarely, importing_libraries
from tuneworth.decision_study.rebuild_files import current_script
from tuneworth.decisions.progress import ProgressLine
from tuneworth.decisions.warm_up import checked_cores, warm_up_workers
from tuneworth.pipeline.decide_config import decide_layer
from tuneworth.pipeline.plan import Plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="CSV, TSV (also .gz), Parquet, Excel or ARFF")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument(
        "--minutes",
        metavar="M",
        help="from now to the answer (default: until more is not worth it, and 2 at most)",
    )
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
        help="YAML: all parameters to tune in your model, by nested names",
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
    parser.add_argument(
        "--seed", type=int, metavar="N", help="of the folds and searches (default: 0)"
    )
    parser.add_argument(
        "--min-gain", type=float, metavar="G", help="the minimum useful gain (default: 0.01)"
    )
    parser.add_argument("--cores", type=int, metavar="N", help="default: all")
    add_output_options(parser, "for the model, the page and the trials (default: results)")
    add_table_options(parser, "the table")


def run(args: argparse.Namespace) -> int:
    started, options = time.time() - time.process_time(), given_table_options(args)
    if "target" not in options:
        raise UserError("decide needs --target COLUMN, the column to predict.")
    cores = checked_cores(args.cores)
    try:
        with printing_to_stderr(args.json):
            warm_up_workers(cores, is_timed=args.trials is None)
            collect_garbage_rarely()
            plan = _decide(args, options, cores, started)
    except KeyboardInterrupt:
        print("Finished work is kept, and the same command builds on it.", file=sys.stderr)
        raise
    if args.json:
        from tuneworth.pipeline.one_table import stored_answer

        print_json(stored_answer(plan, Interface.COMMAND))
    else:
        show_decision(plan, Path(), args.quiet)
    return 0


def _decide(args: argparse.Namespace, options: dict[str, Any], cores: int, started: float) -> Plan:
    # These import the numeric libraries, which `--help` should not wait for.
    with importing_libraries():
        from tuneworth.decision_study.job import decide_dataset
        from tuneworth.decisions.train.budget import Resources
        from tuneworth.pipeline.one_table import TableQuestion, planned_decision, table_options_in

    question = TableQuestion(args.file, options, _settings(args), top_level=_top_level(args))
    with planned_decision(
        question, look_at_table(args.file, table_options_in(question), "decide"), not args.quiet
    ) as plan:
        (name,) = plan.decide.datasets
        with ProgressLine(not args.quiet) as line:
            decide_dataset(
                plan.decide, name, Resources(cores, started, draws_page=True, show=line.show)
            )
    return plan


def _top_level(args: argparse.Namespace) -> dict[str, Any]:
    """Return the options whose keys lie outside the config's `decide` section."""
    keys: dict[str, Any] = {} if args.seed is None else {"seed": args.seed}
    keys |= {} if args.output_dir is None else {"output_dir": str(args.output_dir)}
    return keys if args.min_gain is None else keys | {"analysis": {"min_gain": args.min_gain}}


def show_decision(plan: Plan, folder: Path, quiet: bool = False) -> None:
    """Print the answer and, unless `quiet`, the paths of its files."""
    page = (folder / plan.decision_page).resolve()
    text = page.with_name("details.txt").read_text("utf-8").rstrip()
    if quiet:
        print(text)
        return
    print(f"\n{text}\n")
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
    return decide_layer(
        given
        | ({"baseline": model_settings("--baseline", *args.baseline)} if args.baseline else {})
    )


def _space(path: Path) -> dict[str, Any]:
    if not (space := read_config(path)):
        raise UserError(f"--space {path} names no parameter.")
    return space
