"""What a decision left out, and what it cannot show."""

from collections.abc import Callable

from tuneworth.core.status import Kind
from tuneworth.core.wording import counted, listed
from tuneworth.decisions.analysis.results import Decided
from tuneworth.decisions.costs import FOLDS
from tuneworth.decisions.records import Failure
from tuneworth.decisions.sections.words import algorithm_in_sentence
from tuneworth.decisions.settings import CONSTANT
from tuneworth.report.declarations import Makes
from tuneworth.report.section import LIMITS, Section
from tuneworth.report.terms import UNDECIDED_MEANS

_LIKE_THESE = "A decision's scores hold for new rows that are like the table's."


@Makes(position=91, rule="write_decisions")
def list_limits(results: list[Decided]) -> Section:
    cuts, unweighted = for_each(results, _reductions), for_each(results, _weights)
    alerts = ["the comparison was cut to keep to the time"] * bool(cuts)
    alerts += ["some models ignore the weights"] * bool(unweighted)
    return Section(LIMITS, unweighted + cuts, [_LIKE_THESE, UNDECIDED_MEANS], alerts=alerts)


def for_each(results: list[Decided], say: Callable[[Decided], str]) -> list[str]:
    """Where there are several decisions, each sentence names its dataset."""
    return [
        f"{one.decision.dataset}: " * (len(results) > 1) + sentence
        for one in results
        if (sentence := say(one))
    ]


def _reductions(decided: Decided) -> str:
    decision, rows = decided.decision, decided.table.training_rows
    design, tried = decision.design, {one.algorithm for one in decision.algorithms} | {CONSTANT}
    # Whether the others suit the table and the user's model is known only to the job.
    planned = [one.learner for one in decided.plan.algorithms[decision.dataset]]
    usual = [
        one for one in planned if one.takes(rows) and not (one.for_skewed_targets or one.behind)
    ]
    untried = [one.name for one in usual if one.name not in tried]
    used = [f"{design.rows:,} of the {rows:,} rows"] * (design.rows < rows)
    used += [f"{design.folds} folds in place of {FOLDS}"] * (design.folds < FOLDS)
    cuts = [f"took the best of a search on {design.raced_from:,} rows"] * bool(design.raced_from)
    cuts += [f"used {listed(used)}"] * bool(used) + [f"left out {listed(untried)}"] * bool(untried)
    fitted = decision.steps[decision.recommended].recipe.rows
    saved = f" The saved model is fitted on {'all' if fitted == rows else f'{fitted:,}'} rows."
    saved *= design.rows < rows
    return f"To keep to the time, the comparison {', and '.join(cuts)}.{saved}" if cuts else ""


def failed_trials(decided: Decided) -> str:
    failures = decided.decision.failures
    slow = [one for one in failures if one.status.kind == Kind.TIMEOUT]
    broken = [one for one in failures if one not in slow]
    sentences = [f"{_trials(slow)} ran too long for this budget."] if slow else []
    if broken:
        cause = str(broken[0].status).rstrip(".")
        sentences.append(f"{_trials(broken)} failed, the first with {cause}.")
    return " ".join(sentences)


def _trials(failures: list[Failure]) -> str:
    names = listed(dict.fromkeys(one.algorithm for one in failures))
    return f"{counted(sum(one.trials for one in failures), 'trial')} of {names}"


def _weights(decided: Decided) -> str:
    if not (names := decided.decision.unweighted):
        return ""
    return (
        f"The weights count in every score, but {listed(map(algorithm_in_sentence, names))} cannot "
        "take them, and so had none while fitting."
    )
