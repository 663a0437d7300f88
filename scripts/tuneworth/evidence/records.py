"""These classes describe a finished tuning study, and what the shipped studies found.

They hold what is needed to quote a study's results, or to run new algorithms on its splits.
"""

from tuneworth.core.struct import Params, Struct, Task
from tuneworth.search.settings import DeclaredDimension
from tuneworth.sources.settings import DatasetIdentity
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.table_sizes import SizeRange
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


class FamilyGain(Estimate):
    """A FamilyGain is a gain over families of related datasets, with its interval.

    The interval's ends are None if there are too few families.
    """

    families: int


class ParameterEstimates(Struct):
    """A ParameterEstimates holds what surrogate models learned of one algorithm's parameters."""

    # This maps each parameter to its tunability. It is empty if the surrogate models fit poorly.
    tunability: dict[str, float]
    learned_default: Params
    # The learned default's mean gain is measured on families that were held out from learning it.
    learned_gain: FamilyGain


class FinishedStudy(Struct):
    """A FinishedStudy holds the settings and datasets of a completed tuning study."""

    name: str  # This is a shipped study's name, or a results folder as the config spells it.
    seed: int
    spaces: str
    protocol: StudyProtocol
    metrics: dict[Task, list[str]]
    algorithms: list[str]
    searches: list[str]
    datasets: dict[str, StudiedDataset]
    libraries: dict[str, str | None]
    estimates: dict[str, ParameterEstimates] = {}  # The keys are the names of the algorithms.

    @property
    def most_replicates(self) -> int:
        return max(dataset.replicates for dataset in self.datasets.values())


class SearchSetup(Struct):
    """A SearchSetup names the search spaces and the budget for which a verdict holds."""

    spaces: str  # This is `paper`, `practical`, `long`, or `config` for a run's own spaces.
    search: str
    trials: int
    most_trials: int | None = None  # This is set if some searches had more trials than `trials`.
    default_trials: int = 1  # The default model is the best of this many seeds.


class GainSummary(Struct):
    """A GainSummary says what tuning gained on the datasets of one size range.

    Its fields are columns of the table `verdict`, which docs/outputs.md explains.
    """

    size: SizeRange
    datasets: int
    gain: FamilyGain
    mean: float
    median: float
    share_paid: float
    verdict: Verdict
    beats_constant: bool
    chance: float | None
    influential_family: str
    gain_without_it: float | None
    rests_on_one_family: bool
    harm_rate: float
    seconds: float
    missing: int


class AlgorithmFinding(Struct):
    """An AlgorithmFinding summarises what tuning gained for one algorithm in one study."""

    study: str
    setup: SearchSetup
    task: Task
    algorithm: str
    metric: str | None  # This is None if each search had a metric of its own.
    space: dict[str, DeclaredDimension] | None  # This is None if each had a space of its own.
    most_rows: int  # The largest table had this many rows.
    summaries: list[GainSummary]  # There is one for each size range that has a dataset.

    def on(self, size: SizeRange) -> GainSummary | None:
        """Return the summary for a size range, or None if the study has no dataset in it."""
        return next((summary for summary in self.summaries if summary.size == size), None)


class BestModelFinding(Struct):
    """A BestModelFinding says whether the best tuned model beat the best default model."""

    setup: SearchSetup
    task: Task
    metric: str
    summary: GainSummary
    # The first of each list has the best mean rank. Any others have it without some family.
    top_default: list[str]
    top_tuned: list[str]
    # This maps each algorithm to its gain, when tuned, over the first of `top_default`.
    gains_over_top_default: dict[str, float]
    # This is that gain for the first of `top_tuned`, without its most influential family.
    top_gain_without: float | None


class ShippedFindings(Struct):
    """A ShippedFindings holds all that `tuneworth evidence` prints of the shipped scores."""

    best_models: list[BestModelFinding]
    algorithms: list[AlgorithmFinding]
