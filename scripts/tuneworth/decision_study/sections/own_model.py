"""The sentences of the answer that are about the user's own model."""

from tuneworth.core.wording import listed
from tuneworth.decision_study.sections.words import ScoreFormat, preparation_of, quoted, scored_rows
from tuneworth.decisions.records import UNCHANGED, USER_MODEL_STEPS, Decision, Step
from tuneworth.decisions.settings import BASELINE
from tuneworth.search.bounds import describe_bounds
from tuneworth.stats.verdict import Verdict, reaches_min_gain

_MOST_COLUMNS = 30


def warning_if_mishandled(decision: Decision) -> str:
    """Return the warning that opens the answer if the user's model scores like a constant."""
    if not (decision.own and decision.own.seems_mishandled):
        return ""
    numbers = ScoreFormat.of(decision)
    own, constant, ours = (
        numbers.score(decision.steps[step].score.value)
        for step in (decision.reference, Step.CONSTANT, Step.BLEND)
    )
    columns = listed((f"“{name}”" for name in decision.own.columns), most=_MOST_COLUMNS)
    cause = "it may not have got the inputs that it expects"
    if decision.own.is_mended_by_tuning:
        cause = "its settings do not suit this table, as tuning them shows"
    return (
        "Check your model before you act on this answer. It scores no better than a constant "
        f"prediction ({numbers.name} {own}, against {constant}), while other models reach {ours}, "
        f"so {cause}. It was fitted as {decision.own.description} on the columns {columns}, in "
        "that order."
    )


def description(decision: Decision) -> str:
    """Name the user's model with its settings, and give its score as it was given."""
    if not decision.own or decision.own.seems_mishandled:  # The warning describes it then.
        return ""
    numbers, score = ScoreFormat.of(decision), decision.steps[Step.BASELINE].score.value
    model = decision.own.description or decision.own.estimator
    return f"Your model is {model}. As you gave it, it has {numbers.named_score(score)}."


def call_to_paste(decision: Decision) -> str:
    if not (decision.own and decision.own.call and decision.beats_constant):
        return ""
    tuned, is_saved = (
        decision.steps[Step.BASELINE_TUNED],
        decision.recommended == Step.BASELINE_TUNED,
    )
    has_paid = tuned.verdict == Verdict.TUNE and tuned.gain.value > 0
    if not (is_saved or (has_paid and decision.recommended not in USER_MODEL_STEPS)):
        return ""
    inner = {"fitted": "best_estimator_.", "unfitted": "estimator.", None: ""}[decision.own.search]
    return f"To tune yours: model.{inner}{decision.own.call}"


def values_at_bounds(decision: Decision) -> str:
    """Say which of the best values lie at a bound of the space that the user gave."""
    if not (decision.own and decision.beats_constant):
        return ""
    return describe_bounds(decision.own.at_bounds)


def given_search(decision: Decision) -> str:
    """Say how a scikit-learn search was used as the baseline, and point to `audit`."""
    if not (decision.own and decision.own.search):
        return ""
    audit = "tuneworth.audit(search) says by how much, and whether that search paid."
    if decision.own.search == "fitted":
        return (
            "Your model is your search's best configuration. If it was tuned on these same rows, "
            f"it scores too high here. {audit}"
        )
    return (
        "Your model is a search, which was repeated within each fold. Its own best_score_ would be "
        f"too high, since that comes from the same rows that it was tuned on. {audit}"
    )


def constraints(decision: Decision) -> str:
    if not (decision.own and decision.own.constraints):
        return ""
    said = f"Your model has {decision.own.constraints}, and the recommended model keeps them."
    if left_out := decision.own.unconstrained:
        said += f" That left out {listed(left_out)}."
    return said


def switching(decision: Decision) -> str:
    if not (decision.own and decision.own.switching and decision.beats_constant):
        return ""
    gain, numbers = decision.own.switching, ScoreFormat.of(decision)
    if gain == UNCHANGED:
        return "Switching to ours adds nothing: every fold chose your model over them."
    gained = (
        f"the best of all models, or their ensemble, gained {numbers.gain_with_range(gain)} over "
        "your model tuned."
    )
    members = decision.steps[decision.recommended].recipe.members
    is_kept = [member.algorithm for member in members] == [BASELINE]
    # The recommendation goes by validation and by the untuned model, and so may differ from this.
    if is_kept == reaches_min_gain(gain.value, decision.min_gain):
        return f"On {scored_rows(decision)}, {gained}"
    if is_kept:
        return f"Switching to ours is not worth it: {gained}"
    return f"Switching to ours {'is' if (gain.low or 0) > 0 else 'may be'} worth it: {gained}"


def inputs(decision: Decision) -> str:
    """Say where the user's model got other rows or columns than ours, or got them changed."""
    if not decision.has_own_baseline:
        return ""
    (member,), said = decision.steps[Step.BASELINE].recipe.members, []
    if decision.own and decision.own.has_fewer_columns:
        columns = quoted(decision.own.columns)
        said.append(f"Your model got only the columns that it was fitted on before: {columns}.")
    if member.preparation.changes_values:
        said.append(
            f"Your model cannot take the table as it is, so it got {preparation_of(member)}."
        )
    if more := member.preparation.more_columns:
        said.append(f"Your model also got {quoted(more)}, which the others leave out.")
    if refused := member.preparation.refused_columns:
        said.append(f"Your model was fitted without {quoted(refused)}.")
    if member.preparation.validation_rows:
        said.append(
            "Your model stops early on 15% of its training rows, which we set aside for that."
        )
    return " ".join(said)
