"""This module builds the network study's results from the shipped grids and replays."""

from functools import cached_property

from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.plan import NetworkPlan
from tuneworth.networks.ranking import as_trial, ranking_key
from tuneworth.networks.records import BaselineRecord, ExportRecord, NetworkResult, SearchRecord
from tuneworth.networks.replays import Replay, Replays
from tuneworth.networks.shipped import parse_result, rows_by_shard


def load_shipped_grid(dataset: str) -> list[NetworkResult]:
    """Return the result of every network in a dataset's shipped grid, in the order of its file."""
    return [parse_result(row) for rows in rows_by_shard(dataset).values() for row in rows]


class ShippedResults(NetworkResults):
    """These results of one dataset come from the shipped files, and not from a run's records."""

    def __init__(self, plan: NetworkPlan, replays: Replays) -> None:
        super().__init__(plan, plan.parts[0])
        self.replays = replays
        self.grid = load_shipped_grid(replays.dataset)

    @cached_property
    def records(self) -> dict[str, list[SearchRecord]]:
        return {
            search: [
                self._record(repeat, replay)
                for repeat, replay in enumerate(self.replays.searches[search])
            ]
            for search in self.nn.searches
        }

    def model_path(self, search: str) -> None:
        """Return None, because no model files are shipped."""

    def _export_records(self) -> dict[str, ExportRecord]:
        return self.replays.winners

    def _baseline_records(self) -> list[BaselineRecord]:
        return self.replays.baselines

    def _record(self, repeat: int, replay: Replay) -> SearchRecord:
        """Rebuild the record of one repeat by looking its trials up in the grid."""
        visited = [self.grid[position] for position in replay.visits]
        trials = [
            as_trial(result, self.nn.objective, overhead)
            for result, overhead in zip(visited, replay.overheads, strict=True)
        ]
        best_index = max(range(len(trials)), key=lambda index: ranking_key(trials[index]))
        return SearchRecord(
            status=visited[best_index].status,
            repeat=repeat,
            search_seed=replay.search_seed,
            seconds=round(sum(trial.seconds + trial.overhead for trial in trials), 5),
            overhead_seconds=round(sum(replay.overheads), 5),
            trials=trials,
            best_trial=best_index,
            winner=visited[best_index],
            split=self.replays.split,
        )
