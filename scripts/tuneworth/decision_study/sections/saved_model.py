"""The details of the recommended model: what it is, how good it is, and what it costs."""

from tuneworth.core.interface import Interface
from tuneworth.core.wording import duration, listed
from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decision_study.sections.classes import errors_by_class
from tuneworth.decision_study.sections.words import (
    ScoreFormat,
    algorithm_in_sentence,
    model_name,
    on_validation,
    preparation_of,
    quoted,
    reference_name,
    scored_rows,
    settings_of,
    shares_of,
)
from tuneworth.decisions.objective import our_objective
from tuneworth.decisions.records import (
    TIMED_ROWS,
    UNCHANGED,
    Decision,
    ModelMember,
    ModelSpec,
    Step,
)
from tuneworth.decisions.settings import BASELINE, CONSTANT

_GUESSING_SCORES = {"brier_skill": 0, "r2": 0, "mcc": 0, "roc_auc": 0.5}


def description(report: DecisionReport) -> str:
    """Say what the recommended model is, and how its output becomes a prediction."""
    spec = report.decision.steps[report.decision.recommended].recipe
    model = _ensemble(spec) if spec.members[1:] else _model(spec.members[0])
    return f"The {report.saved} model is {model}.{_postprocessing(report, spec)}"


def _ensemble(spec: ModelSpec) -> str:
    first, *others = dict.fromkeys(member.algorithm for member in spec.members)
    if others:
        return f"a weighted mean of {shares_of(spec)}"
    return (
        f"a weighted mean of {len(spec.members)} configurations of {algorithm_in_sentence(first)}"
    )


def _model(member: ModelMember) -> str:
    name = "your own" if member.algorithm == BASELINE else algorithm_in_sentence(member.algorithm)
    settings, inputs = settings_of(member), preparation_of(member)
    if member.algorithm in (CONSTANT, BASELINE):
        return f"{name} with {settings}" if member.params else name
    if member.params:
        name += f" with {settings}"
    else:
        name += " with default parameters" + (f" except {settings}" if settings else "")
    return f"{name}, on {inputs}" if inputs else name


def _postprocessing(report: DecisionReport, spec: ModelSpec) -> str:
    """Say how the model's output becomes a prediction, if that is not the usual way."""
    labels = report.table.labels
    if spec.fixed_class is not None:
        return f" It always predicts “{labels[spec.fixed_class]}”."
    if spec.threshold is not None and report.positive is not None:
        return f" It predicts “{labels[report.positive]}” from a probability of {spec.threshold:g}."
    if spec.scale != 1:
        return f" To suit the metric, it multiplies its predictions by {spec.scale:g}."
    if spec.shift:
        change = f"adds {spec.shift:g} to" if spec.shift > 0 else f"subtracts {-spec.shift:g} from"
        return f" To suit the metric, it {change} its predictions."
    return ""


def score(report: DecisionReport) -> str:
    """Give the recommended model's score with its interval, beside that of a constant."""
    decision = report.decision
    numbers, result = ScoreFormat.of(decision), decision.steps[decision.recommended]
    text = f"On {scored_rows(decision)}, {numbers.name} is {numbers.score(result.score.value)}"
    text += "" if result.score.low is None else f" ({numbers.score_range(result.score)})"
    text += f" for “{report.table.target}”"
    if (guess := _GUESSING_SCORES.get(decision.objective.name)) is not None:
        text += f", where {guess:g} is guessing and 1 is perfect"
    elif decision.recommended != Step.CONSTANT:
        constant = decision.steps[Step.CONSTANT].score.value
        text += f", where a constant prediction gets {numbers.score(constant)}"
    if not _is_gain_unsaid(decision) or result.gain == UNCHANGED or not decision.beats_constant:
        return f"{text}."
    gain = numbers.gain_with_range(result.gain)
    is_noise = result.gain.value < 0 < result.gain.ends[1]
    noise = ", which is within the noise" if is_noise else ""
    return f"{text}. That is a gain of {gain} over {reference_name(decision)}{noise}."


def _is_gain_unsaid(decision: Decision) -> bool:
    """Return whether the recommended step has a gain that the verdict has not given already."""
    step = decision.recommended
    if not decision.claims_gain(step):
        return False
    if step == Step.BLEND or (decision.steps[step].verdict and not decision.tuned_any):
        return True
    return step == Step.TUNED and Step.BASELINE_TUNED in decision.steps


def other_scores(report: DecisionReport) -> str:
    """Give the scores by better known metrics, together with the errors that those can hide."""
    decision = report.decision
    if decision.recommended == Step.CONSTANT:
        return ""
    scores = [
        _beside_constant(ScoreFormat(known), value, decision.constant_scores.get(name))
        for name, value in decision.other_scores.items()
        if (known := our_objective(name))
    ]
    sentence = f"Its {listed(scores)}." if scores else ""
    return " ".join(filter(None, [sentence, errors_by_class(report)]))


def _beside_constant(numbers: ScoreFormat, score: float, constant: float | None) -> str:
    beside = "" if constant is None else f" (a constant gets {numbers.score(constant)})"
    return f"{numbers.name} is {numbers.score(score)}{beside}"


def simpler_model(report: DecisionReport) -> str:
    """Name the model that `simple` would recommend, if that is another one."""
    decision = report.decision
    if decision.simplest is None or not decision.beats_constant:
        return ""
    is_near = decision.simplest_behind < decision.min_gain
    if decision.recommended in (decision.simplest, Step.CONSTANT) or not is_near:
        return ""
    (member,) = decision.steps[decision.simplest].recipe.members
    option = (
        "`simple=True`"
        if report.interface == Interface.PYTHON
        else report.interface.option("simple")
    )
    return (
        f"For a simpler model, use {option}. That gives {model_name(member)}, which scores "
        f"{_distance(decision)}{on_validation(decision)}."
    )


def _distance(decision: Decision) -> str:
    """Say how the simplest good model scores beside the recommended one."""
    behind, numbers = decision.simplest_behind, ScoreFormat.of(decision)
    if numbers.is_negligible(behind) or behind < 0:
        return "the same within the noise"
    return f"{numbers.size(behind)} worse"


def costs(report: DecisionReport) -> str:
    decision = report.decision
    trials = f"The trials took {duration(decision.steps[Step.TUNED].seconds)} of CPU time."
    if not decision.has_its_model:
        return f"No model is saved until the run ends. {trials}"
    if decision.recommended == Step.CONSTANT or not (saved := decision.saved):
        return trials
    megabytes, milliseconds = max(saved.bytes / 1e6, 0.1), max(1000 * saved.predict_seconds, 1)
    return (
        f"The model takes {megabytes:,.1f} MB of memory, and predicts {TIMED_ROWS:,} rows in "
        f"{milliseconds:,.0f} ms. {trials}"
    )


def hidden_times(decision: Decision) -> str:
    if not (decision.saved and (names := decision.saved.hidden_times)):
        return ""
    return f"The raw value of {quoted(names)} is not used, since it did not help on later rows."
