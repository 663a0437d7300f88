# Needs the config. Makes the plan, and the helpers through which every other rule reads it.

import os
import time

from snakemake.settings.types import DeploymentMethod

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.libraries import PLANNED_AT
from tuneworth.plan.jobs import discard_records, receipt_path, void_broken_receipts
from tuneworth.plan.software import SCRIPTS
from tuneworth.plan.study import Plan

CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
os.environ.update({PLANNED_AT: str(time.time())})

with exit_on_user_error():
    PLAN = Plan(config, [Path(file) for file in workflow.configfiles], CONDA)
    PLAN_FILE = PLAN.file

OUT = PLAN.output_dir
DATASETS = {dataset.slug: dataset for dataset in PLAN.datasets.values()}

if not CONDA:
    # The scripts' `python` is then Snakemake's own, whether or not its environment is activated.
    os.environ.update(PATH=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))


def script(name):
    """A Path, which Snakemake does not track: a moved or reinstalled workflow reruns nothing."""
    return SCRIPTS / f"{name}.py"


def receipt(name):
    return receipt_path(OUT, name, "{job}")


def receipts(name):
    return [job.receipt(OUT) for job in PLAN.jobs(name)]


def from_job(name, read):
    return lambda wildcards: read(PLAN.job(name, wildcards.job))


def job_argument(name):
    return from_job(name, lambda job: job.argument)


def job_inputs(name):
    """Ancient, since the job's name already changes with its data."""
    return from_job(
        name,
        lambda job: [ancient(prepared(job.dataset)), *(other.receipt(OUT) for other in job.after)],
    )


def job_memory(name):
    return lambda wildcards, attempt: PLAN.job(name, wildcards.job).memory(attempt)


def job_runtime(name):
    return lambda wildcards, attempt: PLAN.job(name, wildcards.job).runtime_minutes(attempt)


def discard_forced_records():
    """A job skips the records that exist, so forcing it has to remove them.

    Not by a job's `reason`, which also calls it forced when a killed run left it incomplete.
    """
    named = set(map(str, workflow.dag_settings.forcerun))
    forced = {each.name for each in workflow.dag.forcerules}
    for job in workflow.dag.needrun_jobs():
        if job.rule.name not in forced and named.isdisjoint(job.output):
            continue
        if "job" in job.wildcards_dict:
            discard_records(PLAN.job(job.rule.name, job.wildcards.job).records)
        elif job.rule.name == "try_defaults":
            discard_records([OUT / "defaults/records" / job.wildcards.algorithm])
