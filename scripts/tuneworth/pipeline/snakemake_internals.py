"""These functions wrap the undocumented parts of Snakemake that the workflow relies on.

tests/pipeline/test_snakemake_internals.py fails if any of those parts changes. The parts that are
needed only when the workflow is imported as a module are in as_module.py.
"""

import argparse
import io
import os
import sys
from collections.abc import Iterator
from contextlib import redirect_stderr
from pathlib import Path
from types import ModuleType
from typing import Any

from snakemake import cli, common
from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod
from snakemake.target_jobs import parse_target_jobs_cli_args
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from tuneworth.core.errors import UserError

__all__ = ["logger"]
NOTHING_TO_DO = common.NOTHING_TO_BE_DONE_MSG
_RETRIES_VARIABLE = "TUNEWORTH_RETRIES"


def run_snakemake(arguments: list[str], log_handler: type) -> int:
    """Run Snakemake with these command-line arguments, and return its exit status.

    Snakemake runs in this process, so that `log_handler` can be registered without being installed
    as a plugin.
    """
    plugin: Any = ModuleType("snakemake_logger_plugin_tuneworth")
    plugin.LogHandler = log_handler
    LoggerPluginRegistry().register_plugin(plugin.__name__, plugin)
    parser_output = io.StringIO()
    try:
        # The parser prints the profile in use. Its output is shown only if it rejects an argument.
        with redirect_stderr(parser_output):
            parser, args = cli.parse_args([*arguments, "--logger", "tuneworth"])
    except SystemExit:
        print(parser_output.getvalue(), end="", file=sys.stderr)
        raise
    try:
        return 0 if cli.args_to_api(args, parser) else 1
    except Exception as error:
        raise UserError(" ".join(str(error).split())) from error


def uses_conda(workflow: Any) -> bool:
    return DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method


def config_files(workflow: Any) -> list[Path]:
    return [Path(file) for file in workflow.configfiles]


def is_main_process(workflow: Any) -> bool:
    """Return False in a cluster job, which reads the Snakefile again in a process of its own."""
    return bool(workflow.is_main_process)


def submits_jobs(workflow: Any) -> bool:
    """Return whether jobs are submitted to a cluster. This is known only once the run starts."""
    return bool(workflow.non_local_exec)


def jobs_of_this_process() -> list[tuple[str, dict[str, str]]]:
    """Return the rule and wildcards of each job for which this cluster process was started.

    They are read from the command line, because the workflow object learns them only after it has
    read the Snakefile.
    """
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--target-jobs", nargs="+", default=[])
    return list(parse_target_jobs_cli_args(parser.parse_known_args()[0].target_jobs))


def available_cores(workflow: Any) -> int:
    """Return the number of cores, or on a cluster the number of jobs allowed at once."""
    return int(workflow.resource_settings.cores or workflow.resource_settings.nodes or 1)


def is_forced_by_name(workflow: Any, rule: str) -> bool:
    """Return whether the user has named this rule in `--forcerun`.

    Snakemake itself overlooks that if one of the job's `ancient` inputs is made again.
    """
    return rule in workflow.dag_settings.forcerun


def forces_all(workflow: Any) -> bool:
    """Return whether the user has passed `--forceall`."""
    return bool(workflow.dag_settings.forceall)


def planned_outputs(workflow: Any) -> Iterator[tuple[str, Path, bool]]:
    """Yield the rule and first output of each job that will run, and whether the user forced it.

    A job's `reason` is not used for this, because it also says “forced” for a job that a killed run
    left incomplete.
    """
    if workflow.touch:
        return
    forced_names = set(map(str, workflow.dag_settings.forcerun))
    forced_rules = {rule.name for rule in workflow.dag.forcerules}
    for job in workflow.dag.needrun_jobs():
        if job.output:
            is_forced = job.rule.name in forced_rules or not forced_names.isdisjoint(job.output)
            yield job.rule.name, Path(job.output[0]), is_forced


def is_output(workflow: Any, path: Path) -> bool:
    """Return whether any rule of the workflow can write this path."""
    return any(rule.is_producer(str(path)) for rule in workflow.rules)


def retries(workflow: Any) -> int:
    """Return how often a failed job is retried.

    Snakemake starts a cluster job with `--retries 0`, so the main process passes the real number on
    in an environment variable. The number is known only once the run starts, and the rules call
    this function before each job is submitted.
    """
    if is_main_process(workflow):
        os.environ[_RETRIES_VARIABLE] = str(workflow.execution_settings.retries or 0)
    return int(os.environ.get(_RETRIES_VARIABLE, 0))


def lock_files(workflow: Any) -> list[Path]:
    """Return the lock files that Snakemake has written for this run."""
    return [Path(file) for file in getattr(workflow.persistence, "_lockfile", {}).values()]


def drop_default_rate_limit(workflow: Any) -> None:
    """Remove Snakemake's limit on jobs per second, unless the user has changed its default.

    The limiter starts one more endless timer for each finished job. After some hundreds of jobs,
    these timers take a good part of a core.
    """
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
