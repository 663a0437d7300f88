"""Choose what the user should do next, so that it agrees with the verdict on tuning."""

from enum import StrEnum

from tuneworth.core.status import StatusKind
from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decisions.records import Decision, Step, StepResult
from tuneworth.decisions.settings import BASELINE
from tuneworth.stats.verdict import Verdict, reaches_min_gain
from tuneworth.stats.verdict_wording import Certainty, certainty


class NextStep(StrEnum):
    """This is the advice on whether to go on."""

    STOP = "stop"
    SEARCH_LONGER = "search longer"
    GIVE_SPACE = "give a space"
    FIX_FAILURES = "fix failures"
    CHANGE_METRIC = "change the metric"
    IMPROVE_DATA = "improve the data"


def next_step(report: DecisionReport) -> NextStep:
    decision = report.decision
    if decision.unrewarded_auc is not None:
        return NextStep.CHANGE_METRIC
    if not decision.beats_constant:
        can_go_on = report.is_sampled or not decision.tuned_any
        return NextStep.SEARCH_LONGER if can_go_on else NextStep.IMPROVE_DATA
    if decision.unscored_defaults:
        return NextStep.FIX_FAILURES
    return obstacle_to_tuning_own_model(decision) or _stop_or_go_on(report)


def obstacle_to_tuning_own_model(decision: Decision) -> NextStep | None:
    """Return what it takes to tune the user's model, if it could have been tuned but was not."""
    own = decision.own
    if own is None or own.is_frozen or Step.BASELINE_TUNED in decision.steps:
        return None
    failures = (failure for failure in decision.failures if failure.algorithm == BASELINE)
    if any(failure.status.kind != StatusKind.TIMEOUT for failure in failures):
        return NextStep.FIX_FAILURES
    return NextStep.SEARCH_LONGER if own.has_space else NextStep.GIVE_SPACE


def _stop_or_go_on(report: DecisionReport) -> NextStep:
    decision = report.decision
    if (
        decision.more_tuning is None
        or decision.has_few_trials
        or pays_only_with_longer_search(decision)
        or has_rows_to_settle(report)
    ):
        return NextStep.SEARCH_LONGER
    # The verdict already allows for a longer search. If even that would not pay, none is advised.
    if all(is_against_tuning(decision.steps[step]) for step in (Step.TUNED, judged_step(decision))):
        return NextStep.STOP
    is_useful = reaches_min_gain(decision.more_tuning.value, decision.min_gain)
    return NextStep.SEARCH_LONGER if is_useful else NextStep.STOP


def judged_step(decision: Decision) -> Step:
    """Return the step whose verdict opens the answer: tuning the user's model, if that was done."""
    return Step.BASELINE_TUNED if Step.BASELINE_TUNED in decision.steps else Step.TUNED


def is_against_tuning(result: StepResult) -> bool:
    """Return whether a step's verdict is to keep the defaults, and is no close call."""
    return result.verdict == Verdict.KEEP and not _is_close_call(result)


def pays_only_with_longer_search(decision: Decision) -> bool:
    """Return whether the verdict is to tune because of the forecast, and not the measured gain."""
    result = decision.steps[judged_step(decision)]
    is_for_tuning = result.verdict == Verdict.TUNE and not _is_close_call(result)
    return is_for_tuning and not reaches_min_gain(result.gain.value, decision.min_gain)


def has_rows_to_settle(report: DecisionReport) -> bool:
    """Return whether the rows that the time did not allow would settle an undecided verdict."""
    decision, table = report.decision, report.table
    if decision.rows_to_settle is None or decision.own or table.test_rows:
        return False
    return report.is_sampled and decision.rows_to_settle <= table.training_rows


def _is_close_call(result: StepResult) -> bool:
    return result.chance is not None and certainty(result.chance) == Certainty.CLOSE
