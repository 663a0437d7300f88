"""These classes describe a finished tuning study.

They hold what is needed to quote the study's results, or to run new algorithms on its splits.
"""

from pydantic import Field

from tuneworth.core.struct import Params, Struct, Task
from tuneworth.search.settings import DeclaredDimension
from tuneworth.sources.settings import DatasetIdentity
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.verdict import Verdict


class StudyProtocol(Struct):
    """Two runs must agree on these `tuning` settings for their scores to be comparable."""

    trials: int
    default_trials: int
    folds: int
    test_size: float
    scaler: str
    sample_rows: int | None = None


class StudiedDataset(Struct):
    """A StudiedDataset identifies a dataset of a study, and says how much of it was used."""

    identity: DatasetIdentity
    task: Task
    rows: int  # This many rows were used by each replicate.
    replicates: int


class MeanGain(Estimate):
    """A MeanGain is a gain averaged over families of related datasets, with its interval.

    The interval's ends are None if there are too few families.
    """

    value: float = Field(alias="mean")
    families: int


class GainBySize(Struct):
    """A GainBySize is the mean gain on the datasets whose number of rows lies in a range."""

    fewest_rows: int
    most_rows: int
    gain: MeanGain


class AlgorithmFinding(Struct):
    """An AlgorithmFinding summarises what tuning gained for one algorithm in one study."""

    task: Task
    algorithm: str
    metric: str
    space: dict[str, DeclaredDimension]
    gain: MeanGain
    verdict: Verdict
    # This is the probability that the true mean gain reaches the minimum useful gain.
    chance: float
    by_size: list[GainBySize]  # The smallest datasets come first.
    # This is the share of splits on which the tuned model scored below the default.
    harm_rate: float
    # This is the time of one search without the fast engine, as the median over datasets.
    seconds: float
    missing: int  # This many splits have no score.
    # This maps each parameter to its tunability. It is empty if the surrogate models fit poorly.
    tunability: dict[str, float] = {}
    learned_default: Params = {}
    # The learned default's gain is measured on families that were held out from learning it.
    learned_gain: MeanGain | None = None


class FinishedStudy(Struct):
    """A FinishedStudy holds the settings, datasets and findings of a completed tuning study."""

    name: str  # This is a shipped study's name, or a results folder as the config spells it.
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
