"""Say what a decision left out, which trials failed, and what it cannot show."""

from collections.abc import Callable

from tuneworth.core.status import StatusKind
from tuneworth.core.wording import listed, out_of
from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decision_study.sections.words import algorithm_in_sentence
from tuneworth.decisions.costs import FOLDS
from tuneworth.decisions.records import IMPORTANCES, FailedTrials
from tuneworth.decisions.settings import BASELINE, CONSTANT
from tuneworth.report.declarations import report_section
from tuneworth.report.section import LIMITS, Section
from tuneworth.report.terms import UNDECIDED_MEANS

_HOLDS_FOR_SIMILAR_ROWS = "A decision's scores hold for new rows that are like the table's."


@report_section(position=91, rule="write_decisions")
def list_limits(reports: list[DecisionReport]) -> Section:
    cuts, unweighted = (
        for_each(reports, _what_was_cut_for_time),
        for_each(reports, _who_ignores_weights),
    )
    alerts = {
        "the comparison was cut to keep to the time": cuts,
        "some models ignore the weights": unweighted,
    }
    raised = [alert for alert, findings in alerts.items() if findings]
    return Section(
        LIMITS, unweighted + cuts, [_HOLDS_FOR_SIMILAR_ROWS, UNDECIDED_MEANS], alerts=raised
    )


def for_each(reports: list[DecisionReport], say: Callable[[DecisionReport], str]) -> list[str]:
    """Return each decision's sentence, which names its dataset if there are several."""
    return [
        f"{report.decision.dataset}: {sentence}" if len(reports) > 1 else sentence
        for report in reports
        if (sentence := say(report))
    ]


def _what_was_cut_for_time(report: DecisionReport) -> str:
    """Say which rows, folds and algorithms the budget had no time for, if there are any."""
    decision, rows = report.decision, report.table.training_rows
    config, used, cuts = decision.design, [], []
    if report.is_sampled:
        used.append(f"{config.rows:,} of the {rows:,} rows")
    if config.folds < FOLDS and not decision.has_given_folds:
        used.append(f"{config.folds} folds in place of {FOLDS}")
    if config.raced_from:
        cuts.append(f"took the best of a search on {config.raced_from:,} rows")
    if used:
        cuts.append(f"used {listed(used)}")
    if untried := _untried_algorithms(report):
        cuts.append(f"left out {listed(untried)}")
    if not cuts:
        return ""
    sentence = f"To keep to the time, the comparison {', and '.join(cuts)}."
    if not report.is_sampled:
        return sentence
    fitted = decision.steps[decision.recommended].recipe.rows
    count = "all" if fitted == rows else f"{fitted:,}"
    return f"{sentence} The saved model is fitted on {count} rows."


def _untried_algorithms(report: DecisionReport) -> list[str]:
    """Return the algorithms that got no time. Those that suit only some tables are not named."""
    decision = report.decision
    tried = {CONSTANT, *(result.algorithm for result in decision.algorithms)}
    tried |= set(decision.own.unconstrained if decision.own else [])
    return [
        learner.name
        for learner in report.learners
        if learner.takes(report.table.training_rows) and learner.name not in tried
        if not (learner.for_skewed_targets or learner.behind)
    ]


def failed_trials(report: DecisionReport) -> str:
    """Say how many of all trials failed or ran too long, and name the first cause."""
    failures = [failure for failure in report.decision.failures if failure.algorithm != IMPORTANCES]
    total = report.decision.configurations + sum(failure.trials for failure in failures)
    slow = [failure for failure in failures if failure.status.kind == StatusKind.TIMEOUT]
    broken = [failure for failure in failures if failure not in slow]
    sentences = [f"{_trial_count(slow, total)} ran too long for this budget."] if slow else []
    if broken:
        sentences.append(
            f"{_trial_count(broken, total)} failed, the first with {_cause(broken[0])}."
        )
    sentences += [
        f"Measuring {IMPORTANCES} failed with {_cause(failure)}."
        for failure in report.decision.failures
        if failure.algorithm == IMPORTANCES
    ]
    return " ".join(sentences)


def _trial_count(failures: list[FailedTrials], total: int) -> str:
    names = ("your model" if f.algorithm == BASELINE else f.algorithm for f in failures)
    count = sum(failure.trials for failure in failures)
    return f"{out_of(count, total, 'trial')} ({listed(dict.fromkeys(names))})"


def _cause(failure: FailedTrials) -> str:
    return str(failure.status).rstrip(".")


def _who_ignores_weights(report: DecisionReport) -> str:
    if not (names := report.decision.unweighted):
        return ""
    return (
        f"The weights count in every score, but {listed(map(algorithm_in_sentence, names))} cannot "
        "take them, and so had none while fitting."
    )
