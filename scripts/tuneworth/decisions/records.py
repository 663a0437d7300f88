"""What a decision stores: a record for each trial, and the gathered decision."""

from enum import StrEnum
from typing import Literal

from pydantic import field_validator

from tuneworth.core.status import Status
from tuneworth.core.struct import Params, Struct
from tuneworth.decisions.objective import Objective
from tuneworth.stats.estimate import Estimate
from tuneworth.store.records import Outcome

FINAL = -1  # stands for the fold of the final choice, which no fold tests


class Design(Struct):
    rows: int  # fewer than the table's, where it is too large for the time
    folds: int

    @property
    def size(self) -> tuple[int, int]:
        return self.rows, self.folds


class Aside(StrEnum):
    """A default that is fitted for comparison, and that no step can choose."""

    HALF_ROWS = "half"
    OTHER_SPLIT = "split"  # only records of format 2 have it


class Request(Struct):
    """A configuration, and the folds whose choices want to know of it."""

    design: Design
    repeat: int
    number: int  # 0 for the defaults, then the portfolio, and then the search
    params: Params
    folds: list[int]
    aside: Aside | None = None

    @property
    def file_name(self) -> str:
        trial = self.aside or f"{self.number:03d}"
        folds = "".join("f" if fold == FINAL else str(fold) for fold in self.folds)
        return f"{self.design.rows}x{self.design.folds}.{self.repeat}.{trial}.{folds}.json"


class Preparation(Struct):
    """What is done to the table before a model gets it."""

    calendar: bool = False
    categories: Literal["one-hot", "native"] | None = None
    imputed: bool = False
    scaler: str = "none"
    scaled_target: bool = False
    more_columns: list[str] = []  # that the user's model gets, and the others do not
    refused_columns: list[str] = []  # those that it was offered besides, and could not take

    @property
    def helps(self) -> bool:
        """True if the model gets text or gaps in another form than the table has them."""
        return bool(self.categories or self.imputed)


class Fit(Struct):
    held_out: list[int]  # folds
    output: str  # for their rows, in order: little-endian floats in base64
    rounds: int | None
    seconds: float
    ignores_weights: bool = False
    # These two are of the user's own model.
    predictions: list[int] | None = None  # its classes, where they are not the likeliest ones
    preparation: Preparation | None = None


class Validation(Struct):
    merit: float | None  # the score, negated for an error. None where it is undefined
    threshold: float | None = None
    plain_merit: float | None = None  # without the threshold, where one is fitted


class Trial(Outcome):
    request: Request
    started: float  # seconds since 1970, to put trials in order
    fits: list[Fit] = []
    validations: dict[int, Validation] = {}  # by fold

    def belongs_in(self, file_name: str) -> bool:
        return file_name == self.request.file_name


class Step(StrEnum):
    """From the simplest to the most elaborate. The last is never recommended."""

    CONSTANT = "constant"
    BASELINE = "baseline"
    THRESHOLD = "threshold"
    TUNED = "tuned"
    BLEND = "blend"
    HALF_ROWS = "half_rows"


class Verdict(StrEnum):
    TUNE = "tune"
    KEEP = "keep defaults"
    UNDECIDED = "undecided"


# The gain of a step that ended with the very model that it is set against. It is no estimate.
UNCHANGED = Estimate(value=0, low=0, high=0)


class Member(Struct):
    algorithm: str
    params: Params
    weight: float
    rounds: int | None  # of boosting
    settings: Params | None = None  # all that shape the model: `params`, and those not searched
    preparation: Preparation = Preparation()


class Recipe(Struct):
    """A step's final choice."""

    members: list[Member]
    rows: int  # all of the table's, unless even this fit would take too long
    threshold: float | None  # the positive class's probability from which it is predicted


class StepResult(Struct):
    recipe: Recipe
    score: Estimate
    gain: Estimate
    verdict: Verdict | None
    seconds: float


class AlgorithmResult(Struct):
    algorithm: str
    configurations: int  # that the final choice compared, with the default
    seconds: float
    default: float | None = None
    tuned: float | None = None
    gain: Estimate | None = None
    verdict: Verdict | None = None


class CurvePoint(Struct):
    share: float  # of the time
    seconds: float
    tuned: float
    blend: float


class Failure(Struct):
    algorithm: str
    status: Status
    trials: int


class Testing(Struct):
    """Where the scores come from."""

    on: Literal["random folds", "later rows", "a test file"]
    folds: int
    repeats: int
    fitted_rows: int  # of a fold, on average


class Decision(Struct):
    dataset: str
    objective: Objective
    min_gain: float  # in the units of its gains
    has_own_baseline: bool
    design: Design
    testing: Testing
    steps: dict[Step, StepResult]
    recommended: Step
    tuned_any: bool = True  # some configuration besides the defaults has a score
    tuned_enough: bool  # for a verdict against tuning
    rows_to_settle: int | None  # for an undecided verdict on tuning
    doubling: Estimate | None  # the baseline's gain over itself on half of the rows
    other_scores: dict[str, float]  # of the recommended step, by better known metrics
    algorithms: list[AlgorithmResult]
    curve: list[CurvePoint]
    failures: list[Failure]
    flattery: Params | None = None  # only a decision of format 2 has it
    unweighted: list[str]  # the algorithms that could not be given the rows' weights

    @field_validator("steps")
    @classmethod
    def _in_order(cls, steps: dict[Step, StepResult]) -> dict[Step, StepResult]:
        """A record's keys are stored by the alphabet."""
        return {step: steps[step] for step in Step if step in steps}

    @property
    def reference(self) -> Step:
        """The step that tuning and blending have to beat."""
        return Step.THRESHOLD if Step.THRESHOLD in self.steps else Step.BASELINE
