"""The typed results of a decision: one record for each trial, and the decision itself.

Clients store these as JSON, so the names of their fields are part of the record format.
"""

from enum import StrEnum
from typing import Any, Literal, NamedTuple

from pydantic import field_validator, model_validator

from tuneworth.core.status import Outcome, Status
from tuneworth.core.struct import Params, Struct
from tuneworth.decisions.objective import Objective
from tuneworth.search.bounds import ValueAtBound
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.verdict import Verdict

TestRows = Literal[
    "random folds", "later rows", "later rows of new groups", "a test file", "given folds"
]
IMPORTANCES = "the feature importances"  # A failure to measure them is listed under this name.
TIMED_ROWS = 1000  # A saved model's speed is measured on this many rows.


class CVConfig(Struct):
    """How many rows and folds a set of trials is cross-validated on."""

    rows: int  # It is below the table's count if the table is too large for the time.
    folds: int
    # If the best trials on a sample were promoted to these rows, this is the sample's size.
    raced_from: int = 0

    @property
    def size(self) -> tuple[int, int, int]:
        return self.rows, self.folds, self.raced_from

    @property
    def name(self) -> str:
        sample = f"from{self.raced_from}" if self.raced_from else ""
        return f"{self.rows}x{self.folds}{sample}"


class TrialSpec(Struct):
    """What a trial fits, apart from its algorithm."""

    design: CVConfig
    number: int  # The defaults are number 0. The portfolio follows, and then the search.
    params: Params
    preset: bool = False  # This trial 0 has settings of ours, and not the library's defaults.
    half_rows: bool = False  # The defaults are fitted on half of the training rows.
    without_text: bool = False  # The defaults are fitted without any feature from free text.

    @property
    def is_ablation(self) -> bool:
        """Whether the trial only measures what some of the data is worth, and is never selected."""
        return self.half_rows or self.without_text

    @property
    def file_name(self) -> str:
        ablation = "half" if self.half_rows else "textless" if self.without_text else ""
        return f"{self.design.name}.{ablation or f'{self.number:03d}'}.json"


class Preparation(Struct):
    """What is done to the table before a model gets it."""

    own_steps: bool = False  # It passes through all but the last step of the user's pipeline.
    calendar: bool = False
    text_scores: bool = False  # Free text is target encoded.
    level_scores: bool = False  # Categories with many levels are target encoded.
    categories: Literal["one-hot", "native"] | None = None
    imputed: bool = False
    scaler: str = "none"
    weighted: bool = False  # Each column is multiplied by a weight from its importance.
    scaled_target: bool = False
    rescaled_target: bool = False  # The target is scaled, but not centred.
    log_target: bool = False
    clipped_target: bool = False  # The target's outliers are clipped for fitting.
    # The remaining fields describe the user's own model.
    more_columns: list[str] = []  # It gets these columns, which our models leave out.
    refused_columns: list[str] = []  # It could not be fitted with these columns.
    validation_rows: bool = False  # It gets a part of its training rows for early stopping.

    @property
    def changes_values(self) -> bool:
        """Whether the model gets text or missing values in another form than the table has."""
        return bool(self.categories or self.imputed)


class FoldResult(Struct):
    """One fit of a trial, and its predictions for the fold's test rows."""

    fold: int
    outputs: list[str]  # These are floats in base64, after each of the trial's `rounds`.
    seconds: float
    feature_seconds: float = 0  # Only the first fit of a fold in a worker spends this time.
    ignores_weights: bool = False
    # The user's model may predict other classes than the likeliest ones, which are then kept here.
    predictions: list[int] | None = None
    preparation: Preparation | None = None  # Only the user's model has this.


class ValidationScores(Struct):
    """A model's score on each validation fold, negated for an error, or None where undefined."""

    merits: list[float | None]
    plain_merits: list[float | None] = []  # If there is postprocessing, these are without it.


class DecisionTrialRecord(Outcome):
    request: TrialSpec
    started: float  # This is in seconds since 1970, and puts the trials in order.
    fits: list[FoldResult] = []
    rounds: list[int] = []  # A tuned booster is scored after each of these numbers of rounds.
    validations: list[ValidationScores] = []  # There is one for each of `rounds`, or a single one.
    dropped_at: float | None = None  # A pruned trial has only this, its expected validation score.

    def belongs_in(self, file_name: str) -> bool:
        return file_name == self.request.file_name


class Step(StrEnum):
    """The procedures that are compared, from the simplest on. The last is never recommended."""

    CONSTANT = "constant"
    BASELINE = "baseline"
    THRESHOLD = "threshold"
    ADJUSTED = "adjusted"
    BASELINE_TUNED = "baseline_tuned"
    TUNED = "tuned"
    BLEND = "blend"
    HALF_ROWS = "half_rows"


POSTPROCESSED_STEPS = (Step.THRESHOLD, Step.ADJUSTED)  # Both are the baseline, postprocessed.
USER_MODEL_STEPS = (Step.BASELINE, *POSTPROCESSED_STEPS, Step.BASELINE_TUNED)

# This is the gain of a step that made the very same predictions as the step it is compared with.
UNCHANGED = Estimate(value=0, low=0, high=0)


class Postprocessing(NamedTuple):
    """How a model's output becomes the prediction that suits the metric. By default, as it is."""

    threshold: float | None = None  # The positive class is predicted from this probability on.
    fixed_class: int | None = None  # The constant always predicts the class at this position.
    scale: float = 1  # A regression's predictions are multiplied by this.
    shift: float = 0  # Then this is added.


NO_POSTPROCESSING = Postprocessing()


class ModelMember(Struct):
    """One model of an ensemble, or the only one."""

    algorithm: str
    params: Params
    weight: float
    rounds: int | None  # A tuned booster has this many rounds.
    settings: Params | None = None  # These are `params` and all fixed settings that shape it.
    preparation: Preparation = Preparation()


class ModelSpec(Struct):
    """The model that a step selects on all folds. Its last fields are those of `Postprocessing`."""

    members: list[ModelMember]
    rows: int  # It is fitted on this many rows: all, unless that would take too long.
    threshold: float | None
    fixed_class: int | None = None
    scale: float = 1
    shift: float = 0

    @property
    def postprocessing(self) -> Postprocessing:
        return Postprocessing(self.threshold, self.fixed_class, self.scale, self.shift)


class StepResult(Struct):
    recipe: ModelSpec
    score: Estimate
    gain: Estimate
    verdict: Verdict | None
    seconds: float
    chance: float | None = None  # This is the probability that the gain is `min_gain` or more.
    expected: float | None = None  # The verdict goes by this gain, which allows for more trials.
    # The final model's score on the folds that selected it exceeds `score` by this much.
    optimism: float | None = None


class AlgorithmResult(Struct):
    algorithm: str
    configurations: int  # This many were compared, including the default.
    seconds: float
    default: float | None = None
    tuned: float | None = None
    gain: Estimate | None = None
    verdict: Verdict | None = None
    chance: float | None = None


class CurvePoint(Struct):
    """The held-out scores, had the trials stopped after a share of their time."""

    share: float
    seconds: float
    tuned: float
    blend: float


class ClassCounts(Struct):
    """How a model's held-out predictions treat one class. Every row counts once, unweighted."""

    rows: int  # This many rows have the class.
    found: int  # This many of those were predicted as the class.
    predicted: int  # This many rows of any class were predicted as it.


class FailedTrials(Struct):
    algorithm: str
    status: Status
    trials: int


class EvaluationProtocol(Struct):
    """Which rows the reported scores come from."""

    on: TestRows
    folds: int
    fitted_rows: int  # A fold has this many training rows, on average.


class SavedModel(Struct):
    bytes: int
    predict_seconds: float  # It takes this long to predict TIMED_ROWS rows on one core.
    hidden_times: list[str] = []  # The raw values of these columns did not help on later rows.


class UserModelResult(Struct):
    """What a decision found out about the user's own model."""

    estimator: str  # This is the class of its last step.
    has_space: bool
    call: str = ""  # This `set_params` call gives it the best values, if they are not its own.
    switching: Estimate | None = None  # This is the gain of our best step over it, tuned.
    at_bounds: list[ValueAtBound] = []
    description: str = ""  # This is its repr, which shows its settings.
    columns: list[str] = []  # It was given these columns, in this order.
    has_fewer_columns: bool = False  # It was fitted on only some of the table's columns before.
    seems_mishandled: bool = False  # It scores like a constant, while our models do well.
    is_mended_by_tuning: bool = False  # With other parameters, it no longer scores like that.
    search: Literal["fitted", "unfitted"] | None = None  # It was given as a scikit-learn search.
    is_frozen: bool = False  # It is not refitted, so only the test set can score it.
    constraints: str = ""  # These are its constraints, which every model compared has kept.
    unconstrained: list[str] = []  # These algorithms were left out, since they cannot keep them.


class Decision(Struct):
    dataset: str
    objective: Objective
    min_gain: float  # This is in the units of the gains.
    has_own_baseline: bool
    positive: int | None = None  # This is the position of the positive class, of two.
    design: CVConfig
    testing: EvaluationProtocol
    has_given_folds: bool = False
    steps: dict[Step, StepResult]
    recommended: Step
    is_postprocessing_worse: bool = False  # The threshold or the adjustment lowered the score.
    simplest: Step | None = None  # This is the simplest good single model. Format 2 named none.
    simplest_behind: float = 0  # This is the recommended step's gain over it.
    saved: SavedModel | None = None
    beats_constant: bool  # Some model is shown to score better than a constant prediction.
    # No model beats a constant by the metric, but one has this ROC AUC, clearly over 0.5.
    unrewarded_auc: float | None = None
    tuned_any: bool  # Some configuration besides the defaults has a score.
    # These algorithms have no score with default parameters, so no gain over defaults is claimed.
    unscored_defaults: list[str] = []
    more_tuning: Estimate | None = None  # This is the forecast for a search ten times as long.
    has_few_trials: bool = False  # They are too few to conclude that more would add little.
    untuned: list[str] = []  # These algorithms have had no tuned trial.
    rows_to_settle: int | None  # This many rows would settle an undecided verdict on tuning.
    doubling: Estimate | None  # This is the baseline's gain over itself on half of the rows.
    other_scores: dict[str, float]  # These are the recommended step's, by better known metrics.
    constant_scores: dict[str, float] = {}  # These are a constant's, by the same metrics.
    missed_classes: list[int] = []  # The recommended step never got these classes right.
    class_counts: list[ClassCounts] = []  # These are the recommended step's, by class position.
    ruling_rows: list[int] = []  # These are the row numbers of the target's outliers.
    importances: dict[str, float] = {}  # These are permutation importances on held-out rows.
    # If this is false, they are those of `simplest`, as format 3 measured them.
    explains_saved_model: bool = False
    own: UserModelResult | None = None
    blending: Estimate | None = None  # This is the ensemble's gain over the best single model.
    text: Estimate | None = None  # This is our best default's gain from the free text.
    algorithms: list[AlgorithmResult]
    curve: list[CurvePoint]
    failures: list[FailedTrials]
    unweighted: list[str]  # These algorithms could not be given the sample weights.

    @property
    def configurations(self) -> int:
        return sum(result.configurations for result in self.algorithms)

    @model_validator(mode="before")
    @classmethod
    def _from_format_2(cls, keys: dict[str, Any]) -> dict[str, Any]:
        if "tuned_enough" not in keys:
            return keys
        kept = {key: keys[key] for key in keys.keys() - {"tuned_enough", "flattery"}}
        tuned_any = any(algorithm["configurations"] > 1 for algorithm in keys["algorithms"])
        beats_constant = keys["recommended"] != Step.CONSTANT
        kept["testing"] = {key: kept["testing"][key] for key in EvaluationProtocol.model_fields}
        return kept | {"beats_constant": beats_constant, "tuned_any": tuned_any}

    @field_validator("steps")
    @classmethod
    def _in_order(cls, steps: dict[Step, StepResult]) -> dict[Step, StepResult]:
        """Restore the order of the steps, since a record's keys are stored alphabetically."""
        return {step: steps[step] for step in Step if step in steps}

    @property
    def has_its_model(self) -> bool:
        """Whether the model was saved. Format 2 always saved it, but did not note that."""
        return self.saved is not None or self.simplest is None

    @property
    def reference(self) -> Step:
        """The step that tuning and ensembling have to beat."""
        steps = () if self.is_postprocessing_worse else POSTPROCESSED_STEPS
        return next((step for step in steps if step in self.steps), Step.BASELINE)

    def claims_gain(self, step: Step) -> bool:
        """Return whether this step's gain may be reported."""
        return not (self.unscored_defaults and step in (Step.TUNED, Step.BLEND))
