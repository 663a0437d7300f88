"""The network study's results from the shipped grids and replays, with no record on disk."""

from functools import cached_property

from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.plan import NetworkPlan
from tuneworth.networks.ranking import as_trial, rank
from tuneworth.networks.records import BaselineRecord, ExportRecord, NetworkResult, SearchRecord
from tuneworth.networks.replays import Replay, Replays
from tuneworth.networks.shipped import result_of, rows_by_shard


def grid_of(dataset: str) -> list[NetworkResult]:
    """In the order of its file."""
    return [result_of(row) for rows in rows_by_shard(dataset).values() for row in rows]


class ShippedResults(NetworkResults):
    def __init__(self, plan: NetworkPlan, replays: Replays) -> None:
        super().__init__(plan, plan.parts[0])
        self.replays, self.grid = replays, grid_of(replays.dataset)

    @cached_property
    def records(self) -> dict[str, list[SearchRecord]]:
        return {
            search: [self._record(*one) for one in enumerate(self.replays.searches[search])]
            for search in self.nn.searches
        }

    def model_path(self, search: str) -> None:
        """No weights are shipped."""

    def _saved_winners(self) -> dict[str, ExportRecord]:
        return self.replays.winners

    def _baseline_records(self) -> list[BaselineRecord]:
        return self.replays.baselines

    def _record(self, repeat: int, replay: Replay) -> SearchRecord:
        visited = [self.grid[position] for position in replay.visits]
        trials = [
            as_trial(result, self.nn.objective, overhead)
            for result, overhead in zip(visited, replay.overheads, strict=True)
        ]
        best = max(range(len(trials)), key=lambda number: rank(trials[number]))
        return SearchRecord(
            status=visited[best].status,
            repeat=repeat,
            search_seed=replay.search_seed,
            seconds=round(sum(trial.seconds + trial.overhead for trial in trials), 5),
            overhead_seconds=round(sum(replay.overheads), 5),
            trials=trials,
            best_trial=best,
            winner=visited[best],
            split=self.replays.split,
        )
