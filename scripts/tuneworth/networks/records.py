"""What the network study stores. docs/network.md describes it."""

from typing import Any

from tuneworth.core.status import Status
from tuneworth.core.struct import Params, Struct
from tuneworth.networks.settings import Configuration
from tuneworth.networks.shards import Shard
from tuneworth.store.records import Outcome, numbered

THRESHOLD = 0.5  # a probability above it is a positive answer
ENCODING_FILE = "raw.keras"  # a saved winner behind the encoding of its table


class Scores(Struct):
    accuracy: float
    auc: float | None
    tp: int
    fp: int
    fn: int
    tn: int
    mse: float | None = None  # these two need probabilities
    msle: float | None = None

    @property
    def one_class(self) -> bool:
        """Whether every row got the same answer."""
        return not (self.tp + self.fp and self.tn + self.fn)


class NetworkResult(Struct):
    params: Params
    seed: int
    status: Status
    seconds: float
    validation: Scores | None
    test: Scores | None
    timed_out_at: float | None = None


class ShardRecord(Outcome):
    results: list[NetworkResult]

    def belongs_in(self, file_name: str) -> bool:
        shards = {Shard.of(Configuration(**result.params)) for result in self.results}
        return all(shard.file_name == file_name for shard in shards)


class NetworkTrial(Struct):
    """A network as one search saw it. Its scores are those of the objective."""

    params: Params
    seed: int
    status: Status
    seconds: float
    overhead: float
    validation: float | None
    brier: float | None
    one_class: bool
    test: float | None


class SplitFacts(Struct):
    n_train: int
    n_test: int
    positive: Any
    negative: Any
    majority: Scores  # of always answering the commoner class


class SearchRecord(Outcome):
    repeat: int
    search_seed: int
    overhead_seconds: float
    trials: list[NetworkTrial]
    best_trial: int
    winner: NetworkResult
    split: SplitFacts

    def belongs_in(self, file_name: str) -> bool:
        return file_name == numbered(self.repeat)

    @property
    def best(self) -> NetworkTrial:
        return self.trials[self.best_trial]


class ModelInput(Struct):
    """A saved model's column: a number, with what fills its gaps, or 1 for any of some levels."""

    column: str
    if_missing: float | None = None
    levels: list[Any] = []


class ExportRecord(Outcome):
    """Only its status is given unless a model was saved."""

    repeat: int | None = None
    params: Params = {}
    file: str = ""
    inputs: list[ModelInput] = []
    test: Scores | None = None
    reproduced: bool = False
    test_rows: list[int] = []
    test_targets: list[int] = []
    test_probabilities: list[float] = []

    @property
    def needs_encoding(self) -> bool:
        """Whether the table has categories or gaps, which the model in `file` does not take."""
        return any(one.levels or one.if_missing is not None for one in self.inputs)


class BaselineRecord(Outcome):
    test: Scores | None = None
    model_seed: int | None = None
    rows: int | None = None
    capped: bool | None = None
    warnings: list[str] = []


class NetworkTiming(Struct):
    network: float
    start_up: float
    result_bytes: int


class NetworkTimings(Struct):
    by_dataset: dict[str, NetworkTiming]
