"""Run the study in config.yaml on all cores. Other arguments, such as a target, --dry-run,
--cores N or --configfile FILE, go to Snakemake."""

import argparse
import signal
import subprocess
import sys
from pathlib import Path

from tuneworth.cli.progress import Progress
from tuneworth.core.errors import UserError
from tuneworth.core.records import read_record
from tuneworth.plan.config import DEFAULTS, LOCAL, read_config
from tuneworth.plan.software import WORKFLOW

# What each target that runs only on request makes, under output_dir.
ON_REQUEST = {
    "models": ["models"],
    "defaults": ["defaults/learned.yaml", "tables/learned_defaults.md"],
    "forecast": ["tables/forecast.md"],
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--raw", action="store_true", help="show Snakemake's own log, in full")


def run(args: argparse.Namespace) -> int:
    given = _peek(args.snakemake)
    if not (given.configfile or given.config or (given.directory / LOCAL).exists()):
        raise UserError(f"there is no {LOCAL} here. Write one with `tuneworth init`.")
    # On a cluster, --cores all would cap the whole study at this machine's cores.
    cores = [] if given.sets_cores else ["--cores", "all"]
    snakefile = ["--snakefile", str(WORKFLOW / "Snakefile")]
    command = [sys.executable, "-m", "snakemake", *cores, *snakefile, *args.snakemake]
    output_dir = _output_dir(given)
    progress, warned = Progress(), set[str]()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace") as process:
        # The terminal sends Ctrl-C to Snakemake too, which needs time to stop its jobs.
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        for line in process.stderr or ():
            shown = progress.feed(line)
            _say([line.rstrip()] if args.raw else shown)
            if progress.checked_study:
                _warn(output_dir, progress.checked_study, warned)
    if process.returncode == 0 and progress.ran:
        _conclude(output_dir, given.others)
    elif process.returncode and progress.ran:
        _say(["The run stopped. Finished work is kept, and `tuneworth run` resumes it."])
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def _peek(arguments: list[str]) -> argparse.Namespace:
    """Those of Snakemake's arguments that say where the results are, or how many cores to use."""
    parser = argparse.ArgumentParser("tuneworth run", add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--configfile", "--configfiles", type=Path, nargs="+", default=[])
    parser.add_argument("--config", "-C", nargs="*", default=[])
    cores = ("--cores", "-c", "--jobs", "-j", "--profile", "--workflow-profile", "--executor", "-e")
    parser.add_argument(*cores, dest="sets_cores", nargs="?", const=True)
    given, others = parser.parse_known_args(arguments)
    given.others = others  # the targets are among them
    return given


def _output_dir(given: argparse.Namespace) -> Path:
    local = [path for path in [given.directory / LOCAL] if path.exists()]
    layers = [read_config(path) for path in (DEFAULTS, *(given.configfile or local))]
    layers += [dict([pair.split("=", 1)]) for pair in given.config if "=" in pair]
    named = [layer["output_dir"] for layer in layers if "output_dir" in layer]
    return Path(given.directory, str(named[-1]))


def _say(lines: list[str]) -> None:
    for line in lines:
        print(line, file=sys.stderr, flush=True)


def _warn(output_dir: Path, study: str, warned: set[str]) -> None:
    gate = output_dir / "workflow" / "checked" / f"{study}_datasets.json"
    warnings = read_record(gate, "warnings")["warnings"] if gate.exists() else []
    _say([f"Warning: {warning}" for warning in warnings if warning not in warned])
    warned.update(warnings)


def _conclude(output_dir: Path, arguments: list[str]) -> None:
    made = [output_dir / path for target in arguments for path in ON_REQUEST.get(target, [])]
    if not made or {"all", "report"} & set(arguments):
        _show_findings(output_dir)
    for path in made:
        print(f"See {path.resolve()}")


def _show_findings(output_dir: Path) -> None:
    findings, settings = output_dir / "findings.txt", output_dir / "config.yaml"
    # After a run of some other target, the findings may belong to earlier settings.
    if findings.exists() and findings.stat().st_mtime >= settings.stat().st_mtime:
        print(f"\n{findings.read_text('utf-8').rstrip()}\n")
        print(f"Report: {(output_dir / 'report.html').resolve()}")
    else:
        print(f"Results: {output_dir.resolve()}")
