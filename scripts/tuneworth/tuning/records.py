"""These classes define the JSON files that the tuning study stores.

docs/outputs.md describes the fields of a replicate's record.
"""

from typing import Annotated, Any, NotRequired

from pydantic import ConfigDict, Field, with_config

# Before Python 3.12, pydantic does not accept the TypedDict of the module `typing`.
from typing_extensions import TypedDict

from tuneworth.core.status import OK, Outcome, Status
from tuneworth.core.struct import Params, Struct
from tuneworth.store.records import numbered

# A surrogate model needs this many distinct trials on a dataset, unless the space is smaller.
MIN_SURROGATE_TRIALS = 10


class TrialRecord(Struct):
    """A TrialRecord holds the parameters, score and CPU time of one trial."""

    params: Params
    score: float | None  # This is the mean validation score, or None if the trial failed.
    seconds: float
    status: Status = OK
    # Only a trial that beat all earlier trials is scored on the test rows.
    test: float | None = None


class MetricTrials(Struct):
    """A MetricTrials holds the trials that one replicate ran for one metric.

    It is stored as such only if every trial failed. Otherwise a MetricResult is stored.
    """

    status: Status
    # The trials' validation scores are in this metric.
    selected_by: str
    trials: list[TrialRecord]
    paths: list[str]  # These name the code that fitted the trials, such as `plain`.
    # The default model's record also holds the test score of a constant prediction.
    baseline: float | None = None
    search_seed: int | None = None  # Only the record of a search has this seed.


class MetricResult(MetricTrials):
    """A MetricResult adds the best trial, refitted and tested, to the trials of one metric."""

    params: Params
    seed: int
    estimator: str
    validation: float
    test: float | None
    # With a fixed test file, these are the test scores with each block of rows left out in turn.
    jackknife: list[float | None] | None = None
    refit_seconds: float  # The refit took this long in the configured engine.
    plain_seconds: float  # The refit took this long through the library's public API.


class Replicate(Outcome):
    """A Replicate records a default model or a search on one train-test split, for each metric.

    If the replicate failed or was skipped as a whole, `metrics` is empty and `status` says why.
    """

    replicate: int | None = None
    split_seed: int | None = None
    fold_seed: int | None = None
    n_train: int | None = None
    n_test: int | None = None
    # With a time split, this is the time window that was tested, counted back from the latest.
    window: int | None = None
    metrics: dict[
        str, Annotated[MetricResult | MetricTrials, Field(union_mode="left_to_right")]
    ] = {}

    def belongs_in(self, file_name: str) -> bool:
        return self.replicate is not None and file_name == numbered(self.replicate)

    def status_of(self, metric: str) -> Status:
        """Return the metric's status, or the replicate's own if it failed as a whole."""
        return self.metrics[metric].status if self.metrics else self.status


@with_config(ConfigDict(extra="ignore"))
class TrialOutline(TypedDict):
    """A TrialOutline is a TrialRecord without its parameters, read as a plain dictionary.

    Building replicates.csv reads millions of trials, and a pydantic model would take twice as long.
    """

    score: float | None
    seconds: float
    status: NotRequired[Status]
    test: NotRequired[float | None]


class MetricResultOutline(MetricResult):
    """A MetricResultOutline is a MetricResult whose trials are read without their parameters."""

    trials: list[TrialOutline]  # type: ignore[assignment]


class ReplicateOutline(Replicate):
    """A ReplicateOutline is a Replicate whose trials are read without their parameters."""

    metrics: dict[
        str, Annotated[MetricResultOutline | MetricTrials, Field(union_mode="left_to_right")]
    ] = {}


class GatheredRows(Struct):
    """A GatheredRows caches one comparison's lines of replicates.csv and leaders.csv."""

    # The cache is valid while this digest of the code, settings and record files is unchanged.
    made_from: str
    replicates: str
    leaders: str


class AlgorithmFacts(Struct):
    """An AlgorithmFacts holds what the check before training found out about an algorithm."""

    defaults: Params  # These are the library's default values of the parameters in the space.
    # This maps each parameter that changed no prediction to a warning about it.
    inert: dict[str, str] = {}


class ParameterEffect(Struct):
    """A ParameterEffect holds the surrogate models' estimates for one hyperparameter."""

    # Tuning this parameter alone gains this much over the learned default. One dataset gives None.
    tunability: float | None
    # A random value of this parameter loses this much, when the others are at their best.
    sensitivity: float
    # These are the two ends of the useful range, or the useful values of a categorical parameter.
    useful: list[Any]


class Tunability(Struct):
    """A Tunability holds the surrogate models' estimates for one algorithm.

    Every field keeps its default if no dataset has enough trials for a surrogate model.
    """

    datasets: int = 0
    # This is set if the trials cover the whole space, so that no score had to be predicted.
    exact: bool = False
    oob_r2: float | None = None
    learned_default: Params = {}
    tunability: float | None = None
    parameters: dict[str, ParameterEffect] = {}


class Recommendation(Struct):
    """A Recommendation names the model to use on a dataset.

    `default` and `tuned` are the algorithm's mean test scores without and with tuning.
    """

    algorithm: str
    is_tuned: bool
    default: float
    tuned: float
    beats_constant: bool


class Recommendations(Struct):
    """A Recommendations maps each dataset that has any score to its recommended model."""

    by_dataset: dict[str, Recommendation]


class FinalModel(Outcome):
    """A FinalModel describes a saved model, and is stored as a JSON file beside it."""

    params: Params = {}
    estimator: str = ""
    validation: float | None = None
    scaler: str = ""
    columns: list[str] = []
    dataset: str = ""
    algorithm: str = ""
    metric: str = ""
    test_score_of_replicates: float | None = None
    beats_constant: bool = True


class LearnedDefaultScore(Outcome):
    """A LearnedDefaultScore is the test score of a learned default configuration on one split."""

    score: float | None = None
    params: Params = {}


class LearnedDefaults(Struct):
    """A LearnedDefaults holds the default configurations learned from an algorithm's trials."""

    algorithm: str
    metric: str
    params: Params | None  # This configuration was learned on all datasets.
    # This maps each dataset to a configuration that was learned without the dataset's family.
    held_out: dict[str, Params]
    # This maps each dataset to its held-out configuration's test score on each replicate.
    tests: dict[str, list[LearnedDefaultScore]] = {}


class FitTiming(Outcome):
    """A FitTiming holds the CPU seconds of single fits, from which the forecast extrapolates.

    `plain` is the default model fitted through the library's public API, `default` is the same
    model in the configured engine, and `trial` is the mean over a few configurations in that
    engine.
    """

    plain: float = 0
    default: float = 0
    trial: float = 0


class AlgorithmTiming(Struct):
    """An AlgorithmTiming holds the measurements of one algorithm for the forecast."""

    fits: dict[str, FitTiming]  # The keys are the names of the datasets that were timed.
    searches: dict[str, float]  # Each search spends this many seconds on proposing its trials.
    # A configuration takes up this many bytes in a record.
    params_bytes: int


class TuningTimings(Struct):
    """A TuningTimings holds a job's start-up time in seconds, and each algorithm's timings."""

    start_up: float
    algorithms: dict[str, AlgorithmTiming]
