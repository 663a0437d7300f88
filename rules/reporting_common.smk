# The file names and resources of the rules that follow training.

from tuneworth import catalog
from tuneworth.core.files import slug

TUNED = PLAN.config["tuning"]["datasets"]
TASKS = sorted({algorithm["task"] for algorithm in PLAN.algorithms.values()})
ON_PAPER_DATASETS = any(
    f"pmlb/{row['name']}" in TUNED for row in catalog.rows("pmlb") if row["in_paper"] == "yes"
)
TUNABILITY = [OUT / f"tuning/tunability/{slug(name)}.json" for name in PLAN.algorithms]
ALGORITHM_NAMES = {slug(name): name for name in PLAN.algorithms}
# With few datasets, starting Python for each algorithm would cost more than its surrogates.
JOB_PER_ALGORITHM = len(TUNED) > 10


def tuning_tables(*names):
    return [OUT / f"tables/{name}.{suffix}" for name in names for suffix in ("csv", "md", "tex")]


def tuning_figures(*names, per_task=()):
    stems = [*names, *(f"{name}_{task}" for name in per_task for task in TASKS)]
    return [OUT / f"figures/{stem}.{suffix}" for stem in stems for suffix in ("png", "pdf")]


def reporting_memory(wildcards, attempt):
    results = len(TUNED) * len(PLAN.algorithms) * PLAN.config["tuning"]["replicates"]
    return attempt * (1000 + results * len(PLAN.config["tuning"]["searches"]) // 100)


def learned_defaults_text(wildcards):
    """A param, since as an input the table would draw its training into every run."""
    table = OUT / "tables/learned_defaults.csv"
    return table.read_text("utf-8") if table.exists() else ""


def nn_reporting_memory(wildcards, attempt):
    """Every trial of every search is read at once, at about 4 kB each."""
    studies = PLAN.description["nn"]["studies"]
    trials = sum(one["repeats"] * one["evaluations"] for s in studies for one in s["searches"])
    return attempt * (1000 + trials // 250)


def tuning_jobs_memory(wildcards, attempt):
    return max(job.memory(attempt) for job in PLAN.jobs("tune"))


def tuning_jobs_runtime(wildcards, attempt):
    return max(job.runtime_minutes(attempt) for job in PLAN.jobs("tune"))


def algorithm_name(wildcards):
    return ALGORITHM_NAMES[wildcards.algorithm]


def available_cores(wildcards):
    """On a cluster the jobs allowed at once, since each takes one core."""
    return workflow.resource_settings.cores or workflow.resource_settings.nodes or 1


def network_jobs_memory(wildcards, attempt):
    return max(job.memory(attempt) for job in PLAN.jobs("save_networks"))
