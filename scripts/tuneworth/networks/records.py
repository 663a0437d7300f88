"""These types define the records that the network study stores, as docs/network.md describes."""

from typing import Annotated, Any

from pydantic import Field

from tuneworth.core.status import Outcome, Status, StatusKind
from tuneworth.core.struct import Params, Struct
from tuneworth.networks.shards import MODEL_PREFIX, shard_of
from tuneworth.store.records import numbered

THRESHOLD = 0.5  # A probability above this predicts the positive class.
ENCODING_FILE = "raw.keras"  # This file holds the saved model with its preprocessing layers.


class BinaryScores(Struct):
    """These are the scores and the confusion matrix of a binary classifier on some rows."""

    accuracy: float
    auc: float | None
    tp: int | float  # If the rows have weights, these four are sums of weights.
    fp: int | float
    fn: int | float
    tn: int | float
    mse: float | None = None  # The MSE and the MSLE are None unless probabilities were scored.
    msle: float | None = None

    @property
    def one_class(self) -> bool:
        """Return whether the same class was predicted for every row."""
        return self.tp + self.fp == 0 or self.tn + self.fn == 0


class MulticlassScores(Struct):
    """These are the scores of a classifier with more than two classes on some rows.

    The AUC is one-vs-rest. It and the rates without a suffix are macro averages.
    """

    accuracy: float
    auc: float | None
    precision: float
    recall: float
    f1: float
    precision_weighted: float
    recall_weighted: float
    f1_weighted: float
    one_class: bool  # This is true if the same class was predicted for every row.
    mse: float | None = None  # This is the Brier score, if probabilities were scored.


class RegressionScores(Struct):
    """These are the scores of a regression on some rows, in the units of the target."""

    r2: float | None  # This is None if the target is constant.
    rmse: float
    mae: float
    mse: float

    @property
    def one_class(self) -> bool:
        """Return False, because a regression predicts no classes."""
        return False


Scores = Annotated[
    BinaryScores | MulticlassScores | RegressionScores, Field(union_mode="left_to_right")
]


class Curve(Struct):
    """A learning curve holds a network's validation scores after each epoch that was trained."""

    # This has a list for each objective. A score is None if it is undefined, or if the network
    # predicted NaN.
    scores: dict[str, list[float | None]]
    seconds: list[float]  # Training each epoch and predicting the validation rows took this long.

    @property
    def epochs(self) -> int:
        return len(self.seconds)


class NetworkResult(Struct):
    """This is the result of training one network. It has no scores if it failed or was pruned."""

    params: Params
    seed: int
    status: Status
    seconds: float
    validation: Scores | None
    test: Scores | None
    timed_out_at: float | None = None  # This is the time limit, if the training exceeded it.
    curve: Curve | None = None  # Records of formats 1 to 3 have no curves.

    @property
    def is_unfinished(self) -> bool:
        """Return whether only the curve is known, as when a pruner stopped the training."""
        return self.status.kind == StatusKind.PENDING

    def only_curve(self) -> "NetworkResult":
        """Return this result as an unfinished one, which can never replace stored scores."""
        status = Status(StatusKind.PENDING, "it was trained only for its curve")
        return self.but(status=status, validation=None, test=None, timed_out_at=None)

    def updated_by(self, newer: "NetworkResult", epochs: int) -> "NetworkResult":
        """Return the newer result, unless it only adds a curve to this finished one.

        The two may have been timed on different machines. So the curve's times are scaled to this
        result's time for its `epochs`, and every search pays alike for the network.
        """
        if self.is_unfinished or not newer.is_unfinished:
            return newer
        curve = newer.curve
        if curve is None or curve.epochs <= (self.curve.epochs if self.curve else 0):
            return self
        if self.validation and newer.seconds:
            scale = (self.seconds / epochs) / (newer.seconds / curve.epochs)
            curve = curve.but(seconds=[round(scale * seconds, 5) for seconds in curve.seconds])
        return self.but(curve=curve)


class ShardRecord(Outcome):
    """This record holds the results of the networks in one shard that have been trained."""

    results: list[NetworkResult]

    def belongs_in(self, file_name: str) -> bool:
        is_own_model = file_name.startswith(MODEL_PREFIX)
        shards = (shard_of(result.params, is_own_model) for result in self.results)
        return all(shard.file_name == file_name for shard in shards)


class NetworkTrial(Struct):
    """A trial is one network that a search tried.

    `validation` and `test` are its scores in the metric that the search optimises, and `brier` is
    its validation Brier score. `one_class` is true if it predicted one class for all validation
    rows. A pruned trial has only the validation score of its last epoch, and cannot be chosen.
    """

    params: Params
    seed: int
    status: Status
    seconds: float
    overhead: float  # The search took these seconds to propose the trial, and to prune it.
    validation: float | None
    brier: float | None
    one_class: bool
    test: float | None
    pruned_at: int | None = None  # The pruner stopped the training after this epoch.


class SplitSummary(Struct):
    """This summary describes the split into training and test rows, and the class labels."""

    n_train: int
    n_test: int
    positive: Any  # This and `negative` are None unless there are two classes.
    negative: Any
    # These are the test scores of always predicting the majority class, or the mean of a
    # regression target.
    majority: Scores
    labels: list[Any] = []  # With more than two classes, these are in the order of the outputs.
    majority_class: int | None = None  # With more than two classes, this is an index into `labels`.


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

    If no model could be saved, `file` is empty and the status says why.
    """

    repeat: int | None = None
    params: Params = {}
    file: str = ""
    inputs: list[ModelInput] = []
    test: Scores | None = None
    reproduced: bool = False  # This is true if retraining gave the search's test scores again.
    test_rows: list[int] = []
    test_targets: list[int] | list[float] = []
    # With more than two classes, each row has a list of probabilities.
    test_probabilities: list[float] | list[list[float]] = []
    test_predictions: list[float] = []  # A regression has these in place of probabilities.
    test_weights: list[float] = []

    @property
    def needs_encoding(self) -> bool:
        """Return whether the data has categories or missing values, which need preprocessing."""
        return any(
            model_input.levels or model_input.if_missing is not None for model_input in self.inputs
        )


class BaselineRecord(Outcome):
    """This record holds the test scores of one baseline classifier."""

    test: Scores | None = None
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
