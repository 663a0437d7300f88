"""These types define the records that the network study stores, as docs/network.md describes."""

from typing import Any

from tuneworth.core.status import Outcome, Status
from tuneworth.core.struct import Params, Struct
from tuneworth.networks.settings import NetworkParams
from tuneworth.networks.shards import Shard
from tuneworth.store.records import numbered

THRESHOLD = 0.5  # A probability above this predicts the positive class.
ENCODING_FILE = "raw.keras"  # This file holds the saved model with its preprocessing layers.


class BinaryScores(Struct):
    """These are the scores and the confusion matrix of a binary classifier on some rows."""

    accuracy: float
    auc: float | None
    tp: int
    fp: int
    fn: int
    tn: int
    mse: float | None = None  # The MSE and the MSLE are None unless probabilities were scored.
    msle: float | None = None

    @property
    def one_class(self) -> bool:
        """Return whether the same class was predicted for every row."""
        return self.tp + self.fp == 0 or self.tn + self.fn == 0


class NetworkResult(Struct):
    """This is the result of training one network. Its scores are None if it failed."""

    params: Params
    seed: int
    status: Status
    seconds: float
    validation: BinaryScores | None
    test: BinaryScores | None
    timed_out_at: float | None = None  # This is the time limit, if the training exceeded it.


class ShardRecord(Outcome):
    """This record holds the results of the networks in one shard that have been trained."""

    results: list[NetworkResult]

    def belongs_in(self, file_name: str) -> bool:
        shards = {Shard.of(NetworkParams(**result.params)) for result in self.results}
        return all(shard.file_name == file_name for shard in shards)


class NetworkTrial(Struct):
    """A trial is one network that a search tried.

    `validation` and `test` are its scores in the metric that the search optimises, and `brier` is
    its validation Brier score. `one_class` is true if it predicted one class for all validation
    rows.
    """

    params: Params
    seed: int
    status: Status
    seconds: float
    overhead: float  # The search took these seconds to propose the trial.
    validation: float | None
    brier: float | None
    one_class: bool
    test: float | None


class SplitSummary(Struct):
    """This summary describes the split into training and test rows, and the two class labels."""

    n_train: int
    n_test: int
    positive: Any
    negative: Any
    majority: BinaryScores  # These are the test scores of always predicting the majority class.


class SearchRecord(Outcome):
    """This record holds one repeat of a search: its trials, and the result of the best one."""

    repeat: int
    search_seed: int
    overhead_seconds: float
    trials: list[NetworkTrial]
    best_trial: int
    winner: NetworkResult
    split: SplitSummary

    def belongs_in(self, file_name: str) -> bool:
        return file_name == numbered(self.repeat)

    @property
    def best(self) -> NetworkTrial:
        return self.trials[self.best_trial]


class ModelInput(Struct):
    """A model input describes one column of the matrix that a saved model takes.

    For a numeric column, `if_missing` is the value that replaces missing values. For a one-hot
    column, `levels` lists the categories for which it is 1.
    """

    column: str
    if_missing: float | None = None
    levels: list[Any] = []


class ExportRecord(Outcome):
    """This record describes a saved model, and holds its predictions for the test rows.

    If no model could be saved, the fields below keep their defaults and the status says why.
    """

    repeat: int | None = None
    params: Params = {}
    file: str = ""
    inputs: list[ModelInput] = []
    test: BinaryScores | None = None
    reproduced: bool = False  # This is true if retraining gave the search's test scores again.
    test_rows: list[int] = []
    test_targets: list[int] = []
    test_probabilities: list[float] = []

    @property
    def needs_encoding(self) -> bool:
        """Return whether the data has categories or missing values, which need preprocessing."""
        return any(
            model_input.levels or model_input.if_missing is not None for model_input in self.inputs
        )


class BaselineRecord(Outcome):
    """This record holds the test scores of one baseline classifier."""

    test: BinaryScores | None = None
    model_seed: int | None = None
    rows: int | None = None  # The classifier was fitted on this many rows, after resampling.
    capped: bool | None = None  # This is true if the rows were subsampled to nn.svm_max_rows.
    warnings: list[str] = []  # These are the class names of the warnings that it raised.


class NetworkTiming(Struct):
    """This measurement of one network is the basis of the forecast for a dataset."""

    network: float  # Training the network took these CPU seconds.
    start_up: float  # Importing, loading the data and compiling took these CPU seconds.
    result_bytes: int


class NetworkTimings(Struct):
    """This record holds the timing of one network on each dataset."""

    by_dataset: dict[str, NetworkTiming]
