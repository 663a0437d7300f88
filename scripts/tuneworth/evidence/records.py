"""A finished tuning study, as far as others need it: to quote it, or to run on its splits."""

from pydantic import Field

from tuneworth.core.struct import Params, Struct, Task
from tuneworth.data.settings import DatasetIdentity
from tuneworth.search.settings import DeclaredDimension
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.verdict import Verdict


class StudyProtocol(Struct):
    """The keys of `tuning` that two runs must share for their scores to be comparable."""

    trials: int
    default_trials: int
    folds: int
    test_size: float
    scaler: str
    sample_rows: int | None = None


class StudiedDataset(Struct):
    identity: DatasetIdentity
    task: Task
    rows: int  # that a replicate used
    replicates: int


class MeanGain(Estimate):
    """The mean over families of datasets. Too few of them give no interval."""

    value: float = Field(alias="mean")
    families: int


class GainBySize(Struct):
    fewest_rows: int
    most_rows: int
    gain: MeanGain


class AlgorithmFinding(Struct):
    """What tuning did for one algorithm."""

    task: Task
    algorithm: str
    metric: str
    space: dict[str, DeclaredDimension]
    gain: MeanGain
    verdict: Verdict
    chance: float  # that the true mean gain is worth having
    by_size: list[GainBySize]  # the smallest tables first
    harm_rate: float  # the share of splits on which the tuned model scored below the default
    seconds: float  # of one search in the plain library, as the median over datasets
    missing: int  # splits with no score
    tunability: dict[str, float] = {}  # by parameter; empty where the surrogates fit poorly
    learned_default: Params = {}
    learned_gain: MeanGain | None = None  # on families that had no part in the learning


class FinishedStudy(Struct):
    name: str  # of a shipped study, or a results folder as the config spells it
    seed: int
    spaces: str
    protocol: StudyProtocol
    metrics: dict[Task, list[str]]
    algorithms: list[str]
    searches: list[str]
    datasets: dict[str, StudiedDataset]
    libraries: dict[str, str | None]
    findings: list[AlgorithmFinding] = []

    @property
    def most_replicates(self) -> int:
        return max(dataset.replicates for dataset in self.datasets.values())
