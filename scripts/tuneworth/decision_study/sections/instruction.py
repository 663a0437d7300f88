"""The part of the answer that is about the saved model: which it is, how good, and how costly."""

from tuneworth.core.wording import duration, listed
from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decision_study.sections.words import (
    ScoreFormat,
    algorithm_in_sentence,
    preparation_of,
    quoted,
    reference_name,
    settings_of,
)
from tuneworth.decisions.objective import ONE_SIDED_METRICS, our_objective
from tuneworth.decisions.records import (
    TIMED_ROWS,
    UNCHANGED,
    Decision,
    ModelMember,
    ModelSpec,
    Step,
)
from tuneworth.decisions.settings import BASELINE, CONSTANT

_SCORED_ROWS = {
    "random folds": "held-out rows",
    "later rows": "later rows",
    "later rows of new groups": "later rows of new groups",
    "a test file": "the test set",
    "given folds": "your folds",
}
_GUESSING_SCORES = {"brier_skill": 0, "r2": 0, "mcc": 0, "roc_auc": 0.5}


def what_to_use(report: DecisionReport) -> str:
    decision = report.decision
    postprocessing = _postprocessing(report, decision.steps[decision.recommended].recipe)
    return f"{_instruction(decision)}{postprocessing} {_score(decision, report.table.target)}"


def _instruction(decision: Decision) -> str:
    if decision.recommended == Step.CONSTANT:
        none = "neither yours nor another" if decision.has_own_baseline else "none"
        return f"Use no model: {none} scored better than a constant prediction{_where(decision)}."
    members = decision.steps[decision.recommended].recipe.members
    if _is_own(members) and members[0].params:
        return "Keep your model, but tune it."
    if _is_own(members) and decision.own and decision.own.is_frozen:
        return "Keep your model: our best did not gain enough over it on the test set."
    if _is_own(members) and decision.recommended == Step.ADJUSTED:
        return "Keep your model, but adjust its predictions."
    if _is_own(members):
        near = f": no other gained enough{_where(decision)}" if _where(decision) else ""
        return f"Keep your model{near}."
    model = f"the saved ensemble of {len(members)} models" if members[1:] else _model(members[0])
    if not decision.beats_constant:
        return f"The best bet is {model}, but do not rely on it."
    return f"Replace your model with {model}." if decision.has_own_baseline else f"Use {model}."


def _where(decision: Decision) -> str:
    """Return " on validation" if there is a test set, since that selects nothing."""
    return " on validation" if decision.testing.on == "a test file" else ""


def _is_own(members: list[ModelMember]) -> bool:
    return [member.algorithm for member in members] == [BASELINE]


def _model(member: ModelMember) -> str:
    name = algorithm_in_sentence(member.algorithm)
    if member.algorithm in (CONSTANT, BASELINE):
        return f"{name}, tuned" if member.params else name
    settings, inputs = settings_of(member), preparation_of(member)
    if member.params:
        name += f" with {settings}"
    else:
        name += " with default parameters" + (f" except {settings}" if settings else "")
    return f"{name}, on {inputs}" if inputs else name


def _postprocessing(report: DecisionReport, spec: ModelSpec) -> str:
    """Say how the model's output becomes a prediction, if that is not the usual way."""
    table = report.table
    if spec.fixed_class is not None:
        return f" The best constant is to always predict “{table.labels[spec.fixed_class]}”."
    if spec.threshold is not None and report.positive is not None:
        return (
            f" Predict “{table.labels[report.positive]}” from a probability of {spec.threshold:g}."
        )
    if spec.scale != 1:
        return f" To suit the metric, the saved model multiplies its predictions by {spec.scale:g}."
    if spec.shift:
        change = f"adds {spec.shift:g} to" if spec.shift > 0 else f"subtracts {-spec.shift:g} from"
        return f" To suit the metric, the saved model {change} its predictions."
    return ""


def _score(decision: Decision, target: str) -> str:
    numbers, result = ScoreFormat(decision.objective), decision.steps[decision.recommended]
    text = f"On {_SCORED_ROWS[decision.testing.on]}, {numbers.name} is "
    text += numbers.score(result.score.value)
    text += "" if result.score.low is None else f" ({numbers.score_range(result.score)})"
    text += f" for “{target}”"
    if (guess := _GUESSING_SCORES.get(decision.objective.name)) is not None:
        text += f", where {guess:g} is guessing and 1 is perfect"
    elif decision.recommended != Step.CONSTANT:
        constant = decision.steps[Step.CONSTANT].score.value
        text += f", where a constant prediction gets {numbers.score(constant)}"
    if not _is_gain_unsaid(decision) or result.gain == UNCHANGED or not decision.beats_constant:
        return f"{text}."
    text += f". That is {numbers.gain_with_range(result.gain)} over {reference_name(decision)}."
    if _where(decision) and result.gain.value < 0:
        text += " Validation chose it, and the test set, which selects nothing, does not agree."
    return text


def _is_gain_unsaid(decision: Decision) -> bool:
    """Return whether the recommended step has a gain that the verdict has not given already."""
    step = decision.recommended
    if not decision.claims_gain(step):
        return False
    if step == Step.BLEND or (decision.steps[step].verdict and not decision.tuned_any):
        return True
    return step == Step.TUNED and Step.BASELINE_TUNED in decision.steps


def simplest_model(report: DecisionReport) -> str:
    decision = report.decision
    if decision.simplest is None or not decision.beats_constant:
        return ""
    if decision.recommended in (decision.simplest, Step.CONSTANT):
        return ""
    (member,) = decision.steps[decision.simplest].recipe.members
    which = "simplest good" if decision.simplest_behind < decision.min_gain else "best single"
    return (
        f"The {which} model is {_model(member)}. It scores {_distance(decision)}{_where(decision)}."
    )


def _distance(decision: Decision) -> str:
    """Say how the simplest good model scores beside the recommended one."""
    behind, numbers = decision.simplest_behind, ScoreFormat(decision.objective)
    if (size := numbers.size(abs(behind))) == numbers.size(0):
        return "about the same"
    return f"{size} worse" if behind > 0 else f"{size} better, which is within the noise"


def costs(report: DecisionReport) -> str:
    decision, said = report.decision, []
    trials = f"The trials took {duration(decision.steps[Step.TUNED].seconds)} of CPU time."
    if decision.recommended == Step.CONSTANT:
        return trials
    others = [
        _beside_constant(ScoreFormat(known), value, decision.constant_scores.get(name))
        for name, value in decision.other_scores.items()
        if (known := our_objective(name))
    ]
    if others:
        said.append(f"has {listed(others)}")
    if saved := decision.saved:
        milliseconds = max(1000 * saved.predict_seconds, 1)
        said += [f"takes {max(saved.bytes / 1e6, 0.1):,.1f} MB"]
        said += [f"predicts {TIMED_ROWS:,} rows in {milliseconds:,.0f} ms"]
    model = f"The saved model {listed(said)}. " if said else ""
    model = model if decision.has_its_model else "No model is saved until the run ends. "
    return model + trials


def _beside_constant(numbers: ScoreFormat, score: float, constant: float | None) -> str:
    beside = "" if constant is None else f" (a constant gets {numbers.score(constant)})"
    return f"{numbers.name} {numbers.score(score)}{beside}"


def positive_class(report: DecisionReport) -> str:
    """Name the positive class, if the metric would differ with the other one."""
    if report.positive is None or report.decision.objective.name not in ONE_SIDED_METRICS:
        return ""
    label = report.table.labels[report.positive]
    return f"The positive class is “{label}”. To choose the other, use --positive."


def missed_classes(report: DecisionReport) -> str:
    decision, labels = report.decision, report.table.labels
    if not decision.missed_classes or decision.recommended == Step.CONSTANT:
        return ""
    names = quoted([labels[position] for position in decision.missed_classes])
    remedy = " Use its probabilities, or give --costs." if len(labels) == 2 else ""
    return f"On held-out rows, its predictions never got {names} right.{remedy}"


def hidden_times(decision: Decision) -> str:
    if not (decision.saved and (names := decision.saved.hidden_times)):
        return ""
    return f"The raw value of {quoted(names)} is not used, since it did not help on later rows."
