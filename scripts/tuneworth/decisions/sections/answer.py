"""The answer: whether tuning pays, what to use, and whether to go on. Then the lesser findings."""

from tuneworth.core.status import Kind
from tuneworth.core.wording import listed
from tuneworth.decisions.analysis.results import Decided
from tuneworth.decisions.objective import AUTO
from tuneworth.decisions.records import UNCHANGED, Decision, Step
from tuneworth.decisions.sections import instruction
from tuneworth.decisions.sections.levers import more_of_what
from tuneworth.decisions.sections.words import (
    Numbers,
    algorithm_in_sentence,
    baseline_name,
    count_configurations,
)
from tuneworth.decisions.settings import BASELINE
from tuneworth.report.section import Instruction, for_dataset
from tuneworth.report.terms import lower_first
from tuneworth.stats.verdict import Verdict, as_percent, is_worth_having, whether_it_pays


def answer(decided: Decided) -> Instruction:
    """The three answers, their cost, and what was changed of the table are always given."""
    decision = decided.decision
    always = [
        instruction.what_to_use(decided),
        _whether_to_go_on(decided),
        instruction.costs(decided),
        decided.table.describe_split(),
        decided.table.reading.describe_encoding(),
        _columns_left_out(decided),
        _ruling_rows(decided),
        _call_to_paste(decision),
    ]
    lesser = [
        _switching(decision),
        instruction.simplest_model(decided),
        instruction.missed_classes(decided),
        instruction.own_inputs(decided),
        instruction.hidden_times(decision),
        more_of_what(decided),
    ]
    said = (list(filter(None, lines)) for lines in (always, lesser))
    return Instruction(for_dataset(decision.dataset), _does_tuning_pay(decided), *said)


def _does_tuning_pay(decided: Decided) -> str:
    """Where the user has a model, the question is about that one."""
    decision, own = decided.decision, decided.decision.own
    if not decision.tuned_any:
        failures = ", and see the failures" * bool(decision.failures)
        unknown = "Nothing was tuned, so whether tuning pays is unknown"
        return f"{unknown}: give it more {decided.budget}{failures}."
    if not decision.beats_constant:
        return (
            f"Whether tuning pays is undecided: of {count_configurations(decision)}, none is shown "
            f"to predict “{decided.table.target}” better than a constant guess."
        )
    if Step.BASELINE_TUNED in decision.steps:
        return _verdict(decision, Step.BASELINE_TUNED, "Tuning your model")
    if own is None:
        return _verdict(decision, Step.TUNED, "Tuning") + _what_would_settle(decided)
    cause = f"no space is known for {own.estimator}. Give one with --space"
    cause = f"give it more {decided.budget}" if own.has_space else cause
    if any(
        one.algorithm == BASELINE and one.status.kind != Kind.TIMEOUT for one in decision.failures
    ):
        cause = "its tuned trials failed, as the failures show"
    switching = _verdict(decision, Step.TUNED, "Switching to a tuned model of ours")
    return f"Whether tuning your model pays is unknown: {cause}. {switching}"


def _verdict(decision: Decision, step: Step, subject: str) -> str:
    result = decision.steps[step]
    chance = float(result.verdict == Verdict.TUNE) if result.chance is None else result.chance
    verdict = whether_it_pays(subject, chance)
    if result.verdict == Verdict.UNDECIDED:
        verdict = f"Whether {lower_first(subject)} pays is undecided"
    said = f"{verdict}: {_gain(decision, step)}."
    if result.chance is None:
        return said
    worth = Numbers(decision.objective).worth(decision.min_gain)
    return f"{said} A thorough search’s chance of the {worth} worth having is {as_percent(chance)}."


def _gain(decision: Decision, step: Step) -> str:
    numbers, gain = Numbers(decision.objective), decision.steps[step].gain
    effort, beaten = count_configurations(decision), baseline_name(decision)
    if step == Step.BASELINE_TUNED:
        effort, beaten = f"{count_configurations(decision, BASELINE)} of it", "your own values"
    elif not decision.has_own_baseline:
        default = decision.steps[decision.reference].recipe.members[0].algorithm
        beaten += f" ({algorithm_in_sentence(default)})"
    if gain == UNCHANGED:
        return f"after {effort}, every fold kept {beaten}"
    return f"{effort} gained {numbers.gain_with_range(gain)} {numbers.in_unit} over {beaten}"


def _call_to_paste(decision: Decision) -> str:
    if not (decision.own and decision.own.call and decision.beats_constant):
        return ""
    is_saved = decision.recommended == Step.BASELINE_TUNED
    if decision.steps[Step.BASELINE_TUNED].verdict != Verdict.TUNE and not is_saved:
        return ""
    return f"To tune yours: model.{decision.own.call}"


def _switching(decision: Decision) -> str:
    if not (decision.own and decision.own.switching and decision.beats_constant):
        return ""
    gain, numbers = decision.own.switching, Numbers(decision.objective)
    if gain == UNCHANGED:
        return "Switching to ours adds nothing: every fold chose your model over them."
    worth = "is worth it" if is_worth_having(gain.value, decision.min_gain) else "is not worth it"
    return (
        f"Switching to ours {worth}: the best of all models, or their blend, gained "
        f"{numbers.gain_with_range(gain)} over your model tuned."
    )


def _ruling_rows(decided: Decided) -> str:
    if not (rows := decided.decision.ruling_rows):
        return ""
    subject = (
        f"Rows {listed(map(str, rows), len(rows))} hold" if rows[1:] else f"Row {rows[0]} holds"
    )
    is_chosen = decided.plan.settings.metric == AUTO
    effect = "so the score is the MAE, and not R²" if is_chosen else "and so rule any squared error"
    return f"{subject} over 90% of the variance of “{decided.table.target}”, {effect}. Check them."


def _what_would_settle(decided: Decided) -> str:
    decision = decided.decision
    if (rows := decision.rows_to_settle) is None:
        return ""
    if decision.testing.on == "a test file":
        return f" About {rows:,} test rows would settle it."
    has_them = rows <= decided.table.training_rows and decided.is_sampled
    return f" About {rows:,} rows would settle it{', so give it more minutes' * has_them}."


def _whether_to_go_on(decided: Decided) -> str:
    decision, numbers = decided.decision, Numbers(decided.decision.objective)
    if not decision.beats_constant:
        more = f"Give it more {decided.budget}, or look" if decided.is_sampled else "Look"
        return f"{more} for better columns{'' if decided.is_sampled else ', or more rows'}."
    if (more_tuning := decision.more_tuning) is None:
        return f"Give it more {decided.budget}: what a longer search would add is unknown."
    advice = (
        f"Give it more {decided.budget}" if more_tuning.value >= decision.min_gain else "Stop here"
    )
    usual, most = numbers.signed(more_tuning.value), numbers.signed(more_tuning.ends[1])
    return f"{advice}: a search ten times as long would add about {usual}, and seldom over {most}."


def _columns_left_out(decided: Decided) -> str:
    columns = decided.table.describe_columns_left_out()
    remedy = " To use an identifier after all, name it with --keep." * ("identifier" in columns)
    return columns and f"Columns left out: {columns}.{remedy}"
