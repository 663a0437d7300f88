"""The answer: whether tuning pays, what to use, and whether to go on. Then the lesser findings."""

from tuneworth.core.wording import counted
from tuneworth.data.settings import TIME
from tuneworth.decisions.analysis.results import Decided
from tuneworth.decisions.records import UNCHANGED, Decision, Step, StepResult
from tuneworth.decisions.sections import instruction
from tuneworth.decisions.sections.words import Numbers, algorithm_in_sentence, baseline_name
from tuneworth.stats.verdict import Verdict, as_percent, whether_it_pays


def answer(decided: Decided) -> list[str]:
    """The weightiest lines come first, since the page's opening may not have room for all."""
    lines = [
        _does_tuning_pay(decided),
        instruction.what_to_use(decided),
        decided.table.describe_split(),
        _whether_to_go_on(decided),
        instruction.simplest_model(decided),
        instruction.costs(decided),
        instruction.own_inputs(decided),
        _threshold_gain(decided.decision),
        _more_rows(decided),
        _columns_left_out(decided),
    ]
    return list(filter(None, lines))


def _does_tuning_pay(decided: Decided) -> str:
    decision, tuned = decided.decision, decided.decision.steps[Step.TUNED]
    if not decision.tuned_any:
        failures = ", and see the failures" * bool(decision.failures)
        unknown = "Nothing was tuned, so whether tuning pays is unknown"
        return f"{unknown}: give it more {decided.budget}{failures}."
    if not decision.beats_constant:
        return (
            f"Whether tuning pays is undecided: of {_effort(decision)}, none is shown to predict "
            f"“{decided.table.target}” better than a constant guess."
        )
    return f"{_verdict(tuned)}: {_gain(decision)}.{_chance(decision)}{_what_would_settle(decided)}"


def _verdict(tuned: StepResult) -> str:
    if tuned.verdict == Verdict.UNDECIDED:
        return "Whether tuning pays is undecided"
    chance = float(tuned.verdict == Verdict.TUNE) if tuned.chance is None else tuned.chance
    return whether_it_pays("Tuning", chance)


def _gain(decision: Decision) -> str:
    numbers, gain = Numbers(decision.objective), decision.steps[Step.TUNED].gain
    beaten = baseline_name(decision)
    if not decision.has_own_baseline:
        default = decision.steps[decision.reference].recipe.members[0].algorithm
        beaten += f" ({algorithm_in_sentence(default)})"
    if gain == UNCHANGED:
        return f"after {_effort(decision)}, every fold kept {beaten}"
    found = f"{numbers.gain_with_range(gain)} {numbers.in_unit}"
    return f"{_effort(decision)} gained {found} over {beaten}"


def _effort(decision: Decision) -> str:
    return counted(sum(one.configurations for one in decision.algorithms), "configuration")


def _chance(decision: Decision) -> str:
    if (chance := decision.steps[Step.TUNED].chance) is None:
        return ""
    worth = Numbers(decision.objective).worth(decision.min_gain)
    return f" A thorough search’s chance of the {worth} worth having is {as_percent(chance)}."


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
        return ""
    advice = (
        f"Give it more {decided.budget}" if more_tuning.value >= decision.min_gain else "Stop here"
    )
    usual, most = numbers.signed(more_tuning.value), numbers.signed(more_tuning.ends[1])
    return f"{advice}: a search ten times as long would add about {usual}, and seldom over {most}."


def _threshold_gain(decision: Decision) -> str:
    if (step := decision.steps.get(Step.THRESHOLD)) is None or not decision.beats_constant:
        return ""
    if step.gain == UNCHANGED:
        return "Fitting a threshold changed no held-out prediction."
    numbers = Numbers(decision.objective)
    gain = f"{numbers.gain_with_range(step.gain)} {numbers.in_unit}"
    return (
        f"Moving the threshold gained {gain} over {baseline_name(decision)}. The other gains come "
        "on top of that."
    )


def _more_rows(decided: Decided) -> str:
    decision = decided.decision
    if (doubling := decision.doubling) is None or doubling == UNCHANGED:
        return ""
    if not decision.beats_constant:
        return ""
    half = round(decision.testing.fitted_rows / 2)
    to_beat = max(decision.steps[Step.TUNED].gain.value, decision.min_gain)
    is_more = (doubling.low or 0) > 0 and doubling.value > to_beat and not decided.is_sampled
    moral = ": more data is worth more than tuning" * (is_more and decision.tuned_any)
    gain = Numbers(decision.objective).gain_with_range(doubling)
    older = ", with older ones," * (decided.table.splitter == TIME)
    whose = " for your model" * decision.has_own_baseline
    return f"Doubling the fitted rows from {half:,}{older} gained {gain}{whose}{moral}."


def _columns_left_out(decided: Decided) -> str:
    columns = decided.table.describe_columns_left_out()
    remedy = " To use an identifier after all, name it with --keep." * ("identifier" in columns)
    return columns and f"Columns left out: {columns}.{remedy}"
