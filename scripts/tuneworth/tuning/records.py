"""What the tuning study stores. docs/outputs.md describes the replicates' records."""

from typing import Annotated, Any, NotRequired

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict  # pydantic takes typing's own only from Python 3.12

from tuneworth.core.status import OK, Status
from tuneworth.core.struct import Params, Struct
from tuneworth.store.records import Outcome, numbered

MIN_SURROGATE_TRIALS = 10  # distinct ones on a dataset, for an estimate of tunability


class TrialRecord(Struct):
    params: Params
    score: float | None  # on validation
    seconds: float
    status: Status = OK
    test: float | None = None  # given only for a trial that took the lead


class MetricTrials(Struct):
    """One metric's trials. Where every one of them failed, that is all there is."""

    status: Status
    selected_by: str
    trials: list[TrialRecord]
    paths: list[str]  # the code that fitted them
    baseline: float | None = None  # in the default arm: the test score of a constant
    search_seed: int | None = None  # in a tuned arm


class MetricResult(MetricTrials):
    params: Params
    seed: int
    estimator: str
    validation: float
    test: float | None
    jackknife: list[float | None] | None = None  # on a test file: `test` without each block of rows
    refit_seconds: float
    plain_seconds: float


class Replicate(Outcome):
    """One that failed as a whole has little but its status."""

    replicate: int | None = None
    split_seed: int | None = None
    fold_seed: int | None = None
    n_train: int | None = None
    n_test: int | None = None
    window: int | None = None  # under `time`: which one it tested, counted back from the latest
    metrics: dict[
        str, Annotated[MetricResult | MetricTrials, Field(union_mode="left_to_right")]
    ] = {}

    def belongs_in(self, file_name: str) -> bool:
        return self.replicate is not None and file_name == numbered(self.replicate)

    def status_of(self, metric: str) -> Status:
        return self.metrics[metric].status if self.metrics else self.status


@with_config(ConfigDict(extra="ignore"))
class TrialOutline(TypedDict):
    """A trial without its parameters. Gathering reads millions, and a model takes twice as long."""

    score: float | None
    seconds: float
    status: NotRequired[Status]
    test: NotRequired[float | None]


class MetricResultOutline(MetricResult):
    trials: list[TrialOutline]  # type: ignore[assignment]


class ReplicateOutline(Replicate):
    metrics: dict[
        str, Annotated[MetricResultOutline | MetricTrials, Field(union_mode="left_to_right")]
    ] = {}


class GatheredRows(Struct):
    """One comparison's lines of replicates.csv and leaders.csv."""

    made_from: str  # a digest of the code, the settings and the state of the records' files
    replicates: str
    leaders: str


class AlgorithmFacts(Struct):
    """What the check before training found out."""

    defaults: Params  # the library's, for each parameter of the space
    inert: dict[str, str] = {}  # parameters that changed no prediction, and in which fits


class ParameterEffect(Struct):
    tunability: float | None
    sensitivity: float
    useful: list[Any]  # a range's two ends, or a choice's values


class Tunability(Struct):
    """An algorithm's estimates. They are empty where no dataset has trials enough."""

    datasets: int = 0
    exact: bool = False  # the trials cover the whole space, so nothing had to be predicted
    oob_r2: float | None = None
    learned_default: Params = {}
    tunability: float | None = None
    parameters: dict[str, ParameterEffect] = {}


class Recommendation(Struct):
    """A dataset's model to use, with its arms' mean test scores."""

    algorithm: str
    is_tuned: bool
    default: float
    tuned: float
    beats_constant: bool


class Recommendations(Struct):
    by_dataset: dict[str, Recommendation]


class FinalModel(Outcome):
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
    """A learned default's test score on one split."""

    score: float | None = None
    params: Params = {}


class LearnedDefaults(Struct):
    algorithm: str
    metric: str
    params: Params | None  # learned on all datasets
    held_out: dict[str, Params]  # for each dataset, learned without its family
    tests: dict[str, list[LearnedDefaultScore]] = {}  # of those, by replicate


class FitTiming(Outcome):
    """CPU seconds of one fit: of the default model plainly and in the engine, and of a trial."""

    plain: float = 0
    default: float = 0
    trial: float = 0


class AlgorithmTiming(Struct):
    fits: dict[str, FitTiming]  # by dataset
    searches: dict[str, float]  # the seconds of each search's own bookkeeping
    params_bytes: int


class TuningTimings(Struct):
    start_up: float
    algorithms: dict[str, AlgorithmTiming]
