"""Assemble the answer: its three opening lines, and then the details behind them."""

from tuneworth.core.wording import listed
from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decision_study.sections import advice, own_model, saved_model
from tuneworth.decision_study.sections.classes import positive_class
from tuneworth.decision_study.sections.improvements import what_would_help
from tuneworth.decision_study.sections.limits import failed_trials, list_limits
from tuneworth.decision_study.sections.summary import summarise
from tuneworth.decision_study.sections.words import (
    ScoreFormat,
    algorithm_in_sentence,
    baseline_name,
    count_configurations,
    reference_name,
)
from tuneworth.decisions.objective import AUTO
from tuneworth.decisions.records import UNCHANGED, Decision, Step
from tuneworth.decisions.settings import BASELINE
from tuneworth.report.data_warnings import warnings_section
from tuneworth.report.opening import findings_as_text
from tuneworth.report.section import FAILURES, Instruction, Section, for_dataset
from tuneworth.stats.verdict_wording import chance_sentence, useful_gain_phrase


def opening(report: DecisionReport) -> Section:
    """Return the three lines. Only a doubt about the user's own model goes before them."""
    doubt = own_model.warning_if_mishandled(report.decision)
    first, *others = filter(None, [doubt, *summarise(report)])
    heading = for_dataset(report.decision.dataset)
    return Section(heading, [first, *others], [], [Instruction(heading, first, others)])


def details(report: DecisionReport) -> Section:
    """Return the details on the search, on the user's model, on ours, and on the data."""
    decision, table = report.decision, report.table
    sentences = [
        _gain_of_tuning(decision),
        _forecast(decision),
        own_model.description(decision),
        own_model.given_search(decision),
        own_model.call_to_paste(decision),
        own_model.values_at_bounds(decision),
        own_model.switching(decision),
        own_model.constraints(decision),
        own_model.inputs(decision),
        saved_model.description(report),
        saved_model.score(report),
        saved_model.other_scores(report),
        saved_model.simpler_model(report),
        what_would_help(report),
        table.describe_split(report.interface),
        table.describe_column_roles(),
        table.reading.describe_encoding(report.interface),
        _columns_left_out(report),
        saved_model.hidden_times(decision),
        positive_class(report),
        _outliers(report),
        saved_model.costs(report),
    ]
    return Section(f"Details on {decision.dataset}", list(filter(None, sentences)))


def caveats(report: DecisionReport) -> list[Section]:
    """Return the sections on the failures, the limits and the warnings about the data."""
    failures = Section(FAILURES, list(filter(None, [failed_trials(report)])))
    warnings = [(report.decision.dataset, warning) for warning in report.table.warnings]
    return [failures, list_limits([report]), warnings_section(warnings)]


def answer_text(report: DecisionReport) -> str:
    """Return the whole answer, as the command prints it."""
    return findings_as_text([opening(report), details(report), *caveats(report)])


def _gain_of_tuning(decision: Decision) -> str:
    """Give the measured gain behind the verdict, and the chance of a useful gain."""
    if not (decision.tuned_any and decision.beats_constant) or decision.unscored_defaults:
        return ""
    step = advice.judged_step(decision)
    sentence, chance = _measured_gain(decision, step), decision.steps[step].chance
    if chance is None:
        return sentence
    objective = decision.objective
    useful_gain = useful_gain_phrase(
        ScoreFormat(objective).name,
        decision.min_gain,
        lower=objective.lower,
        relative=objective.gain == "relative",
    )
    sentence += f" {chance_sentence(chance, 'a full search', useful_gain)}"
    return sentence + (" From so few trials, that is a rough guess." * decision.has_few_trials)


def _measured_gain(decision: Decision, step: Step) -> str:
    numbers, gain = ScoreFormat.of(decision), decision.steps[step].gain
    tried, beaten = count_configurations(decision), baseline_name(decision)
    if step == Step.BASELINE_TUNED:
        tried = f"{count_configurations(decision, BASELINE)} of your model"
        beaten = "your own settings"
    elif not decision.has_own_baseline:
        default = decision.steps[decision.reference].recipe.members[0].algorithm
        beaten += f" ({algorithm_in_sentence(default)})"
    if gain == UNCHANGED:
        return f"Among {tried}, every fold kept {beaten}."
    return (
        f"Selecting among {tried} gave a gain of {numbers.gain_with_range(gain)} "
        f"{numbers.in_unit} over {reference_name(decision, beaten)}."
    )


def _forecast(decision: Decision) -> str:
    """Give the upper bound of the forecast, where the trials are enough to rely on it."""
    more, numbers = decision.more_tuning, ScoreFormat.of(decision)
    if more is None or decision.has_few_trials or not decision.beats_constant:
        return ""
    most = numbers.size(max(more.ends[1], 0))
    said = f"A search ten times as long would seldom add more than {most} to this search's best."
    if decision.untuned:
        said += f" That allows for {listed(decision.untuned)}, which got no tuning."
    return said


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


def _columns_left_out(report: DecisionReport) -> str:
    if not (columns := report.table.describe_columns_left_out()):
        return ""
    remedy = f" To use an identifier after all, name it with {report.interface.option('keep')}."
    return f"Columns left out: {columns}.{remedy if 'identifier' in columns else ''}"
