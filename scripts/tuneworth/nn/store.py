"""Results of trained networks, looked up where they are known and trained where they are not."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tuneworth.core.libraries import require_unedited_code
from tuneworth.core.nn_shards import shard_name
from tuneworth.core.records import OK, Record, read_result, write_record
from tuneworth.core.seeds import canonical
from tuneworth.core.spaces import Params
from tuneworth.nn.job import stamp

if TYPE_CHECKING:
    from tuneworth.nn.training import Trainer

FLUSH_SECONDS = 30


class Store:
    """A folder of shards. A shard only grows, and is replaced whole each time that it does."""

    def __init__(self, data: Path, networks: Record) -> None:
        self.data, self.folder = data, Path(networks["folder"])
        self.stamp = stamp(networks)
        self.trained = 0
        self._shards: dict[str, dict[str, Record]] = {}
        self._unsaved: set[str] = set()
        self._flushed_at = time.monotonic()
        self._trainer: Trainer | None = None

    def result(self, params: Params) -> Record:
        name, key = shard_name(params), canonical(params)
        shard = self._shards.setdefault(name, {})
        if key not in shard:
            self._read(name)  # another job may have trained it meanwhile
        if key not in shard:
            shard[key] = self._train(params)
            self._unsaved.add(name)
            if time.monotonic() - self._flushed_at + shard[key]["seconds"] >= FLUSH_SECONDS:
                self.flush()
        return shard[key]

    def flush(self) -> None:
        for name in sorted(self._unsaved):
            self._read(name)
            results = list(self._shards[name].values())
            record = self.stamp | {
                "status": OK,
                "seconds": round(sum(result["seconds"] for result in results), 5),
                "results": results,
            }
            write_record(self.folder / name, record)
            self._unsaved.remove(name)
        self._flushed_at = time.monotonic()

    def _read(self, name: str) -> None:
        if (self.folder / name).exists():
            results = read_result(self.folder / name)["results"]
            self._shards[name].update({canonical(result["params"]): result for result in results})

    def _train(self, params: Params) -> Record:
        if self._trainer is None:
            from tuneworth.nn.training import Trainer  # late: looking up needs no TensorFlow

            require_unedited_code()
            self._trainer = Trainer(self.data, self.stamp["settings"])
        self.trained += 1
        return self._trainer.train(params)


@contextmanager
def open_store(job: Record) -> Iterator[Store]:
    store = Store(Path(job["data"]), job["networks"])
    try:
        yield store
    finally:
        store.flush()
