# This file turns the config into the run's plan, and has the helpers through which rules read it.

import os
import time
from contextlib import ExitStack
from functools import cache

from tuneworth.core.errors import UserError, exit_on_user_error
from tuneworth.core.extensions import SCRIPTS
from tuneworth.core.operating_system import require_unix
from tuneworth.core.seeds import canonical
from tuneworth.core.start_up import collect_garbage_rarely
from tuneworth.sources.summaries import checked_networks_path, checked_path, is_damaged
from tuneworth.pipeline import as_module, cluster, snakemake_internals as internals
from tuneworth.pipeline.plan import RUNNING_PLAN, SNAPSHOT, Plan, make_plan
from tuneworth.pipeline.inputs import InputFiles
from tuneworth.pipeline.locks import lift_abandoned_locks, locked
from tuneworth.pipeline.networks_extra import require_network_libraries
from tuneworth.pipeline.signals import stop_at_once_on_signals
from tuneworth.pipeline.watchdog import RUN_ID, start_watchdog
from tuneworth.store.files import slug, write_text
from tuneworth.store.jobs import forced_marker, receipt_path, requested_minutes
from tuneworth.store.libraries import PLANNED_AT
from tuneworth.store.records import read_record

with exit_on_user_error():
    require_unix()

collect_garbage_rarely()
IS_MAIN = internals.is_main_process(workflow)
if IS_MAIN:
    os.environ.update({PLANNED_AT: str(time.time())})
    stop_at_once_on_signals()
else:
    # This is a cluster job, which goes on if the run that submitted it is killed.
    os.environ.pop(RUN_ID, None)

MODULE = as_module.module_name(workflow)
PREFIXED = as_module.take_over_prefix(workflow)
IS_ON_DISK = as_module.is_on_disk(workflow)
# Another workflow may import this one twice with different configs, so each gets its own variable.
PLAN_VARIABLE = f"{RUNNING_PLAN}_{MODULE}" if MODULE else RUNNING_PLAN

# `tuneworth report` passes a plan of its own, called a snapshot, under which nothing is trained.
SNAPSHOT_FILE = os.environ.get(SNAPSHOT)
# A cluster job reads the saved plan of its run, because the config may have been edited since.
GIVEN_PLAN = SNAPSHOT_FILE if IS_MAIN else os.environ.get(PLAN_VARIABLE)
with exit_on_user_error():
    if not IS_ON_DISK:
        as_module.require_installed_rules(workflow)
    if GIVEN_PLAN and Path(GIVEN_PLAN).exists():
        own_jobs = internals.jobs_of_this_process()
        PLAN = read_record(cluster.plan_for_jobs(own_jobs, Path(GIVEN_PLAN)), Plan)
    else:
        PLAN = make_plan(
            config,
            internals.config_files(workflow),
            internals.uses_conda(workflow),
            # If another workflow imports this one, ./config.yaml may belong to that workflow.
            over_local=not (MODULE and config),
            move_output=PREFIXED,
        )
    INPUTS = InputFiles(PLAN, internals.config_files(workflow))

OUT = PLAN.out
# This file is rewritten at the start of every run, so a job that has it as an input runs again. An
# input function returns CLOCK to rerun its job, and ancient(CLOCK) to leave the job alone.
CLOCK = Path(".snakemake/tuneworth/clock")
DATASETS = {dataset.slug: dataset for dataset in PLAN.datasets.values()}
STUDIES = {study.key: study for study in (PLAN.tuning, PLAN.networks)}
ALGORITHMS = {slug(name): name for name in PLAN.tuning.algorithms}
JOBS = {} if SNAPSHOT_FILE else {(job.rule, job.key): job for job in PLAN.jobs()}
# A job that reads the whole plan needs this much memory, in addition to that of its script.
OVERHEAD_MB = cluster.SNAKEMAKE_MB + cluster.whole_plan_mb(PLAN)

if not internals.uses_conda(workflow):
    # This makes the scripts run in Snakemake's own Python, even if its environment is not active.
    os.environ.update(PATH=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))


def script(name):
    """Return the path of a script.

    Snakemake does not track a param that is a Path, so moving or reinstalling the workflow reruns
    nothing.
    """
    return SCRIPTS / f"{name}.py"


def actual_rule_name(name):
    """Return a rule's actual name, which a workflow that imports this one may have changed."""
    return getattr(rules, name).rule.name


def memory(megabytes):
    """Return the memory resource of a job that reads the whole plan and needs this much more."""
    return lambda wildcards, attempt: OVERHEAD_MB + attempt * megabytes


# Datasets


def prepared(name):
    """Return the path of a prepared dataset's summary, or exit if its source file is missing."""
    dataset = PLAN.datasets[name]
    if dataset.missing:
        with exit_on_user_error():
            raise UserError(dataset.missing)
    return dataset.folder / "summary.json"


def checks_of(study):
    """Return the outputs of the checks that must pass before a study trains anything."""
    checks = [checked_path(OUT, study)]
    if study == "tuning":
        checks.append(checked_path(OUT))
    elif PLAN.networks.has_own_code:
        checks.append(checked_networks_path(OUT))
    return [] if SNAPSHOT_FILE else checks


def datasets_to_check(wildcards):
    """Return the datasets that a study trains on, without those whose scores are all shipped."""
    if wildcards.study == "tuning":
        return list(map(prepared, PLAN.tuning.datasets_to_train()))
    return network_datasets(PLAN.networks.datasets)


def network_datasets(names):
    """Return the datasets of a network job, or exit if the job's libraries are not installed.

    Snakemake calls this while it builds the DAG, so the run ends before any work. Targets that need
    no network are not affected.
    """
    if not PLAN.conda:
        with exit_on_user_error():
            require_network_libraries()
    return list(map(prepared, names))


def datasets_of_algorithm(wildcards):
    task = PLAN.tuning.algorithms[ALGORITHMS[wildcards.algorithm]].task
    return [ancient(prepared(name)) for name in PLAN.tuning.datasets_of(task)]


def clock_if_damaged(wildcards):
    """Return an input that has the dataset prepared again if its files are damaged."""
    return CLOCK if is_damaged(DATASETS[wildcards.dataset]) else ancient(CLOCK)


def datasets_for_algorithm_checks(wildcards):
    """Return the datasets on which the user's own algorithms are checked before training."""
    tuning = PLAN.tuning
    own = filter(tuning.is_user_defined, tuning.algorithms)
    tasks = {tuning.algorithms[name].task for name in own}
    return sorted({prepared(name) for task in tasks for name in tuning.sampled_datasets(task)})


def dataset_spec(wildcards, output):
    """Return a dataset's settings as JSON.

    Snakemake does not track a param whose function takes `output`. That is intended here, since the
    settings hold paths that change when the project is moved.
    """
    return canonical(DATASETS[wildcards.dataset].as_json())


def download_of(wildcards):
    """Return the download that a dataset waits for, if it is a remote one."""
    is_remote = DATASETS[wildcards.dataset].source.cache
    return [OUT / "workflow/download_dataset" / wildcards.dataset] if is_remote else []


def dataset_memory(wildcards, attempt):
    dataset = DATASETS[wildcards.dataset]
    return cluster.SNAKEMAKE_MB + attempt * (400 + 50 * dataset.rows * dataset.features // 10**6)


# Training jobs


def receipt(name):
    """Return the output pattern of a training rule."""
    return receipt_path(OUT, name, "{job}")


@cache
def receipt_of(job):
    with exit_on_user_error():
        return job.receipt(
            OUT, forced=internals.is_forced_by_name(workflow, actual_rule_name(job.rule))
        )


def receipts(*names):
    """Return an input function that lists the receipts of all jobs of these rules.

    The list is made late, because Snakemake knows what is forced only once it builds the DAG.
    """

    def inputs(wildcards):
        warn_if_shipped_work_is_forced(names[0])
        return [receipt_of(job) for (name, _), job in JOBS.items() if name in names]

    return inputs


@cache
def warn_if_shipped_work_is_forced(name):
    is_forced = internals.forces_all(workflow) or internals.is_forced_by_name(
        workflow, actual_rule_name(name)
    )
    study = PLAN.tuning if name == "tune" else PLAN.networks
    if IS_MAIN and not SNAPSHOT_FILE and is_forced and study.takes_shipped:
        internals.logger.warning(
            f"Forcing trains none of the {study.title}'s shipped results. For that, set "
            "`use_shipped: false`."
        )


def job_of(name, wildcards):
    return JOBS[name, wildcards.job.partition("~")[0]]


def job_argument(name):
    return lambda wildcards: job_of(name, wildcards).argument


def job_inputs(name):
    """Return an input function that lists a training job's dataset and the jobs it waits for.

    The dataset is marked ancient, because the job's name already changes with the data.
    """

    def inputs(wildcards):
        job = job_of(name, wildcards)
        return [ancient(prepared(job.dataset)), *map(receipt_of, job.after)]

    return inputs


def job_memory(name):
    return lambda wildcards, attempt: cluster.SNAKEMAKE_MB + job_of(name, wildcards).memory(attempt)


def job_runtime(name):
    return lambda wildcards, attempt: job_of(name, wildcards).runtime_minutes(attempt)


def retries_left(wildcards, attempt):
    """Return how many retries remain, as text so that Snakemake does not add it up over jobs."""
    return str(max(internals.retries(workflow) + 1 - attempt, 0))


@cache
def jobs_if_none_were_shipped(name):
    return PLAN.but(tuning=PLAN.tuning.without_shipped()).jobs(name)


def largest_memory(name):
    return lambda wildcards, attempt: OVERHEAD_MB + max(
        job.memory(attempt) for job in jobs_if_none_were_shipped(name)
    )


def longest_runtime(name):
    return lambda wildcards, attempt: max(
        job.runtime_minutes(attempt) for job in jobs_if_none_were_shipped(name)
    )


def mark_forced_jobs():
    """Write a marker for each forced job, which would otherwise skip the records that exist."""
    names = {"try_defaults", "decide_dataset", *(job.rule for job in JOBS.values())}
    training_rules = set(map(actual_rule_name, names))
    for name, output, is_forced in internals.planned_outputs(workflow):
        if name in training_rules and is_forced:
            write_text(forced_marker(output), "")
        elif name in training_rules:
            forced_marker(output).unlink(missing_ok=True)


def report_changed_inputs():
    for change in INPUTS.changes():
        internals.logger.warning(change, extra={"changed_input": True})


# Decisions

DECIDED = {dataset.slug: name for name, dataset in PLAN.decide.datasets.items()}
CORES = min(internals.available_cores(workflow), os.cpu_count())


def clock_start(wildcards):
    """Return the time from which a decision's minutes count, or "0" for the start of its job.

    Waiting for a cluster, or for other work of this run, does not count. The value is passed as a
    text resource, so that Snakemake neither adds it up nor reruns a job when it changes.
    """
    is_only_work = IS_MAIN and len(DECIDED) == len(PLAN.studies) == 1
    return os.environ[PLANNED_AT] if is_only_work else "0"


def decision_inputs(wildcards):
    """Return a decision's inputs, which make it run again if some of its trials are missing."""
    if SNAPSHOT_FILE:
        return []
    name = DECIDED[wildcards.dataset]
    with exit_on_user_error():
        return [ancient(prepared(name)), ancient(CLOCK) if PLAN.decide.has_run(name) else CLOCK]


def decision_outputs():
    """Return a decision's outputs, marked with update() so that a failed job keeps them."""
    names = {"decision": "decision.json", "predictions": "predictions.csv"}
    if not SNAPSHOT_FILE:
        names |= {"model": "model.joblib", "reading": "model.reading.json"}
    return {key: update(OUT / "decide/{dataset}" / name) for key, name in names.items()}


def decision_memory(wildcards, attempt, threads):
    """Return the memory of a decision's job, whose own process needs as much as each worker."""
    process_mb = PLAN.decide.memory_mb(DECIDED[wildcards.dataset]) << (attempt - 1)
    return OVERHEAD_MB + (1 + threads) * process_mb


def decision_runtime(wildcards, attempt, threads):
    return requested_minutes(PLAN.decide.seconds(DECIDED[wildcards.dataset], threads), attempt)


def decision_page(wildcards):
    if not DECIDED:
        with exit_on_user_error():
            raise UserError("there is nothing to decide: decide.datasets is empty.")
    return PLAN.decision_page
