"""All that we need of Snakemake beyond its rules' language and its logger interface.

None of this is documented. tests/pipeline/test_snakemake_internals.py fails when any of it changes.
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
_RETRIES = "TUNEWORTH_RETRIES"


def run_snakemake(arguments: list[str], log_handler: type) -> int:
    """In this process, so that the handler need not be installed as a plugin of its own."""
    plugin: Any = ModuleType("snakemake_logger_plugin_tuneworth")
    plugin.LogHandler = log_handler
    LoggerPluginRegistry().register_plugin(plugin.__name__, plugin)
    try:
        # Parsing names the profile in use, which is noise unless the arguments are refused.
        with redirect_stderr(said := io.StringIO()):
            parser, args = cli.parse_args([*arguments, "--logger", "tuneworth"])
    except SystemExit:
        print(said.getvalue(), end="", file=sys.stderr)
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
    """On a cluster, each job reads the Snakefile again."""
    return bool(workflow.is_main_process)


def submits_jobs(workflow: Any) -> bool:
    """To a cluster. Known only once the run starts."""
    return bool(workflow.non_local_exec)


def jobs_of_this_process() -> list[tuple[str, dict[str, str]]]:
    """On a cluster: the rule and the wildcards of each job that this process was started for.

    From the command line, since the workflow learns them only after it has read the Snakefile.
    """
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--target-jobs", nargs="+", default=[])
    return list(parse_target_jobs_cli_args(parser.parse_known_args()[0].target_jobs))


def available_cores(workflow: Any) -> int:
    """On a cluster the jobs allowed at once, since each takes one core."""
    return int(workflow.resource_settings.cores or workflow.resource_settings.nodes or 1)


def is_forced_by_name(workflow: Any, rule: str) -> bool:
    """Snakemake itself overlooks this where one of the job's ancient inputs is made again."""
    return rule in workflow.dag_settings.forcerun


def forces_all(workflow: Any) -> bool:
    return bool(workflow.dag_settings.forceall)


def planned_outputs(workflow: Any) -> Iterator[tuple[str, Path, bool]]:
    """The rule and first output of each job that will run, and whether the user forces it.

    Not by a job's `reason`, which also calls it forced when a killed run left it incomplete.
    """
    named = set(map(str, workflow.dag_settings.forcerun))
    rules = {rule.name for rule in workflow.dag.forcerules}
    for job in [] if workflow.touch else workflow.dag.needrun_jobs():
        if job.output:
            is_forced = job.rule.name in rules or not named.isdisjoint(job.output)
            yield job.rule.name, Path(job.output[0]), is_forced


def is_output(workflow: Any, path: Path) -> bool:
    return any(rule.is_producer(str(path)) for rule in workflow.rules)


def retries(workflow: Any) -> int:
    """Snakemake starts a job on a cluster with `--retries 0`, so the run passes its own on.

    Known only once the run starts, and asked for before each job is submitted.
    """
    if is_main_process(workflow):
        os.environ[_RETRIES] = str(workflow.execution_settings.retries or 0)
    return int(os.environ.get(_RETRIES, 0))


def lock_files(workflow: Any) -> list[Path]:
    """Those that this run has written."""
    return [Path(file) for file in getattr(workflow.persistence, "_lockfile", {}).values()]


def drop_default_rate_limit(workflow: Any) -> None:
    """The limiter starts one more endless timer with each finished job, and after some hundreds of
    jobs they cost a good part of a core. So it stays only where the user has set a limit."""
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
