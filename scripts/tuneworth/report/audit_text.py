"""Put an audit into words: whether the search paid, what to expect, and whether to go on."""

import math
from dataclasses import dataclass

from tuneworth.audits.importances import FEWEST_TRIALS as FEWEST_TRIALS_FOR_IMPORTANCES
from tuneworth.audits.records import AuditResult
from tuneworth.core.wording import (
    counted,
    digits_to_show,
    duration,
    listed,
    number,
    percent,
    upper_first,
)
from tuneworth.report.opening import bullet_list
from tuneworth.report.section import Instruction
from tuneworth.search.bounds import describe_bounds
from tuneworth.stats.forecast import FEWEST_SCORES
from tuneworth.stats.stopping import FEWEST_TRIALS
from tuneworth.stats.verdict import Verdict, reaches_min_gain
from tuneworth.stats.verdict_wording import chance_sentence, verdict_clause

_LEAST_IMPORTANCE, _MOST_NAMED = 0.1, 4


def audit_text(result: AuditResult) -> str:
    findings = audit_findings(result)
    return bullet_list(findings.heading, findings.sentences)


def audit_findings(result: AuditResult) -> Instruction:
    """Return the sentences. Without the data there is no verdict, and so that comes last."""
    words = _Sentences(result)
    sentences = [words.whether_to_go_on(), words.expected_score()]
    sentences += [words.earlier_stop(), words.importances(), words.bounds(), words.unscored()]
    sentences.insert(0 if result.verdict else len(sentences), words.whether_it_paid())
    first, *others = filter(None, sentences)
    return Instruction(f"Audit of {result.name}, {counted(result.trials, 'trial')}", first, others)


def score_digits(result: AuditResult) -> int:
    """Return the decimals that give the best score three significant digits, or 3 for a share."""
    size = abs(result.best_score) or 1
    return max(2 - math.floor(math.log10(size)), 3 if size <= 1 else 0)


@dataclass(frozen=True)
class _Sentences:
    result: AuditResult

    def whether_it_paid(self) -> str:
        result = self.result
        if result.gain is None or result.default_score is None:
            return (
                "Whether tuning paid is unknown. To compare with the defaults, give the data and "
                "the estimator."
            )
        if not result.beats_constant:
            return (
                "Whether tuning paid is undecided: neither the defaults nor the best trial are "
                "shown to predict better than a constant."
            )
        clause = upper_first(verdict_clause(result.verdict, result.chance, tense="past"))
        said = (
            f"{clause}: on new rows, the best trial gains {result.gain.as_gain(self._digits)} over "
            f"the defaults, which score {self._score(result.default_score)}."
        )
        if result.chance is None:
            return said
        useful_gain = f"gain {self._size(result.min_gain)} or more"
        said += f" {chance_sentence(result.chance, 'the best trial', useful_gain)}"
        if result.verdict != Verdict.KEEP:
            return said
        advice = "A longer search may change that." if self._goes_on else "The defaults will do."
        return f"{said} {advice}"

    def whether_to_go_on(self) -> str:
        result = self.result
        if result.forecast is None:
            return (
                "What more trials would add is unknown. That needs at least "
                f"{FEWEST_SCORES} completed trials, and a search without successive halving."
            )
        if result.is_exhausted:
            return (
                "The search has tried every configuration of its space, so more trials add nothing."
            )
        forecast = result.forecast
        if self._goes_on and not reaches_min_gain(forecast.value, result.min_gain):
            return (
                f"Keep searching: {counted(self._completed, 'completed trial')} are too few to "
                "tell that more would add little."
            )
        advice = "Keep searching" if self._goes_on else "Stop here"
        return (
            f"{advice}: {counted(result.forecast_trials, 'more trial')} in the same space would "
            f"gain {forecast.as_gain(self._digits)} on new rows. The minimum useful gain is "
            f"{self._size(result.min_gain)}."
        )

    def expected_score(self) -> str:
        result = self.result
        best = f"The best {result.metric or 'value'} is {self._score(result.best_score)}"
        if (expected := result.expected_score) is None:
            return f"{best}. Its bias needs at least {FEWEST_SCORES} completed trials to estimate."
        low, high = map(self._score, expected.ends)
        said = f"{best}. On new rows, expect {self._score(expected.value)} ({low} to {high})"
        if self._score(expected.value) != self._score(result.best_score):
            said += ", since the best of many trials is optimistically biased"
        if result.has_fold_scores:
            return f"{said}."
        return (
            f"{said}. That interval comes from other searches. For one from your own rows, record "
            'each trial\'s folds with trial.set_user_attr("fold_scores", scores).'
        )

    def earlier_stop(self) -> str:
        result, stop = self.result, self.result.could_have_stopped_at
        if stop is None or result.best_score_at_stop is None or stop == result.trials:
            return ""
        if result.forecast and reaches_min_gain(result.forecast.value, result.min_gain):
            return ""  # Later trials have overturned that stop, and the advice is to go on.
        saved = f"{percent(1 - stop / result.trials)} of the trials"
        if result.seconds and result.seconds_saved is not None:
            saved = f"{duration(result.seconds_saved)} of {duration(result.seconds)}"
        return (
            f"StopCallback's rule would have stopped after {stop} trials, with a best value of "
            f"{self._score(result.best_score_at_stop)}, and saved {saved}."
        )

    def importances(self) -> str:
        if (shares := self.result.importances) is None:
            return (
                f"Which parameters mattered is unknown. That needs {FEWEST_TRIALS_FOR_IMPORTANCES} "
                "completed trials, with different scores."
            )
        if len(shares) < 2:
            return ""
        names = [name for name, share in shares.items() if share >= _LEAST_IMPORTANCE] or list(
            shares
        )
        most = listed(f"{name} ({percent(shares[name])})" for name in names[:_MOST_NAMED])
        return f"Of the {len(shares)} parameters, what mattered most was {most}."

    def bounds(self) -> str:
        return describe_bounds(self.result.at_bounds)

    def unscored(self) -> str:
        result = self.result
        parts = [
            f"{result.pruned:,} were pruned" if result.pruned else "",
            f"{result.failed:,} failed" if result.failed else "",
        ]
        if not any(parts):
            return ""
        return f"Of the {result.trials:,} trials, {listed(filter(None, parts))}.".replace(
            " 1 were ", " 1 was "
        )

    @property
    def _completed(self) -> int:
        return self.result.trials - self.result.pruned - self.result.failed

    @property
    def _goes_on(self) -> bool:
        """Whether the advice is to keep searching."""
        result = self.result
        if result.forecast is None or result.is_exhausted:
            return False
        is_useful = reaches_min_gain(result.forecast.value, result.min_gain)
        return is_useful or self._completed < FEWEST_TRIALS

    @property
    def _digits(self) -> int:
        return score_digits(self.result)

    def _score(self, value: float) -> str:
        return number(value, self._digits)

    def _size(self, value: float) -> str:
        return number(value, digits_to_show([value], self._digits))
