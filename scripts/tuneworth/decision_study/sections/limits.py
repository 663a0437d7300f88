"""What a decision left out, and what it cannot show."""

from collections.abc import Callable

from tuneworth.core.status import StatusKind
from tuneworth.core.wording import counted, listed
from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decision_study.sections.words import algorithm_in_sentence
from tuneworth.decisions.costs import FOLDS
from tuneworth.decisions.records import FailedTrials
from tuneworth.decisions.settings import CONSTANT
from tuneworth.report.declarations import report_section
from tuneworth.report.section import LIMITS, Section
from tuneworth.report.terms import UNDECIDED_MEANS

_LIKE_THESE = "A decision's scores hold for new rows that are like the table's."


@report_section(position=91, rule="write_decisions")
def list_limits(reports: list[DecisionReport]) -> Section:
    cuts, unweighted = for_each(reports, _reductions), for_each(reports, _weights)
    alerts = ["the comparison was cut to keep to the time"] * bool(cuts)
    alerts += ["some models ignore the weights"] * bool(unweighted)
    return Section(LIMITS, unweighted + cuts, [_LIKE_THESE, UNDECIDED_MEANS], alerts=alerts)


def for_each(reports: list[DecisionReport], say: Callable[[DecisionReport], str]) -> list[str]:
    """Where there are several decisions, each sentence names its dataset."""
    return [
        f"{one.decision.dataset}: " * (len(reports) > 1) + sentence
        for one in reports
        if (sentence := say(one))
    ]


def _reductions(report: DecisionReport) -> str:
    decision, rows = report.decision, report.table.training_rows
    design, tried = decision.design, {one.algorithm for one in decision.algorithms} | {CONSTANT}
    # Whether the others suit the table and the user's model is known only to the job.
    planned = report.learners
    tried |= set(decision.own.unconstrained if decision.own else [])
    usual = [
        one for one in planned if one.takes(rows) and not (one.for_skewed_targets or one.behind)
    ]
    untried = [one.name for one in usual if one.name not in tried]
    used = [f"{design.rows:,} of the {rows:,} rows"] * (design.rows < rows)
    is_fewer = design.folds < FOLDS and not decision.has_given_folds
    used += [f"{design.folds} folds in place of {FOLDS}"] * is_fewer
    cuts = [f"took the best of a search on {design.raced_from:,} rows"] * bool(design.raced_from)
    cuts += [f"used {listed(used)}"] * bool(used) + [f"left out {listed(untried)}"] * bool(untried)
    fitted = decision.steps[decision.recommended].recipe.rows
    saved = f" The saved model is fitted on {'all' if fitted == rows else f'{fitted:,}'} rows."
    saved *= design.rows < rows
    return f"To keep to the time, the comparison {', and '.join(cuts)}.{saved}" if cuts else ""


def failed_trials(report: DecisionReport) -> str:
    failures = report.decision.failures
    slow = [one for one in failures if one.status.kind == StatusKind.TIMEOUT]
    broken = [one for one in failures if one not in slow]
    sentences = [f"{_trials(slow)} ran too long for this budget."] if slow else []
    if broken:
        cause = str(broken[0].status).rstrip(".")
        sentences.append(f"{_trials(broken)} failed, the first with {cause}.")
    return " ".join(sentences)


def _trials(failures: list[FailedTrials]) -> str:
    names = listed(dict.fromkeys(one.algorithm for one in failures))
    return f"{counted(sum(one.trials for one in failures), 'trial')} of {names}"


def _weights(report: DecisionReport) -> str:
    if not (names := report.decision.unweighted):
        return ""
    return (
        f"The weights count in every score, but {listed(map(algorithm_in_sentence, names))} cannot "
        "take them, and so had none while fitting."
    )
