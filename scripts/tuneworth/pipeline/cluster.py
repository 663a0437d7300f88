"""What a job on a cluster reads of its run's plan, and the memory that starting it takes.

The SLURM executor starts two Snakemake processes in each job, and both read the Snakefile. So each
dataset gets a plan of its own, and only the few jobs that span datasets read the whole.
"""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from tuneworth.pipeline.plan import Plan
from tuneworth.store.files import write_text

SNAKEMAKE_MB = 2 * 190
_MB_FOR_AN_ARM = 2 * 0.03  # in a whole plan


def write_plans_by_dataset(plan: Plan, whole: Path) -> None:
    """Beside `whole`, the file of the whole plan."""
    for name, dataset in plan.datasets.items():
        write_text(_file_of(dataset.slug, whole), _work_on(name, plan).text)


def remove_plans_by_dataset(whole: Path) -> None:
    shutil.rmtree(whole.with_suffix(""), ignore_errors=True)


def plan_for_jobs(jobs: Sequence[tuple[str, Mapping[str, str]]], whole: Path) -> Path:
    """The smallest plan that has these jobs, which are given by their rule and wildcards."""
    slugs = {_dataset_slug(rule, wildcards) for rule, wildcards in jobs}
    if len(slugs) == 1 and (slug := slugs.pop()) and _file_of(slug, whole).exists():
        return _file_of(slug, whole)
    return whole


def whole_plan_mb(plan: Plan) -> int:
    return int(_MB_FOR_AN_ARM * sum(len(one.arms) for one in plan.tuning.comparisons))


def _dataset_slug(rule: str, wildcards: Mapping[str, str]) -> str | None:
    """None for a job that takes the saved plan as an input, since only the whole has its name.

    A workflow that takes this one as a module may have put a prefix before the rule's name.
    """
    if "job" in wildcards:
        label = wildcards["job"].rpartition(".")[0]
        return label.partition("/")[0]
    return wildcards["dataset"] if rule.endswith("prepare_dataset") else None


def _work_on(dataset: str, plan: Plan) -> Plan:
    """The lists of datasets stay whole, so that the work is batched as in the whole plan."""
    comparisons = [one for one in plan.tuning.comparisons if one.dataset == dataset]
    parts = [part for part in plan.networks.parts if part.dataset.name == dataset]
    return plan.but(
        tuning=plan.tuning.but(comparisons=comparisons), networks=plan.networks.but(parts=parts)
    )


def _file_of(slug: str, whole: Path) -> Path:
    return whole.with_suffix("") / f"{slug}.json"
