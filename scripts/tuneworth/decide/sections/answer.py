"""The answer in about ten lines: one instruction, and then the reasons for it."""

from tuneworth.core.status import Kind
from tuneworth.core.wording import counted, duration, listed
from tuneworth.decide.analysis.results import Decided
from tuneworth.decide.costs import FOLDS
from tuneworth.decide.records import Decision, Step, Verdict
from tuneworth.decide.sections.words import (
    algorithm_in_sentence,
    gain_text,
    score_range,
    score_text,
    settings_of,
    shares_of,
)
from tuneworth.decide.settings import CONSTANT
from tuneworth.metrics.settings import is_relative
from tuneworth.report.terms import in_sentence

_GUESSING_SCORES = {"brier_skill": 0, "r2": 0, "mcc": 0, "roc_auc": 0.5}


def answer(decided: Decided) -> list[str]:
    decision = decided.decision
    reasons = [_tuning(decided), _blending(decided), _more_rows(decided), _more_time(decided)]
    if decision.recommended == Step.CONSTANT:
        reasons = [_nothing_found(decided)]
    lines = [_instruction(decided), _score(decision), _threshold_gain(decision), *reasons]
    return list(filter(None, [*lines, _reductions(decided), _failures(decision)]))


def _instruction(decided: Decided) -> str:
    decision, step = decided.decision, decided.decision.recommended
    result = decision.steps[step]
    first, cut = result.recipe.members[0], _cut(decided)
    name = algorithm_in_sentence(first.algorithm)
    if step == Step.CONSTANT:
        target = decided.table.target
        return f"Use no model: none predicts “{target}” clearly better than a constant guess."
    if len(result.recipe.members) > 1:
        models = counted(len(result.recipe.members), "model")
        return f"Use the saved blend of {models}: {shares_of(result.recipe)}.{cut}"
    if first.params:
        lead = "Tune: use" if result.verdict == Verdict.TUNE else "Use"
        return f"{lead} {name} with {settings_of(first)}.{cut}"
    if result.verdict is None and decision.steps[Step.TUNED].verdict == Verdict.KEEP:
        return f"Keep the defaults: use {name} as it comes.{cut}"
    return f"For now, use {name} as it comes.{cut}"


def _cut(decided: Decided) -> str:
    table, decision = decided.table, decided.decision
    threshold = decision.steps[decision.recommended].recipe.threshold
    if threshold is None or table.positive is None:
        return ""
    return f" Predict “{table.labels[table.positive]}” from a probability of {threshold:g}."


def _score(decision: Decision) -> str:
    metric, score = decision.metric, decision.steps[decision.recommended].score
    bounds = "" if score.low is None else f" ({score_range(score, metric)})"
    others = listed(
        f"{in_sentence(name)} {score_text(value, name)}"
        for name, value in decision.other_scores.items()
    )
    guess = _GUESSING_SCORES.get(metric)
    scale = "" if guess is None else f", where {guess:g} is guessing and 1 is perfect"
    return (
        f"On held-out rows, {in_sentence(metric)} is {score_text(score.value, metric)}{bounds}"
        f"{scale}."
        + (f" It has {others}." if others else "")
        + (f" Gains are the share by which {_error(metric)} falls." if is_relative(metric) else "")
    )


def _error(metric: str) -> str:
    return in_sentence(metric).removeprefix("1 − ")


def _threshold_gain(decision: Decision) -> str:
    if Step.THRESHOLD not in decision.steps or decision.recommended == Step.CONSTANT:
        return ""
    gain = gain_text(decision.steps[Step.THRESHOLD].gain)
    return f"Moving the default's threshold gained {gain}. That does not count as tuning."


def _effort(decision: Decision) -> str:
    tried = [one.configurations for one in decision.algorithms if one.configurations]
    return f"{counted(sum(tried), 'configuration')} of {counted(len(tried), 'algorithm')}"


def _tuning(decided: Decided) -> str:
    decision, tuned = decided.decision, decided.decision.steps[Step.TUNED]
    default = algorithm_in_sentence(decision.steps[Step.BASELINE].recipe.members[0].algorithm)
    return (
        f"Tuning gained {gain_text(tuned.gain)} over the best default ({default}), in "
        f"{_effort(decision)}. {_verdict(decided)}"
    )


def _verdict(decided: Decided) -> str:
    decision = decided.decision
    if (verdict := decision.steps[Step.TUNED].verdict) == Verdict.TUNE:
        return "So tuning pays."
    if verdict == Verdict.KEEP:
        return f"That is less than the {decided.min_gain:g} worth having."
    if not decision.tuned_enough:
        return f"That is too few to tell whether it pays: give it more {_budget(decided)}."
    if decision.rows_to_settle is None:
        return "Whether it pays is undecided."
    return f"Whether it pays is undecided: about {decision.rows_to_settle:,} rows would settle it."


def _budget(decided: Decided) -> str:
    return "minutes" if decided.plan.settings.trials is None else "trials"


def _blending(decided: Decided) -> str:
    blend = decided.decision.steps[Step.BLEND]
    is_unproven = decided.decision.recommended == Step.BLEND and blend.verdict != Verdict.TUNE
    doubt = ": the best bet, though not a proven gain" if is_unproven else ""
    return f"Blending gained {gain_text(blend.gain)} over the best default{doubt}."


def _more_rows(decided: Decided) -> str:
    decision = decided.decision
    if (doubling := decision.doubling) is None:
        return ""
    half = round(decision.design.rows * (1 - 1 / decision.design.folds) / 2)
    is_more = (doubling.low or 0) > 0 and doubling.value > max(
        decision.steps[Step.TUNED].gain.value, decided.min_gain
    )
    moral = ": more data is worth more than tuning" if is_more else ""
    return f"Doubling the fitted rows from {half:,} gained {gain_text(doubling)}{moral}."


def _more_time(decided: Decided) -> str:
    decision = decided.decision
    if len(decision.curve) < 2:
        return ""
    half, whole = decision.curve[-2:]
    if decision.recommended == Step.BLEND:
        subject, scores = "blend", (half.blend, whole.blend)
    else:
        subject, scores = "tuned model", (half.tuned, whole.tuned)
    before, after = (score_text(score, decision.metric) for score in scores)
    change = f"left the {subject} at {after}"
    if before != after:
        change = f"took the {subject} from {before} to {after}"
    return f"The fits took {duration(whole.seconds)} of CPU time. The second half of that {change}."


def _nothing_found(decided: Decided) -> str:
    decision = decided.decision
    models = [s for s in decision.steps if s not in (Step.CONSTANT, Step.HALF_ROWS)]
    scores = [score_text(decision.steps[step].score.value, decision.metric) for step in models]
    more = "" if decision.tuned_enough else f", or more {_budget(decided)}"
    return (
        f"In {_effort(decision)}, the best default scored {scores[0]}, tuning {scores[-2]} and "
        f"blending {scores[-1]}. Look for better columns or more rows{more}."
    )


def _reductions(decided: Decided) -> str:
    design, rows = decided.decision.design, decided.table.rows
    tried = {one.algorithm for one in decided.decision.algorithms} | {CONSTANT}
    untried = [
        one.learner.name
        for one in decided.plan.algorithms[decided.decision.dataset]
        if one.learner.name not in tried and rows <= (one.learner.max_rows or rows)
    ]
    used = [f"{design.rows:,} of the {rows:,} rows"] * (design.rows < rows)
    used += [f"{design.folds} folds in place of {FOLDS}"] * (design.folds < FOLDS)
    cuts = [f"used {listed(used)}"] * bool(used)
    cuts += [f"left out {listed(untried)}"] * bool(untried)
    whole = " The saved model is fitted on all rows." * (design.rows < rows)
    return f"To keep to the time, the comparison {', and '.join(cuts)}.{whole}" if cuts else ""


def _failures(decision: Decision) -> str:
    slow = [one for one in decision.failures if one.status.kind == Kind.TIMEOUT]
    broken = [one for one in decision.failures if one not in slow]
    sentences = [
        f"{counted(sum(one.trials for one in failures), 'trial')} of "
        f"{listed(dict.fromkeys(one.algorithm for one in failures))} {outcome}."
        for failures, outcome in (
            (slow, "ran too long for this budget"),
            (broken, f"failed, the first with {broken[0].status if broken else ''}".rstrip(".")),
        )
        if failures
    ]
    return " ".join(sentences)
