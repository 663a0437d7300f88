"""Replay Bayesian and genetic search on each shipped grid, at the network paper's budgets.

Each repetition is saved as it ends, so the script can resume. Optuna's TPE slows down with every
trial, and 28,000 trials take hours. So a repetition stops when it finds the grid's best network,
which no later trial could replace. One that runs out of time is recorded as stopped, and is tried
again by the next run of this script.
"""

import argparse
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tuneworth.core.seeds import canonical
from tuneworth.networks.analysis.shipped_results import load_shipped_grid
from tuneworth.networks.ranking import as_trial, ranking_key
from tuneworth.networks.records import Curve, NetworkResult
from tuneworth.networks.replays import (
    PAPER_BUDGETS,
    LongReplay,
    Replays,
    replays_file,
    shipped_replays,
)
from tuneworth.networks.settings import Configuration
from tuneworth.networks.train.searches import search_networks
from tuneworth.pipeline.evidence_plans import plan_of_replays
from tuneworth.store.records import write_record


class _FoundBestNetwork(Exception):
    """This exception stops a search as soon as it proposes the grid's best network."""


class _OutOfTime(Exception):
    """This exception stops a search that has used its CPU time."""


def replay(
    replays: Replays, search: str, repeats: list[int], seconds: float
) -> Iterator[LongReplay]:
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

    def look_up(
        network: Configuration, should_stop: Callable[[Curve], bool] | None = None
    ) -> NetworkResult:
        position = positions[canonical(network.as_json())]
        visited.add(position)
        if position == best:
            raise _FoundBestNetwork
        if time.process_time() > deadline:
            raise _OutOfTime
        return grid[position]

    for repeat in repeats:
        visited.clear()
        deadline = time.process_time() + seconds
        is_stopped = False
        try:
            search_networks(look_up, settings, repeat, replays.split)
        except (_FoundBestNetwork, _OutOfTime) as ending:
            is_stopped = isinstance(ending, _OutOfTime)
        choice = max(visited, key=ranks.__getitem__)
        yield LongReplay(
            search=search,
            repeat=repeat,
            networks=len(visited),
            choice=choice,
            is_stopped=is_stopped,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=30)
    parser.add_argument("--searches", nargs="+", choices=PAPER_BUDGETS, default=PAPER_BUDGETS)
    parser.add_argument("--seconds", type=float, default=math.inf, help="CPU time of a repetition")
    args = parser.parse_args()
    for replays in shipped_replays():
        for search in args.searches:
            runs = {(run.search, run.repeat): run for run in replays.at_paper_budgets}
            done = {key for key, run in runs.items() if not run.is_stopped}
            repeats = [repeat for repeat in range(args.repeats) if (search, repeat) not in done]
            for run in replay(replays, search, repeats, args.seconds):
                runs[search, run.repeat] = run
                replays = replays.but(at_paper_budgets=list(runs.values()))
                write_record(replays_file(replays.dataset), replays)
                print(f"{replays.dataset}, {search} {run.repeat}: {run.networks:,}", flush=True)


if __name__ == "__main__":
    main()
