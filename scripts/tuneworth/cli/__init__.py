"""This is the `tuneworth` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import os
import signal
import sys
from importlib import import_module

from tuneworth import __version__
from tuneworth.cli.single_options import StoreOnce
from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.operating_system import available_signals, require_unix

COMMANDS = {
    "decide": "find what to use for one table, and whether to tune, in minutes",
    "predict": "predict the rows of a file with the saved model",
    "audit": "say what a finished search was worth, and whether to run more trials",
    "evidence": "show what tuning did for each algorithm on public datasets",
    "init": "write config.yaml, for your table, a preset or the demo",
    "run": "run the study; other arguments go to Snakemake",
    "status": "show how far a study is",
    "report": "build the report from the results so far",
    "fetch": "download the datasets of a study, for a run without a network",
    "merge": "take in the records of a run on another machine",
}


def main(argv: list[str] | None = None) -> int:
    """Run the subcommand that the arguments name, and return its exit status."""
    arguments = sys.argv[1:] if argv is None else argv
    # Class labels may have characters that the terminal's encoding lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    name = _top_parser().parse_args(arguments[:1]).command
    if name in ("run", "report"):  # These two start the workflow.
        with exit_on_user_error():
            require_unix()
    # Only this subcommand is imported, so that --help is quick.
    command = import_module(f"tuneworth.cli.{name}")
    parser = argparse.ArgumentParser(
        f"tuneworth {name}", description=command.__doc__, allow_abbrev=False
    )
    parser.register("action", None, StoreOnce)
    command.add_arguments(parser)
    if name == "run":
        args, others = parser.parse_known_args(arguments[1:])
        args.snakemake = others
    else:
        args = parser.parse_args(arguments[1:])
    for number in available_signals("SIGTERM", "SIGHUP"):  # These get the same clean-up as Ctrl-C.
        if signal.getsignal(number) == signal.SIG_DFL:  # Under nohup, SIGHUP must stay ignored.
            signal.signal(number, signal.default_int_handler)
    with exit_on_user_error():
        try:
            return int(command.run(args))
        except BrokenPipeError:
            # This happens after `| head`. Without the redirection, the final flush would fail too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1


def _top_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "tuneworth",
        description="Is hyperparameter tuning worth it, for which algorithm, and at what cost?",
        epilog="Start with: tuneworth decide FILE --target COLUMN",
    )
    parser.add_argument("--version", action="version", version=f"tuneworth {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
