"""Put a decision's steps, models and numbers into words, for sentences and for table cells."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Self

from tuneworth.core.wording import (
    MISSING,
    counted,
    digits_to_show,
    listed,
    number,
    percent,
)
from tuneworth.decisions.objective import COST, COSTED_ROWS, Objective
from tuneworth.decisions.records import (
    POSTPROCESSED_STEPS,
    UNCHANGED,
    Decision,
    ModelMember,
    ModelSpec,
    Step,
)
from tuneworth.decisions.settings import BASELINE, CONSTANT, OBJECT, ON_YOUR_FEATURES
from tuneworth.report.terms import lower_first, setting
from tuneworth.stats.estimate import Estimate

NO_CHANGE = "no change"
_NAMES = {
    CONSTANT: "a constant prediction",
    BASELINE: "your model",
    "Linear": "a linear model",
    "SVM": "an SVM",
    "MLP": "a neural network (MLP)",
    "Poisson": "a Poisson regression",
    "SkewedLightGBM": "LightGBM",
}
_SCALED = {
    "standard": "standardised",
    "minmax": "min-max scaled",
    "quantile": "quantile-scaled",
    "max-abs": "max-abs scaled",
}


def algorithm_in_sentence(name: str) -> str:
    name = name.removesuffix(ON_YOUR_FEATURES)  # The model's preparation says that already.
    return _NAMES.get(name, name)


def step_name(decision: Decision, step: Step) -> str:
    model = "Your model" if decision.has_own_baseline else "Default"
    tuned = "Best of all, tuned" if decision.has_own_baseline else "Tuned"
    return {
        Step.CONSTANT: "Constant prediction",
        Step.BASELINE: model if decision.has_own_baseline else "Best default",
        Step.THRESHOLD: f"{model} with threshold",
        Step.ADJUSTED: f"{model}, adjusted to the metric",
        Step.BASELINE_TUNED: "Your model, tuned",
        Step.TUNED: tuned if decision.tuned_any else "Nothing tuned",
        Step.BLEND: "Ensemble",
        Step.HALF_ROWS: f"{model} on half the rows",
    }[step]


def baseline_name(decision: Decision) -> str:
    return "your model" if decision.has_own_baseline else "the best default"


def own_model_name(decision: Decision) -> str:
    """Return the user's model by its class, as in “your Ridge” or “your Ridge pipeline”."""
    if decision.own is None:
        return "your model"
    is_pipeline = decision.own.description.startswith("Pipeline(")
    return f"your {decision.own.estimator}{' pipeline' if is_pipeline else ''}"


def scored_rows(decision: Decision) -> str:
    """Return the rows on which the reported scores were measured, as in “held-out rows”."""
    names = {"random folds": "held-out rows", "a test file": "the test set"}
    return (names | {"given folds": "your folds"}).get(decision.testing.on, decision.testing.on)


def on_validation(decision: Decision) -> str:
    """Return " on validation" if there is a test set, since that selects nothing."""
    return " on validation" if decision.testing.on == "a test file" else ""


def is_baseline_recommended(decision: Decision) -> bool:
    """Return whether the recommended model is the one on which more rows were measured."""
    return decision.recommended in (Step.BASELINE, *POSTPROCESSED_STEPS)


def shown_steps(decision: Decision) -> list[Step]:
    """Return the steps for the page, which omits the ablation of a model that is not used."""
    return [
        step
        for step in decision.steps
        if step != Step.HALF_ROWS or is_baseline_recommended(decision)
    ]


def reference_name(decision: Decision, baseline: str = "") -> str:
    """Return the baseline's name, with the postprocessing that tuning has to beat too."""
    suffixes = {
        Step.THRESHOLD: " with a fitted threshold",
        Step.ADJUSTED: " adjusted to the metric",
    }
    return (baseline or baseline_name(decision)) + suffixes.get(decision.reference, "")


def count_configurations(decision: Decision, algorithm: str | None = None) -> str:
    results = (result for result in decision.algorithms if algorithm in (None, result.algorithm))
    return counted(sum(result.configurations for result in results), "configuration")


def quoted(names: list[Any]) -> str:
    return listed(f"“{name}”" for name in names)


def settings_of(member: ModelMember) -> str:
    """Return the model's settings as text, which is empty for a library's defaults."""
    settings = member.settings
    if settings is None:  # The user's model has none of ours, and format 2 did not store them.
        settings = member.params | ({"rounds": member.rounds} if member.rounds else {})
    return ", ".join(f"{name}={_setting(value)}" for name, value in sorted(settings.items()))


def _setting(value: Any) -> str:
    return str(value[OBJECT]) if isinstance(value, dict) and OBJECT in value else setting(value)


def model_name(member: ModelMember) -> str:
    """Return a model's name for a sentence, which says whether it is tuned."""
    name = algorithm_in_sentence(member.algorithm)
    if member.params:
        return f"{name} with the tuned settings"
    if member.algorithm in (CONSTANT, BASELINE):
        return name
    return f"{name} without tuning" if settings_of(member) else f"{name} with default parameters"


def preparation_of(member: ModelMember) -> str:
    """Return the model's preprocessing as text, which is empty if it gets the table as it is."""
    done = member.preparation
    steps = {
        "the output of your pipeline’s earlier steps": done.own_steps,
        "calendar features of the dates": done.calendar,
        "target-encoded text": done.text_scores,
        "target-encoded categories with many levels": done.level_scores,
        "one-hot categories": done.categories == "one-hot",
        "text as categories": done.categories == "native",
        "imputed missing values": done.imputed,
        f"{_SCALED.get(done.scaler, done.scaler)} numbers": done.scaler != "none",
        "columns weighted by their importance": done.weighted,
        f"a standardised {'log ' * done.log_target}target": done.scaled_target,
        "the target divided by its standard deviation": done.rescaled_target,
        "the target’s outliers clipped": done.clipped_target,
    }
    said = [words for words, is_done in steps.items() if is_done]
    return listed(said, most=len(steps)) if said else ""


def details_of(member: ModelMember) -> str:
    """Return a model's settings and preprocessing, for a table's cell."""
    inputs = preparation_of(member)
    return "; ".join(filter(None, [settings_of(member), inputs and f"on {inputs}"]))


def model_of(spec: ModelSpec) -> str:
    """Return a model with its details, or an ensemble with its weights, for a table's cell."""
    if len(spec.members) > 1:
        return shares_of(spec)
    (member,) = spec.members
    return (
        f"{member.algorithm} ({details})" if (details := details_of(member)) else member.algorithm
    )


def shares_of(spec: ModelSpec) -> str:
    shares: dict[str, float] = defaultdict(float)
    for member in spec.members:
        shares["your model" if member.algorithm == BASELINE else member.algorithm] += member.weight
    by_share = sorted(shares, key=lambda name: -shares[name])
    return listed((f"{percent(shares[name])} {name}" for name in by_share), most=9)


@dataclass(frozen=True)
class ScoreFormat:
    """Formats the scores and gains of one metric, with a suitable number of digits.

    A relative gain, which is the share by which an error falls, is shown as a percentage.
    """

    objective: Objective
    smallest_gain: float = 0  # A gain of this size gets enough digits not to show as zero.

    @classmethod
    def of(cls, decision: Decision) -> Self:
        return cls(decision.objective, decision.min_gain)

    @property
    def name(self) -> str:
        return lower_first(self.objective.label)

    @property
    def is_relative(self) -> bool:
        return self.objective.gain == "relative"

    @property
    def gain_unit(self) -> str:
        if self.objective.name == COST:
            return f"cost saved for each {COSTED_ROWS:,} rows"
        if self.is_relative:
            return f"reduction in {self._error}"
        return f"gain in {self.name}"

    @property
    def in_unit(self) -> str:
        """The words that follow a gain in a sentence, such as "in ROC AUC"."""
        if self.objective.name == COST:
            return f"in {self.gain_unit}"
        if self.is_relative:
            return f"as a reduction in {self._error}"
        return f"in {self.name}"

    @property
    def _error(self) -> str:
        return self.name.removeprefix("1 − ").removeprefix("neg_")

    @property
    def _digits(self) -> int:
        return max(3 - math.floor(math.log10(self.objective.unit)) + (self.objective.unit != 1), 0)

    def score(self, value: float | None) -> str:
        return number(value, self._digits_of_score(value))

    def difference(self, value: float | None, score: float) -> str:
        """Format a difference of scores with its sign, and with the digits of `score`."""
        return number(value, self._digits_of_score(score), signed=True)

    def _digits_of_score(self, value: float | None) -> int:
        """An error gets three significant digits, since it may be tiny or huge."""
        if value is None or not self.is_relative or self.objective.best:
            return self._digits
        return max(2 - math.floor(math.log10(abs(value))), 0) if value else 0

    def score_range(self, score: Estimate) -> str:
        return (
            MISSING if score.low is None else f"{self.score(score.low)} to {self.score(score.high)}"
        )

    def named_score(self, value: float) -> str:
        """Format a score after its metric's name, as in “R² 0.477”."""
        if self.objective.name == COST:
            return f"a cost of {self.score(value)} per {COSTED_ROWS:,}"
        return f"{self.name} {self.score(value)}"

    def gain(self, gain: Estimate) -> str:
        return self._amount(gain.value, (gain.value, *gain.ends), signed=True)

    def size(self, value: float) -> str:
        """Format the size of a gain or a loss, without its sign."""
        return self._amount(abs(value), (self.smallest_gain,), signed=False)

    def is_negligible(self, value: float) -> bool:
        """Return whether a gain or a loss would be shown as zero."""
        return self.size(value) == self.size(0)

    def change(self, value: float, only: bool = False) -> str:
        """Describe a gain as a clause, such as “R² was 0.012 better” or “MAE was 3.1% lower”."""
        is_error = self.is_relative or self.objective.name == COST
        subject = self._error if is_error else self.name
        better, worse = ("lower", "higher") if is_error else ("better", "worse")
        if self.is_negligible(value):
            return f"{subject} was no {better}"
        if value < 0:
            return f"{subject} was {self.size(value)} {worse}"
        return f"{subject} was {'only ' if only else ''}{self.size(value)} {better}"

    def min_gain(self, min_gain: float) -> str:
        if self.is_relative:
            return f"{100 * min_gain:.3g}%"
        return f"{min_gain:.2g}" if min_gain < 100 else number(min_gain, 0)

    def gain_range(self, gain: Estimate) -> str:
        if gain == UNCHANGED or gain.low is None:
            return NO_CHANGE if gain == UNCHANGED else MISSING
        values = (gain.value, *gain.ends)
        return " to ".join(self._amount(end, values, signed=True) for end in gain.ends)

    def gain_with_range(self, gain: Estimate) -> str:
        if gain == UNCHANGED:
            return NO_CHANGE
        return f"{self.gain(gain)} ({'no interval' if gain.low is None else self.gain_range(gain)})"

    def _amount(self, value: float, beside: tuple[float, ...], signed: bool) -> str:
        """Format a gain with enough digits to show the largest of the values beside it."""
        factor, usual, unit = (100, 1, "%") if self.is_relative else (1, self._digits, "")
        digits = digits_to_show((factor * other for other in beside), usual)
        return number(factor * value, digits, signed) + unit
