"""The genetic search is generational with elitism, and uses DEAP (Fortin et al. 2012)."""

import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from deap import base, tools

from tuneworth.search.contract import Options, Proposals
from tuneworth.search.settings import GeneticSettings
from tuneworth.search.spaces import Space, sample

_DEFAULTS = GeneticSettings(population=50, tournament=3, crossover=0.9, mutation=1 / 6, elite=1)
# A small budget shrinks the population, to leave room for this many generations.
GENERATIONS = 5
SMALLEST_POPULATION = 4


class _Fitness(base.Fitness):  # type: ignore[misc]
    weights = (1.0,)


class _Individual(list[Any]):
    def __init__(self, genes: Iterable[Any]) -> None:
        super().__init__(genes)
        self.fitness = _Fitness()


def propose(space: Space, budget: int, seed: int, options: Options) -> Proposals:
    settings = _DEFAULTS.but(**options)
    size = min(settings.population, max(SMALLEST_POPULATION, budget // GENERATIONS))
    rng = random.Random(seed)
    population = [_Individual(sample(space, rng).values()) for _ in range(size)]
    while True:
        for individual in population:
            if not individual.fitness.valid:
                score = yield dict(zip(space, individual, strict=True))
                individual.fitness.values = (score,)
        population = _next_generation(population, space, settings, rng)


def _next_generation(
    population: list[_Individual], space: Space, settings: GeneticSettings, rng: random.Random
) -> list[_Individual]:
    """Keep the elite, and breed the rest by tournament, uniform crossover and mutation."""
    elite = tools.selBest(population, min(settings.elite, len(population) - 1))
    with _global_random_seeded(rng.getrandbits(64)):
        n_children = len(population) - len(elite)
        parents = tools.selTournament(population, n_children, settings.tournament)
        children = [_Individual(parent) for parent in parents]
        for first, second in zip(children[::2], children[1::2], strict=False):
            if rng.random() < settings.crossover:
                tools.cxUniform(first, second, indpb=0.5)
    for child in children:
        for gene, dimension in enumerate(space.values()):
            if rng.random() < settings.mutation:
                child[gene] = dimension.sample(rng)
    return [*elite, *children]


@contextmanager
def _global_random_seeded(seed: int) -> Iterator[None]:
    """Seed Python's global generator for a block, and then restore its state.

    DEAP draws from that generator, which an objective may also use or reseed.
    """
    state = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(state)
