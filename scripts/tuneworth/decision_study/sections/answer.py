"""Write the answer: whether tuning pays, which model to use, and whether to search longer."""

from tuneworth.core.status import StatusKind
from tuneworth.core.wording import listed, upper_first
from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decision_study.sections import instruction, own_model
from tuneworth.decision_study.sections.improvements import what_would_help
from tuneworth.decision_study.sections.limits import failed_trials, list_limits
from tuneworth.decision_study.sections.words import (
    ScoreFormat,
    algorithm_in_sentence,
    baseline_name,
    count_configurations,
    reference_name,
)
from tuneworth.decisions.objective import AUTO
from tuneworth.decisions.records import UNCHANGED, Decision, Step, UserModelResult
from tuneworth.decisions.settings import BASELINE
from tuneworth.report.data_warnings import warnings_section
from tuneworth.report.opening import findings_as_text
from tuneworth.report.section import FAILURES, Instruction, Section, for_dataset
from tuneworth.report.terms import lower_first
from tuneworth.stats.verdict_wording import chance_sentence, useful_gain_phrase, verdict_clause


def answer(report: DecisionReport) -> Instruction:
    """Return the answer's sentences. The lesser ones are left out where there is little room."""
    decision = report.decision
    always = [
        own_model.warning_if_mishandled(decision),
        _does_tuning_pay(report),
        instruction.what_to_use(report),
        _whether_to_go_on(report),
        instruction.costs(report),
        report.table.describe_split(),
        report.table.reading.describe_encoding(),
        _columns_left_out(report),
        instruction.positive_class(report),
        _outliers(report),
        own_model.given_search(decision),
        own_model.constraints(decision),
        own_model.call_to_paste(decision),
        own_model.values_at_bounds(decision),
    ]
    lesser = [
        own_model.switching(decision),
        instruction.simplest_model(report),
        instruction.missed_classes(report),
        own_model.inputs(decision),
        instruction.hidden_times(decision),
        what_would_help(report),
    ]
    first, *others = filter(None, always)
    return Instruction(for_dataset(decision.dataset), first, others, list(filter(None, lesser)))


def answer_text(report: DecisionReport) -> str:
    """Return the whole answer with its failures and limits, as the command prints it."""
    said, failures = answer(report), list(filter(None, [failed_trials(report)]))
    warnings = [(report.decision.dataset, warning) for warning in report.table.warnings]
    sections = [Section(said.heading, said.sentences), Section(FAILURES, failures)]
    return findings_as_text([*sections, list_limits([report]), warnings_section(warnings)])


def _does_tuning_pay(report: DecisionReport) -> str:
    """Return the verdict on tuning, which is about the user's model if there is one."""
    decision, own = report.decision, report.decision.own
    if not decision.tuned_any:
        failures = ", and see the failures" if decision.failures else ""
        return (
            "Nothing was tuned, so whether tuning pays is unknown: give it more "
            f"{report.budget}{failures}."
        )
    if not decision.beats_constant:
        return (
            f"Whether tuning pays is undecided: of {count_configurations(decision)}, none is shown "
            f"to predict “{report.table.target}” better than a constant prediction."
        )
    if decision.unscored_defaults:
        return (
            f"Whether tuning pays is undecided: {listed(decision.unscored_defaults)} got no "
            "score with default parameters, so no gain over the defaults can be claimed. See the "
            "failures, and then decide again."
        )
    if Step.BASELINE_TUNED in decision.steps:
        return _verdict(decision, Step.BASELINE_TUNED, "Tuning your model")
    if own is None:
        return _verdict(decision, Step.TUNED, "Tuning") + _what_would_settle(report)
    switching = _verdict(decision, Step.TUNED, "Switching to a tuned model of ours")
    return f"Whether tuning your model pays is unknown: {_why_not_tuned(report, own)}. {switching}"


def _why_not_tuned(report: DecisionReport, own: UserModelResult) -> str:
    failures = (failure for failure in report.decision.failures if failure.algorithm == BASELINE)
    if any(failure.status.kind != StatusKind.TIMEOUT for failure in failures):
        return "its tuned trials failed, as the failures show"
    if own.is_frozen:
        return "it is frozen, so the test set can only compare it with ours as it is"
    if own.has_space:
        return f"give it more {report.budget}"
    return f"no space is known for {own.estimator}. Give one with --space"


def _verdict(decision: Decision, step: Step, subject: str) -> str:
    result = decision.steps[step]
    clause = verdict_clause(result.verdict, result.chance, lower_first(subject))
    sentence = f"{upper_first(clause)}: {_gain(decision, step)}."
    if result.chance is None:
        return sentence
    objective = decision.objective
    useful_gain = useful_gain_phrase(
        ScoreFormat(objective).name,
        decision.min_gain,
        lower=objective.lower,
        relative=objective.gain == "relative",
    )
    return f"{sentence} {chance_sentence(result.chance, 'a full search', useful_gain)}"


def _gain(decision: Decision, step: Step) -> str:
    numbers, gain = ScoreFormat(decision.objective), decision.steps[step].gain
    effort, beaten = count_configurations(decision), baseline_name(decision)
    if step == Step.BASELINE_TUNED:
        effort, beaten = f"{count_configurations(decision, BASELINE)} of it", "your own values"
    elif not decision.has_own_baseline:
        default = decision.steps[decision.reference].recipe.members[0].algorithm
        beaten += f" ({algorithm_in_sentence(default)})"
    if gain == UNCHANGED:
        return f"after {effort}, every fold kept {beaten}"
    beaten = reference_name(decision, beaten)
    return f"{effort} gained {numbers.gain_with_range(gain)} {numbers.in_unit} over {beaten}"


def _outliers(report: DecisionReport) -> str:
    if not (rows := report.decision.ruling_rows):
        return ""
    subject = (
        f"Rows {listed(map(str, rows), len(rows))} hold" if rows[1:] else f"Row {rows[0]} holds"
    )
    effect = "and so dominate any squared error"
    if report.options.metric == AUTO:
        effect = "so the score is the MAE, and not R²"
    return f"{subject} most of the variance of “{report.table.target}”, {effect}. Check them."


def _what_would_settle(report: DecisionReport) -> str:
    decision = report.decision
    if (rows := decision.rows_to_settle) is None:
        return ""
    if decision.testing.on == "a test file":
        return f" About {rows:,} test rows would settle it."
    has_them = rows <= report.table.training_rows and report.is_sampled
    return f" About {rows:,} rows would settle it{', so give it more minutes' if has_them else ''}."


def _whether_to_go_on(report: DecisionReport) -> str:
    decision, numbers = report.decision, ScoreFormat(report.decision.objective)
    more = f"Give it more {report.budget}"
    if decision.unrewarded_auc is not None:
        return (
            f"The columns do predict the target (ROC AUC {decision.unrewarded_auc:.3f}), but this "
            "metric hardly rewards that. If both kinds of error matter, choose another metric, or "
            "give their costs."
        )
    if not decision.beats_constant:
        if report.is_sampled:
            return f"{more}, or look for better columns."
        return "Look for better columns, or more rows."
    if (more_tuning := decision.more_tuning) is None:
        return f"{more}: what a longer search would add is unknown."
    is_useful = more_tuning.value >= decision.min_gain
    if decision.has_few_trials and not is_useful:
        tried = count_configurations(decision)
        return f"{more}: {tried} are too few to tell that more would add little."
    usual, most = numbers.signed(more_tuning.value), numbers.signed(more_tuning.ends[1])
    said = f"a search ten times as long would add about {usual}, and seldom over {most}."
    if decision.untuned:
        said += f" That allows for {listed(decision.untuned)}, which got no tuning."
    return f"{more if is_useful else 'Stop here'}: {said}"


def _columns_left_out(report: DecisionReport) -> str:
    if not (columns := report.table.describe_columns_left_out()):
        return ""
    remedy = (
        " To use an identifier after all, name it with --keep." if "identifier" in columns else ""
    )
    return f"Columns left out: {columns}.{remedy}"
