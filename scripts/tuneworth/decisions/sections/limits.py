"""What a decision left out, and what it cannot show."""

from tuneworth.core.status import Kind
from tuneworth.core.wording import counted, listed
from tuneworth.decisions.analysis.results import Decided
from tuneworth.decisions.costs import FOLDS
from tuneworth.decisions.records import Failure
from tuneworth.decisions.sections.words import Numbers, algorithm_in_sentence
from tuneworth.decisions.settings import CONSTANT


def limits(decided: Decided) -> list[str]:
    failures = _failures(decided.decision.failures)
    return list(
        filter(None, [_flattery(decided), _weights(decided), _reductions(decided), failures])
    )


def _reductions(decided: Decided) -> str:
    decision, rows = decided.decision, decided.table.training_rows
    design, tried = decision.design, {one.algorithm for one in decision.algorithms} | {CONSTANT}
    untried = [
        one.learner.name
        for one in decided.plan.algorithms[decision.dataset]
        if one.learner.name not in tried and one.learner.takes(rows)
    ]
    used = [f"{design.rows:,} of the {rows:,} rows"] * (design.rows < rows)
    used += [f"{design.folds} folds in place of {FOLDS}"] * (design.folds < FOLDS)
    cuts = [f"used {listed(used)}"] * bool(used) + [f"left out {listed(untried)}"] * bool(untried)
    fitted = decision.steps[decision.recommended].recipe.rows
    saved = f" The saved model is fitted on {'all' if fitted == rows else f'{fitted:,}'} rows."
    saved *= design.rows < rows
    return f"To keep to the time, the comparison {', and '.join(cuts)}.{saved}" if cuts else ""


def _failures(failures: list[Failure]) -> str:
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


def _flattery(decided: Decided) -> str:
    if (found := decided.decision.flattery) is None:
        return ""
    numbers, model = Numbers(found.objective), algorithm_in_sentence(found.algorithm)
    scores = (
        f"{numbers.name} of {model} is {numbers.score(found.at_random)} at random, and "
        f"{numbers.score(found.on_later_rows)} on rows with a later “{found.column}”"
    )
    flattery = numbers.gain_with_range(found.gain)
    if decided.decision.testing.on == "later rows":
        return f"A random split would have flattered by {flattery}: {scores}."
    remedy = " To predict later rows, decide again with that column as `time`."
    return f"The random split flatters by {flattery}: {scores}." + remedy * (
        (found.gain.low or 0) > 0
    )


def _weights(decided: Decided) -> str:
    if not (names := decided.decision.unweighted):
        return ""
    return (
        f"The weights count in every score, but {listed(map(algorithm_in_sentence, names))} cannot "
        "take them, and so had none while fitting."
    )
