"""This module spends the CPU budget `tuning.hours` on the most informative replicates.

Replicates are chosen greedily, by how much each is expected to reduce the variance of the mean gain
per second of CPU time. The order depends on the config alone. So no result can influence it, and a
larger budget only adds replicates to those of a smaller one.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from tuneworth.core.errors import UserError
from tuneworth.core.wording import counted
from tuneworth.models.settings import Algorithm
from tuneworth.sources.settings import PlannedDataset
from tuneworth.tuning import costs
from tuneworth.tuning.settings import TuningSettings

# The gain from tuning is assumed to have these variances between families of related datasets,
# between the datasets of one family, and between the splits of one dataset. Only ratios matter.
_FAMILY_VARIANCE = 4.0
_DATASET_VARIANCE = 1.0
_SPLIT_VARIANCE = 1.0


@dataclass(frozen=True)
class DatasetCost:
    """A DatasetCost holds the estimated CPU time of a replicate on one dataset.

    The time covers all algorithms of the dataset's task. They all get the same replicates, so that
    their scores stay paired.
    """

    name: str
    family: str
    task: str
    rows: int
    seconds: float  # One replicate takes this long, with the default models and every search.
    start_up: float = 0  # The first replicate takes this many seconds more.

    def cost(self, replicates_before: int) -> float:
        """Return the seconds of the next replicate, given how many the dataset already has."""
        return self.seconds + (0 if replicates_before else self.start_up)


def plan_replicates(
    settings: TuningSettings,
    datasets: Collection[PlannedDataset],
    algorithms: Collection[Algorithm],
) -> tuple[dict[str, int], str | None]:
    """Return the number of replicates of each dataset, and a note if the budget cut any.

    A dataset that gets no replicate is left out of the mapping.
    """
    requested = {dataset.name: settings.replicates for dataset in datasets}
    if settings.hours is None:
        return requested, None
    tasks = {algorithm.task for algorithm in algorithms}
    candidates = [
        dataset_cost(dataset, algorithms, settings) for dataset in datasets if dataset.task in tasks
    ]
    replicates = allocate_replicates(candidates, 3600 * settings.hours, settings.replicates)
    hours_needed = total_seconds(candidates, replicates) / 3600
    if hours_needed > settings.hours:
        raise UserError(
            f"tuning.hours is {settings.hours:g}, but even one replicate of the cheapest dataset "
            f"takes about {hours_needed:.2g}. Give it more, or fewer algorithms or trials."
        )
    if replicates == requested:
        return replicates, None
    return replicates, _budget_note(candidates, replicates, settings.hours)


def dataset_cost(
    dataset: PlannedDataset, algorithms: Iterable[Algorithm], settings: TuningSettings
) -> DatasetCost:
    """Estimate the CPU time of one replicate of the dataset, over all algorithms of its task."""
    # Each algorithm is evaluated once with its defaults, and once tuned by each search.
    tuned_flags = [False] + [True for _ in settings.searches]
    seconds = sum(
        costs.replicate_seconds(algorithm, dataset, is_tuned, settings)
        for algorithm in algorithms
        if algorithm.task == dataset.task
        for is_tuned in tuned_flags
    )
    # Each of those evaluations needs a job, and one more job prepares the dataset.
    start_up = costs.START_UP_SECONDS * (len(tuned_flags) + 1)
    return DatasetCost(dataset.name, dataset.family, dataset.task, dataset.rows, seconds, start_up)


def allocate_replicates(
    datasets: list[DatasetCost], seconds: float, max_replicates: int
) -> dict[str, int]:
    """Return the number of replicates that each dataset gets within a budget of CPU seconds.

    Every task gets at least one replicate, even if that exceeds the budget.
    """
    replicates: Counter[str] = Counter()
    covered_tasks: set[str] = set()
    for dataset in replicates_by_priority(datasets, max_replicates):
        seconds -= dataset.cost(replicates[dataset.name])
        if seconds < 0 and dataset.task in covered_tasks:
            break
        replicates[dataset.name] += 1
        covered_tasks.add(dataset.task)
    return {
        dataset.name: replicates[dataset.name] for dataset in datasets if replicates[dataset.name]
    }


def total_seconds(datasets: Iterable[DatasetCost], replicates: dict[str, int]) -> float:
    """Return the estimated CPU time of the given number of replicates of each dataset."""
    return sum(
        dataset.cost(replicate)
        for dataset in datasets
        for replicate in range(replicates.get(dataset.name, 0))
    )


def replicates_by_priority(
    datasets: list[DatasetCost], max_replicates: int
) -> Iterator[DatasetCost]:
    """Yield each dataset once for each of its replicates, in the order in which to run them.

    The cheapest dataset of each task comes first. After that, the next replicate is always the one
    that reduces the variance most per second.
    """
    families: dict[tuple[str, str], _FamilyAllocation] = defaultdict(_FamilyAllocation)
    for dataset in datasets:
        families[dataset.task, dataset.family].datasets.append(dataset)
    for task in sorted({dataset.task for dataset in datasets}):
        of_task = [dataset for dataset in datasets if dataset.task == task]
        cheapest = min(of_task, key=lambda dataset: (dataset.cost(0), dataset.name))
        families[task, cheapest.family].replicates[cheapest.name] = 1
        yield cheapest
    entries = [family.best_next(max_replicates) for family in families.values()]
    heap = sorted(entry for entry in entries if entry)
    while heap:
        _, _, dataset = heapq.heappop(heap)
        yield dataset
        family = families[dataset.task, dataset.family]
        family.replicates[dataset.name] += 1
        if entry := family.best_next(max_replicates):
            heapq.heappush(heap, entry)


@dataclass(frozen=True)
class _FamilyAllocation:
    """A _FamilyAllocation counts the replicates given so far to one family's datasets."""

    datasets: list[DatasetCost] = field(default_factory=list)
    replicates: Counter[str] = field(default_factory=Counter)

    def best_next(self, max_replicates: int) -> tuple[float, str, DatasetCost] | None:
        """Return a heap entry for the dataset whose next replicate is the best value.

        The entry starts with the variance reduction per second, negated so that the best is the
        smallest. The result is None once every dataset has `max_replicates`.
        """
        entries = []
        for dataset in self.datasets:
            n_replicates = self.replicates[dataset.name]
            if n_replicates < max_replicates:
                per_second = self._variance_reduction(dataset) / dataset.cost(n_replicates)
                entries.append((-per_second, dataset.name, dataset))
        return min(entries, default=None)

    def _variance_reduction(self, dataset: DatasetCost) -> float:
        """Return how much one more replicate reduces the variance of the mean over families.

        The value omits the factor 1 / F² for F families, which is common to all datasets.
        """
        n_datasets = len(self.replicates)
        n_replicates = self.replicates[dataset.name]
        if not n_datasets:
            return _FAMILY_VARIANCE + _DATASET_VARIANCE + _SPLIT_VARIANCE
        if not n_replicates:
            return (_DATASET_VARIANCE + _SPLIT_VARIANCE) / (n_datasets * (n_datasets + 1))
        return _SPLIT_VARIANCE / (n_replicates * (n_replicates + 1) * n_datasets**2)


def _budget_note(datasets: list[DatasetCost], replicates: dict[str, int], hours: float) -> str:
    """Return a note on how many replicates and which datasets fit into the budget."""
    fewest, most = min(replicates.values()), max(replicates.values())
    per_dataset = counted(most, "replicate")
    if fewest < most:
        per_dataset = f"{fewest} to {per_dataset}"
    sentences = [f"Within {hours:g} CPU hours, a dataset gets {per_dataset}."]
    for task in sorted({dataset.task for dataset in datasets}):
        of_task = [dataset for dataset in datasets if dataset.task == task]
        included = [dataset for dataset in of_task if dataset.name in replicates]
        if len(included) < len(of_task):
            sentences.append(_coverage_note(task, included, of_task))
    return " ".join(sentences)


def _coverage_note(task: str, included: list[DatasetCost], datasets: list[DatasetCost]) -> str:
    """Return a note on how the datasets within the budget differ from all those of the task."""
    n_included_families = len({dataset.family for dataset in included})
    all_families = counted(len({dataset.family for dataset in datasets}), "family", "families")
    return (
        f"In {task}, the results cover {len(included):,} of the {len(datasets):,} datasets, in "
        f"{n_included_families} of {all_families}. They are mostly the cheaper ones, of up to "
        f"{max(dataset.rows for dataset in included):,} rows, while the largest dataset has "
        f"{max(dataset.rows for dataset in datasets):,}."
    )
