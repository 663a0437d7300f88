"""Train a job's share of the grid."""

from tuneworth.core.nn_shards import SHARD_KEYS
from tuneworth.core.records import Record
from tuneworth.core.spaces import combinations
from tuneworth.nn.store import open_store


def train_shards(job: Record) -> Record:
    with open_store(job) as store:
        for shard in job["shards"]:
            for rest in combinations(job["levels"]):
                store.result(dict(zip(SHARD_KEYS, shard, strict=True)) | rest)
    return {"trained": store.trained}
