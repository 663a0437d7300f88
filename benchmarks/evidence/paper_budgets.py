"""Replay Bayesian and genetic search on each shipped grid, at the network paper's budgets.

Each repetition is saved as it ends, so the script can resume. Optuna's TPE slows down with every
trial, and 28,000 trials take hours. So a repetition stops when it finds the grid's best network,
which no later trial could replace.
"""

import argparse
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tuneworth.core.seeds import canonical
from tuneworth.networks.analysis.shipped_results import load_shipped_grid
from tuneworth.networks.ranking import as_trial, ranking_key
from tuneworth.networks.records import NetworkResult
from tuneworth.networks.replays import (
    PAPER_BUDGETS,
    LongReplay,
    Replays,
    replays_file,
    shipped_replays,
)
from tuneworth.networks.settings import NetworkParams
from tuneworth.networks.train.searches import search_networks
from tuneworth.pipeline.evidence_plans import plan_of_replays
from tuneworth.store.records import write_record


class _FoundBestNetwork(Exception):
    """This exception stops a search as soon as it proposes the grid's best network."""


def replay(replays: Replays, search: str, repeats: list[int]) -> Iterator[LongReplay]:
    """Yield the outcome of each repetition, looking networks up in the grid and training none."""
    grid = load_shipped_grid(replays.dataset)
    positions = {canonical(result.params): number for number, result in enumerate(grid)}
    ranks = [
        ranking_key(as_trial(result, replays.settings.objective, overhead=0)) for result in grid
    ]
    best = ranks.index(max(ranks))
    planned = plan_of_replays(replays, Path("unused")).parts[0].exports[search].search
    settings = planned.settings.but(budget=PAPER_BUDGETS[search])
    visited: set[int] = set()

    def look_up(network: NetworkParams) -> NetworkResult:
        position = positions[canonical(network.as_json())]
        visited.add(position)
        if position == best:
            raise _FoundBestNetwork
        return grid[position]

    for repeat in repeats:
        visited.clear()
        with suppress(_FoundBestNetwork):
            search_networks(look_up, settings, repeat, replays.split)
        choice = max(visited, key=ranks.__getitem__)
        yield LongReplay(search=search, repeat=repeat, networks=len(visited), choice=choice)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=30)
    parser.add_argument("--searches", nargs="+", choices=PAPER_BUDGETS, default=PAPER_BUDGETS)
    args = parser.parse_args()
    for replays in shipped_replays():
        for search in args.searches:
            done = {run.repeat for run in replays.at_paper_budgets if run.search == search}
            for run in replay(replays, search, sorted(set(range(args.repeats)) - done)):
                replays = replays.but(at_paper_budgets=[*replays.at_paper_budgets, run])
                write_record(replays_file(replays.dataset), replays)
                print(f"{replays.dataset}, {search} {run.repeat}: {run.networks:,}", flush=True)


if __name__ == "__main__":
    main()
