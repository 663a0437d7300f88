"""Run the study in config.yaml on all cores. Other arguments, such as a target, --dry-run,
--cores N or --configfile FILE, go to Snakemake."""

import argparse
import sys
import tempfile
from pathlib import Path

from tuneworth.cli.decide import show_decision
from tuneworth.cli.progress import TARGETS, RunLog, run_workflow
from tuneworth.config.loading import LOCAL
from tuneworth.core.errors import INTERRUPTED, UserError
from tuneworth.pipeline.plan import Plan
from tuneworth.store.on_request import outdated_notes

# These targets run only on request, and write these paths under output_dir.
ON_REQUEST = {
    "models": ["models"],
    "defaults": ["defaults/learned.yaml", "tables/learned_defaults.md"],
    "forecast": ["tables/forecast.md"],
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--raw", action="store_true", help="show Snakemake's own log, in full")

    parser.add_argument(
        "--keep-outdated",
        action="store_true",
        help="keep records made by other versions of the code or libraries; the report says so",
    )


def run(args: argparse.Namespace) -> int:
    """Run the workflow, print its findings, and return the exit status."""
    given = _parse_known_arguments(args.snakemake)
    if not (given.configfile or given.config or (given.directory / LOCAL).exists()):
        raise UserError(f"there is no {LOCAL} here. Write one with `tuneworth init`.")
    # On a cluster, --cores all would cap the whole study at this machine's cores.
    cores = [] if given.sets_cores else ["--cores=all"]
    # Snakemake heeds only the last --config, so this one repeats the user's.
    keep = ["--config", *given.config, "keep_outdated=true"] if args.keep_outdated else []
    _require_writable(given.directory / ".snakemake")
    log = RunLog(raw=args.raw)
    code = run_workflow([*cores, *args.snakemake, *keep], log)
    if code == INTERRUPTED or (log.ran and code):
        print(
            "The run stopped. Finished work is kept, and `tuneworth run` resumes it.",
            file=sys.stderr,
        )
    elif log.ran and log.plan and _is_decision_alone(log.plan, args.snakemake):
        show_decision(log.plan, log.folder)
    elif log.ran and log.plan:
        _show_results(log.folder / log.plan.out, log.folder / log.plan.file, args.snakemake)
    return code


def _require_writable(folder: Path) -> None:
    """Raise one OSError for a read-only folder, which Snakemake would report in several ways."""
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()


def _parse_known_arguments(arguments: list[str]) -> argparse.Namespace:
    """Parse those of Snakemake's arguments that name the config or set the number of cores."""
    parser = argparse.ArgumentParser("tuneworth run", add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--configfile", "--configfiles", type=Path, nargs="+", default=[])
    parser.add_argument("--config", "-C", nargs="*", default=[])
    cores = ("--cores", "-c", "--jobs", "-j", "--profile", "--workflow-profile", "--executor", "-e")
    parser.add_argument(*cores, dest="sets_cores", nargs="?", const=True)
    return parser.parse_known_args(arguments)[0]


def _is_decision_alone(plan: Plan, arguments: list[str]) -> bool:
    return bool(plan.decide.datasets) and set(arguments) & set(TARGETS) == {"decide"}


def _show_results(output_dir: Path, plan_file: Path, arguments: list[str]) -> None:
    """Print the findings, and the paths of any files that were made on request."""
    made = [output_dir / path for target in arguments for path in ON_REQUEST.get(target, [])]
    if not made or {"all", "report"} & set(arguments):
        _show_findings(output_dir, plan_file)
    for path in made:
        print(f"See {path.resolve()}")
    for note in outdated_notes(output_dir)[:3]:
        print(f"Warning: {note}", file=sys.stderr)


def _show_findings(output_dir: Path, plan_file: Path) -> None:
    findings = output_dir / "findings.txt"
    # After a run of some other target, the findings may belong to earlier settings.
    if (
        findings.exists()
        and plan_file.exists()
        and findings.stat().st_mtime >= plan_file.stat().st_mtime
    ):
        print(f"\n{findings.read_text('utf-8').rstrip()}\n")
        print(f"Report: {(output_dir / 'report.html').resolve()}")
    else:
        print(f"Results: {output_dir.resolve()}")
