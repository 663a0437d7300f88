"""This module caches the results of trained networks, so that each network is trained once."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from tuneworth.core.isolation import OUT_OF_MEMORY, try_twice_for_memory
from tuneworth.core.seeds import canonical
from tuneworth.core.start_up import extras_hidden
from tuneworth.core.status import OK, StatusKind
from tuneworth.networks.plan import TrainingWork, add_results, stored_results
from tuneworth.networks.records import Curve, NetworkResult, ShardRecord
from tuneworth.networks.settings import Configuration
from tuneworth.networks.shards import shard_of
from tuneworth.store.own_code import make_importable
from tuneworth.store.records import read_if_whole

if TYPE_CHECKING:
    from tuneworth.networks.train.training import Trainer

FLUSH_SECONDS = 30


class NetworkCache:
    """This cache returns a network's stored or shipped result, and trains it if there is none.

    New results are added to their shard's file about every `FLUSH_SECONDS`, and on `close`. With
    `retrain`, stored results are ignored. `last_try` says that Snakemake will not run the job again
    with more memory. A network that timed out under a shorter `time_limit` is trained again.
    """

    def __init__(
        self,
        training: TrainingWork,
        retrain: bool = False,
        last_try: bool = True,
        time_limit: float = math.inf,
    ) -> None:
        self.training = training
        self.n_trained = 0
        self._retrain = retrain
        self._last_try = last_try
        self._time_limit = time_limit
        self._timeouts: list[float] = []
        self._known: dict[str, NetworkResult] = {}
        self._unsaved_by_shard: dict[str, dict[str, NetworkResult]] = defaultdict(dict)
        self._flushed_at = time.monotonic()

    def result(
        self, network: Configuration, should_stop: Callable[[Curve], bool] | None = None
    ) -> NetworkResult:
        """Return the result of a network, and train it first if necessary.

        A search with a pruner passes `should_stop`, which is shown the network's curve. If the
        stored curve ends before the pruner stops the network, it is trained again from its seed.
        Final scores that are stored already are kept, so that all searches see the same ones.
        """
        params = network.as_json()
        shard_file = shard_of(params, bool(self.training.settings.model)).file_name
        key = canonical(params)
        if key not in self._known and not self._retrain:
            # The shard is read again, because another job may have added this network to it.
            self._known = stored_results(self.training, shard_file) | self._known
        result = self._known.get(key)
        if result and result.timed_out_at and result.timed_out_at < self._time_limit:
            result = None
        if result is None or not self._is_enough(result, should_stop):
            trained = self._train(network, should_stop)
            if result is None or result.is_unfinished:
                result = trained
            else:
                # The scores may be shipped or outdated, so they must not become a record of today.
                trained = trained.only_curve()
                result = result.updated_by(trained, self.training.settings.epochs_of(params))
            self._known[key] = result
            self._unsaved_by_shard[shard_file][key] = trained
            self.n_trained += 1
            if time.monotonic() - self._flushed_at + result.seconds >= FLUSH_SECONDS:
                self.flush()
        if result.timed_out_at:
            self._timeouts.append(result.timed_out_at)
        return result

    def _is_enough(
        self, result: NetworkResult, should_stop: Callable[[Curve], bool] | None
    ) -> bool:
        """Return whether a stored result holds all that a search needs to know of the network."""
        if should_stop is None:
            return not result.is_unfinished
        if result.curve is None:
            return False
        if should_stop(result.curve):
            return True
        if result.is_unfinished:
            return False
        has_failed = result.status.kind in (StatusKind.ERROR, StatusKind.CRASH, StatusKind.TIMEOUT)
        return has_failed or result.curve.epochs == self.training.settings.epochs_of(result.params)

    def take_timeout(self) -> float | None:
        """Return the shortest time limit that a network requested since the last call exceeded.

        Return None if none of those networks timed out.
        """
        shortest = min(self._timeouts, default=None)
        self._timeouts = []
        return shortest

    def flush(self) -> None:
        """Add the new results to the files of their shards. Each file is replaced atomically."""
        while self._unsaved_by_shard:
            shard_file, new_results = self._unsaved_by_shard.popitem()
            path = self.training.folder / shard_file
            record = read_if_whole(path, ShardRecord) if path.exists() else None
            stored = record.results if record else []
            by_params = {canonical(result.params): result for result in stored}
            add_results(by_params, new_results.values(), self.training.settings)
            results = list(by_params.values())
            seconds = round(sum(result.seconds for result in results), 5)
            self.training.write(
                shard_file, ShardRecord(status=OK, seconds=seconds, results=results)
            )
        self._flushed_at = time.monotonic()

    close = flush

    def _train(
        self, network: Configuration, should_stop: Callable[[Curve], bool] | None
    ) -> NetworkResult:
        """Train a network. On the job's last try, a lack of memory is recorded as a failure."""
        train = partial(self.trainer.train, network, self._time_limit, should_stop)
        result = try_twice_for_memory(train) if self._last_try else train()
        return result or self.trainer.result_without_scores(network, OUT_OF_MEMORY, seconds=0)

    @cached_property
    def trainer(self) -> "Trainer":
        """Create the trainer on first use, so that looking results up never imports TensorFlow."""
        with extras_hidden():
            from tuneworth.networks.train.training import Trainer

        make_importable(self.training.code_folder)
        trainer = Trainer(self.training.data, self.training.settings)
        self.training.require_planned_software()
        return trainer
