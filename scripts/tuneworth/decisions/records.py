"""What a decision stores: a record for each trial, and the gathered decision."""

from enum import StrEnum
from typing import Any, Literal

from pydantic import field_validator, model_validator

from tuneworth.core.status import Status
from tuneworth.core.struct import Params, Struct
from tuneworth.decisions.objective import Objective
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.verdict import Verdict
from tuneworth.store.records import Outcome

Tests = Literal["random folds", "later rows", "later rows of new groups", "a test file"]
TIMED_ROWS = 1000  # that a saved model predicts, to tell its speed


class Design(Struct):
    rows: int  # fewer than the table's, where it is too large for the time
    folds: int
    raced_from: int = 0  # the rows of the sample that was searched, if these only try its best

    @property
    def size(self) -> tuple[int, int, int]:
        return self.rows, self.folds, self.raced_from

    @property
    def name(self) -> str:
        return f"{self.rows}x{self.folds}" + f"from{self.raced_from}" * bool(self.raced_from)


class Request(Struct):
    """A configuration to try."""

    design: Design
    number: int  # 0 for the defaults, then the portfolio, and then the search
    params: Params
    preset: bool = False  # trial 0 is a configuration of ours, and no library's default
    half_rows: bool = False  # the defaults on half of the rows
    without_text: bool = False  # the defaults, with no feature from free text

    @property
    def is_probe(self) -> bool:
        """It shows what some of the data is worth, and no step can choose it."""
        return self.half_rows or self.without_text

    @property
    def file_name(self) -> str:
        probe = "half" if self.half_rows else "textless" if self.without_text else ""
        return f"{self.design.name}.{probe or f'{self.number:03d}'}.json"


class Preparation(Struct):
    """What is done to the table before a model gets it."""

    own_steps: bool = False  # all but the last of the user's pipeline
    calendar: bool = False
    text_scores: bool = False
    level_scores: bool = False
    categories: Literal["one-hot", "native"] | None = None
    imputed: bool = False
    scaler: str = "none"
    weighted: bool = False  # each column, by its importance
    scaled_target: bool = False
    rescaled_target: bool = False  # and not centred
    log_target: bool = False
    more_columns: list[str] = []  # that the user's model gets, and the others do not
    refused_columns: list[str] = []  # those that it was offered besides, and could not take

    @property
    def helps(self) -> bool:
        """True if the model gets text or gaps in another form than the table has them."""
        return bool(self.categories or self.imputed)


class Fit(Struct):
    fold: int
    outputs: list[str]  # for its rows, after each of the trial's rounds: floats in base64
    seconds: float
    feature_seconds: float = 0  # beside those, if it was the first on its fold in its process
    ignores_weights: bool = False
    # These two are of the user's own model.
    predictions: list[int] | None = None  # its classes, where they are not the likeliest ones
    preparation: Preparation | None = None


class Validation(Struct):
    merits: list[float | None]  # by fold: the score, negated for an error. None where undefined
    plain_merits: list[float | None] = []  # without the threshold, where one is fitted


class Trial(Outcome):
    request: Request
    started: float  # seconds since 1970, to put trials in order
    fits: list[Fit] = []
    rounds: list[int] = []  # after each of which a tuned booster was scored
    validations: list[Validation] = []  # for each of those, or else a single one
    dropped_at: float | None = None  # the merit to expect of one whose first folds were hopeless

    def belongs_in(self, file_name: str) -> bool:
        return file_name == self.request.file_name


class Step(StrEnum):
    """From the simplest to the most elaborate. The last is never recommended."""

    CONSTANT = "constant"
    BASELINE = "baseline"
    THRESHOLD = "threshold"
    BASELINE_TUNED = "baseline_tuned"
    TUNED = "tuned"
    BLEND = "blend"
    HALF_ROWS = "half_rows"


OWN_STEPS = (Step.BASELINE, Step.THRESHOLD, Step.BASELINE_TUNED)  # where the user has a model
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
    chance: float | None = None  # that the gain is worth having
    expected: float | None = None  # the gain that the verdict goes by
    optimism: float | None = (
        None  # the final choice's score on the rows that chose it, less `score`
    )


class AlgorithmResult(Struct):
    algorithm: str
    configurations: int  # that were compared, with the default
    seconds: float
    default: float | None = None
    tuned: float | None = None
    gain: Estimate | None = None
    verdict: Verdict | None = None
    chance: float | None = None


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

    on: Tests
    folds: int
    fitted_rows: int  # of a fold, on average


class SavedModel(Struct):
    bytes: int
    predict_seconds: float  # for TIMED_ROWS, on one core
    hidden_times: list[str] = []  # the columns whose raw value did not help on later rows


class OwnTuning(Struct):
    """What became of tuning the user's own model."""

    estimator: str  # the class of its last step
    has_space: bool
    call: str = ""  # that gives it the best values found, unless those are its own
    switching: Estimate | None = None  # the best step's gain over it, tuned if it was


class Decision(Struct):
    dataset: str
    objective: Objective
    min_gain: float  # in the units of its gains
    has_own_baseline: bool
    design: Design
    testing: Testing
    steps: dict[Step, StepResult]
    recommended: Step
    simplest: Step | None = None  # a single model, which rebuild.py fits. Format 2 named none
    simplest_behind: float = 0  # the recommended step's gain over it
    saved: SavedModel | None = None
    beats_constant: bool  # some model is shown to
    tuned_any: bool  # some configuration besides the defaults has a score
    more_tuning: Estimate | None = None  # the forecast for a search ten times as long
    rows_to_settle: int | None  # for an undecided verdict on tuning
    doubling: Estimate | None  # the baseline's gain over itself on half of the rows
    other_scores: dict[str, float]  # of the recommended step, by better known metrics
    constant_scores: dict[str, float] = {}  # by those same metrics
    missed_classes: list[int] = []  # those that the recommended step never got right
    ruling_rows: list[int] = []  # the numbers of a few that hold nearly all of the variance
    importances: dict[str, float] = {}  # by column: what the simplest model loses if it is shuffled
    own: OwnTuning | None = None
    blending: Estimate | None = None  # the blend's gain over the best single model
    text: Estimate | None = None  # our best default's gain over itself without the free text
    algorithms: list[AlgorithmResult]
    curve: list[CurvePoint]
    failures: list[Failure]
    unweighted: list[str]  # the algorithms that could not be given the rows' weights

    @model_validator(mode="before")
    @classmethod
    def _from_format_2(cls, keys: dict[str, Any]) -> dict[str, Any]:
        if "tuned_enough" not in keys:
            return keys
        kept = {key: keys[key] for key in keys.keys() - {"tuned_enough", "flattery"}}
        tuned_any = any(one["configurations"] > 1 for one in keys["algorithms"])
        beats_constant = keys["recommended"] != Step.CONSTANT
        kept["testing"] = {key: kept["testing"][key] for key in Testing.model_fields}
        return kept | {"beats_constant": beats_constant, "tuned_any": tuned_any}

    @field_validator("steps")
    @classmethod
    def _in_order(cls, steps: dict[Step, StepResult]) -> dict[Step, StepResult]:
        """A record's keys are stored by the alphabet."""
        return {step: steps[step] for step in Step if step in steps}

    @property
    def has_its_model(self) -> bool:
        """False in the report of an unfinished run. Format 2 did not note the saved model."""
        return self.saved is not None or self.simplest is None

    @property
    def reference(self) -> Step:
        """The step that tuning and blending have to beat."""
        return Step.THRESHOLD if Step.THRESHOLD in self.steps else Step.BASELINE
