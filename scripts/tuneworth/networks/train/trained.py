"""Results of trained networks, looked up where they are known and trained where they are not."""

import math
import time
from collections import defaultdict
from functools import cached_property, partial
from typing import TYPE_CHECKING

from tuneworth.core.seeds import canonical
from tuneworth.core.start_up import extras_hidden
from tuneworth.core.status import OK
from tuneworth.networks.plan import Training, stored_results
from tuneworth.networks.records import NetworkResult, ShardRecord
from tuneworth.networks.settings import Configuration
from tuneworth.networks.shards import Shard
from tuneworth.store.isolation import OUT_OF_MEMORY, try_twice_for_memory
from tuneworth.store.records import read_if_whole

if TYPE_CHECKING:
    from tuneworth.networks.train.training import Trainer

FLUSH_SECONDS = 30


class TrainedNetworks:
    """A folder of shards. A shard only grows, and is replaced whole each time that it does."""

    def __init__(
        self,
        training: Training,
        retrain: bool = False,
        last_try: bool = True,
        time_limit: float = math.inf,
    ) -> None:
        self.training, self.trained, self._retrain = training, 0, retrain
        self._last_try, self._time_limit = last_try, time_limit
        self._timeouts: list[float] = []
        self._known: dict[str, NetworkResult] = {}
        self._unsaved: dict[str, dict[str, NetworkResult]] = defaultdict(dict)  # by shard
        self._flushed_at = time.monotonic()

    def result(self, network: Configuration) -> NetworkResult:
        shard, key = Shard.of(network).file_name, canonical(network.as_json())
        if key not in self._known and not self._retrain:
            # Another job may have added it.
            self._known = stored_results(self.training, shard) | self._known
        if key not in self._known or (self._known[key].timed_out_at or math.inf) < self._time_limit:
            result = self._known[key] = self._unsaved[shard][key] = self._train(network)
            self.trained += 1
            if time.monotonic() - self._flushed_at + result.seconds >= FLUSH_SECONDS:
                self.flush()
        self._timeouts += filter(None, [self._known[key].timed_out_at])
        return self._known[key]

    def take_timeout(self) -> float | None:
        """The shortest limit that a network ran into, of those asked for since the last call."""
        shortest, self._timeouts = min(self._timeouts, default=None), []
        return shortest

    def flush(self) -> None:
        while self._unsaved:
            shard, new = self._unsaved.popitem()
            path = self.training.folder / shard
            record = read_if_whole(path if path.exists() else None, ShardRecord)
            stored = record.results if record else []
            results = list(({canonical(one.params): one for one in stored} | new).values())
            seconds = round(sum(result.seconds for result in results), 5)
            self.training.write(shard, ShardRecord(status=OK, seconds=seconds, results=results))
        self._flushed_at = time.monotonic()

    close = flush

    def _train(self, network: Configuration) -> NetworkResult:
        """When no retry will bring more memory, a network that runs out of it has failed."""
        train = partial(self.trainer.train, network, self._time_limit)
        result = try_twice_for_memory(train) if self._last_try else train()
        return result or self.trainer.result(network, OUT_OF_MEMORY, seconds=0)

    @cached_property
    def trainer(self) -> "Trainer":
        with extras_hidden():  # and only now, since looking up needs no TensorFlow
            from tuneworth.networks.train.training import Trainer

        trainer = Trainer(self.training.data, self.training.settings)
        self.training.require_planned_software()
        return trainer
