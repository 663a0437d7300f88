"""Which replicates a budget of CPU hours buys: those that narrow the intervals most for their cost.

The order follows from the config alone. So no result can steer it, and more hours only add to it.
"""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from tuneworth.core.errors import UserError
from tuneworth.core.wording import counted
from tuneworth.data.settings import PlannedDataset
from tuneworth.models.settings import Algorithm
from tuneworth.tuning import costs
from tuneworth.tuning.settings import TuningSettings

# How much a gain is taken to vary between families, between a family's datasets, and between a
# dataset's splits. Only the ratios of these variances matter.
_FAMILIES, _DATASETS, _SPLITS = 4.0, 1.0, 1.0


@dataclass(frozen=True)
class DatasetCost:
    """A dataset. All algorithms of its task get the same replicates, so that they stay paired."""

    name: str
    family: str
    task: str
    rows: int
    seconds: float  # of one replicate of every arm
    start_up: float = 0  # more seconds, for the first replicate

    def cost(self, replicates_before: int) -> float:
        return self.seconds + (0 if replicates_before else self.start_up)


def plan_replicates(
    settings: TuningSettings,
    datasets: Collection[PlannedDataset],
    algorithms: Collection[Algorithm],
) -> tuple[dict[str, int], str | None]:
    """The replicates of each dataset that gets any, and a note if the budget left some out."""
    whole = {dataset.name: settings.replicates for dataset in datasets}
    if settings.hours is None:
        return whole, None
    tasks = {algorithm.task for algorithm in algorithms}
    offers = [dataset_cost(one, algorithms, settings) for one in datasets if one.task in tasks]
    chosen = allocate_replicates(offers, 3600 * settings.hours, settings.replicates)
    if (needed := total_seconds(offers, chosen) / 3600) > settings.hours:
        raise UserError(
            f"tuning.hours is {settings.hours:g}, but even one replicate of the cheapest dataset "
            f"takes about {needed:.2g}. Give it more, or fewer algorithms or trials."
        )
    return chosen, None if chosen == whole else _describe(offers, chosen, settings.hours)


def dataset_cost(
    dataset: PlannedDataset, algorithms: Iterable[Algorithm], settings: TuningSettings
) -> DatasetCost:
    arms = [False, *[True] * len(settings.searches)]
    seconds = sum(
        costs.arm_seconds(algorithm, dataset, is_tuned, settings)
        for algorithm in algorithms
        if algorithm.task == dataset.task
        for is_tuned in arms
    )
    start_up = costs.START_UP_SECONDS * (len(arms) + 1)  # a job for each arm, and one to prepare
    return DatasetCost(dataset.name, dataset.family, dataset.task, dataset.rows, seconds, start_up)


def allocate_replicates(
    offers: list[DatasetCost], seconds: float, most_replicates: int
) -> dict[str, int]:
    """Each dataset's replicates. Every task gets one, whatever that costs."""
    chosen: Counter[str] = Counter()
    tasks: set[str] = set()
    for offer in replicates_by_priority(offers, most_replicates):
        seconds -= offer.cost(chosen[offer.name])
        if seconds < 0 and offer.task in tasks:
            break
        chosen[offer.name] += 1
        tasks.add(offer.task)
    return {offer.name: chosen[offer.name] for offer in offers if chosen[offer.name]}


def total_seconds(offers: Iterable[DatasetCost], replicates: dict[str, int]) -> float:
    return sum(one.cost(n) for one in offers for n in range(replicates.get(one.name, 0)))


def replicates_by_priority(
    offers: list[DatasetCost], most_replicates: int
) -> Iterator[DatasetCost]:
    """A dataset for each replicate. Each task's cheapest comes first."""
    families = {(offer.task, offer.family): _Family([], Counter()) for offer in offers}
    for offer in offers:
        families[offer.task, offer.family].offers.append(offer)
    for task in sorted({offer.task for offer in offers}):
        first = min((one for one in offers if one.task == task), key=lambda o: (o.cost(0), o.name))
        families[task, first.family].replicates[first.name] = 1
        yield first
    queue = sorted(filter(None, (one.next_step(most_replicates) for one in families.values())))
    while queue:
        offer = heapq.heappop(queue)[-1]
        yield offer
        (family := families[offer.task, offer.family]).replicates[offer.name] += 1
        if step := family.next_step(most_replicates):
            heapq.heappush(queue, step)


@dataclass(frozen=True)
class _Family:
    offers: list[DatasetCost]
    replicates: Counter[str]

    def next_step(self, most_replicates: int) -> tuple[float, str, DatasetCost] | None:
        """The dataset whose next replicate narrows most for each second, as a heap orders it."""
        steps = (
            (-self._narrowing(one) / one.cost(done), one.name, one)
            for one in self.offers
            if (done := self.replicates[one.name]) < most_replicates
        )
        return min(steps, default=None)

    def _narrowing(self, offer: DatasetCost) -> float:
        """By how much the variance of the mean over F families falls, times F²."""
        datasets, done = len(self.replicates), self.replicates[offer.name]
        if not datasets:
            return _FAMILIES + _DATASETS + _SPLITS
        if not done:
            return (_DATASETS + _SPLITS) / (datasets * (datasets + 1))
        return _SPLITS / (done * (done + 1) * datasets**2)


def _describe(offers: list[DatasetCost], replicates: dict[str, int], hours: float) -> str:
    """What the budget bought, and so which datasets the answer speaks for."""
    fewest, most = min(replicates.values()), max(replicates.values())
    each = f"{fewest} to " * (fewest < most) + counted(most, "replicate")
    tasks = sorted({offer.task for offer in offers})
    scopes = (_scope([one for one in offers if one.task == task], replicates) for task in tasks)
    return " ".join([f"Within {hours:g} CPU hours, a dataset gets {each}.", *filter(None, scopes)])


def _scope(offers: list[DatasetCost], replicates: dict[str, int]) -> str:
    chosen = [offer for offer in offers if offer.name in replicates]
    if len(chosen) == len(offers):
        return ""
    families, all_families = (len({one.family for one in part}) for part in (chosen, offers))
    return (
        f"In {offers[0].task}, the answer speaks for {len(chosen):,} of the {len(offers):,} "
        f"datasets, in {families} of {counted(all_families, 'family', 'families')}. They are "
        f"mostly the cheaper ones, of up to {max(one.rows for one in chosen):,} rows, where all "
        f"have up to {max(one.rows for one in offers):,}."
    )
