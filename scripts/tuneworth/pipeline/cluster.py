"""This module writes a small plan for each dataset, so that cluster jobs start with less memory.

The SLURM executor starts two Snakemake processes in each job, and both read the Snakefile and the
plan. A job on one dataset reads only that dataset's plan. Only the few jobs that span datasets read
the full plan.
"""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from tuneworth.pipeline.plan import Plan
from tuneworth.store.files import write_text

SNAKEMAKE_MB = 2 * 190  # The two Snakemake processes of a job need this much memory.
_MB_PER_ARM = 2 * 0.03  # Each arm of the tuning study adds this much if they read the full plan.


def write_plans_by_dataset(plan: Plan, full_plan_file: Path) -> None:
    """Write a plan for each dataset, in a folder beside the file of the full plan."""
    for name, dataset in plan.datasets.items():
        write_text(
            _dataset_plan_file(dataset.slug, full_plan_file), _restrict_to_dataset(name, plan).text
        )


def remove_plans_by_dataset(full_plan_file: Path) -> None:
    shutil.rmtree(full_plan_file.with_suffix(""), ignore_errors=True)


def plan_for_jobs(jobs: Sequence[tuple[str, Mapping[str, str]]], full_plan_file: Path) -> Path:
    """Return the file of the smallest plan that covers these jobs.

    Each job is given by the name of its rule and its wildcards.
    """
    slugs = {_dataset_slug(rule, wildcards) for rule, wildcards in jobs}
    slug = slugs.pop() if len(slugs) == 1 else None
    if slug and _dataset_plan_file(slug, full_plan_file).exists():
        return _dataset_plan_file(slug, full_plan_file)
    return full_plan_file


def whole_plan_mb(plan: Plan) -> int:
    """Estimate the memory that a job's Snakemake processes need to hold the full plan."""
    return int(_MB_PER_ARM * sum(len(comparison.arms) for comparison in plan.tuning.comparisons))


def _dataset_slug(rule: str, wildcards: Mapping[str, str]) -> str | None:
    """Return the slug of the one dataset that a job works on, or None if it needs the full plan.

    A job that has the saved plan as an input file needs the full plan, because that file is named
    by the full plan's digest. A rule's name may have a prefix if this workflow is imported as a
    module.
    """
    if "job" in wildcards:
        label = wildcards["job"].rpartition(".")[0]
        return label.partition("/")[0]
    return wildcards["dataset"] if rule.endswith("prepare_dataset") else None


def _restrict_to_dataset(dataset: str, plan: Plan) -> Plan:
    """Return the plan with only the work on one dataset.

    The lists of datasets stay complete, so that the work is batched into the same jobs as in the
    full plan.
    """
    comparisons = [
        comparison for comparison in plan.tuning.comparisons if comparison.dataset == dataset
    ]
    parts = [part for part in plan.networks.parts if part.dataset.name == dataset]
    return plan.but(
        tuning=plan.tuning.but(comparisons=comparisons), networks=plan.networks.but(parts=parts)
    )


def _dataset_plan_file(slug: str, full_plan_file: Path) -> Path:
    return full_plan_file.with_suffix("") / f"{slug}.json"
