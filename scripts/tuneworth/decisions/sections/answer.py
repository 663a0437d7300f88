"""The answer in about ten lines: one instruction, and then the reasons for it."""

from dataclasses import dataclass

from tuneworth.core.wording import counted, duration, listed
from tuneworth.data.settings import TIME
from tuneworth.decisions.analysis.results import Decided
from tuneworth.decisions.objective import COST, our_objective
from tuneworth.decisions.records import UNCHANGED, Decision, Member, Step, Verdict
from tuneworth.decisions.sections.words import (
    Numbers,
    algorithm_in_sentence,
    baseline_name,
    preparation_of,
    settings_of,
    shares_of,
)
from tuneworth.decisions.settings import BASELINE, CONSTANT
from tuneworth.evidence.sentences import quotation

_SCORED_ROWS = {
    "random folds": "held-out rows",
    "later rows": "later rows",
    "a test file": "the test file",
}
_GUESSING_SCORES = {"brier_skill": 0, "r2": 0, "mcc": 0, "roc_auc": 0.5}


def answer(decided: Decided) -> list[str]:
    """The weightiest reasons come first, since the page's opening may not have room for all."""
    return list(filter(None, _Answer(decided).lines()))


@dataclass(frozen=True)
class _Answer:
    decided: Decided

    @property
    def decision(self) -> Decision:
        return self.decided.decision

    @property
    def numbers(self) -> Numbers:
        return Numbers(self.decision.objective)

    def lines(self) -> list[str]:
        if self.decision.recommended == Step.CONSTANT:
            return [
                self._use_no_model(),
                self._score(),
                self.decided.table.describe_split(),
                self._own_inputs(),
                self._nothing_found(),
                self._columns_left_out(),
            ]
        return [
            *(self._instruction() + self._cut(), self._score()),
            *(self.decided.table.describe_split(), self._own_inputs()),
            *(self._threshold_gain(), self._tuning(), self._blending(), self._more_rows()),
            *(self._columns_left_out(), self._elsewhere(), self._more_time()),
        ]

    def _columns_left_out(self) -> str:
        columns = self.decided.table.describe_columns_left_out()
        remedy = " To use an identifier after all, name it with --keep." * ("identifier" in columns)
        return columns and f"Columns left out: {columns}.{remedy}"

    def _use_no_model(self) -> str:
        target = self.decided.table.target
        none = "neither yours nor another" if self.decision.has_own_baseline else "none"
        return f"Use no model: {none} predicts “{target}” clearly better than a constant guess."

    def _instruction(self) -> str:
        result = self.decision.steps[self.decision.recommended]
        members, is_proven = result.recipe.members, result.verdict == Verdict.TUNE
        if len(members) > 1:
            model = f"the saved blend of {len(members)} models: {shares_of(result.recipe)}"
        else:
            model = _model(members[0])
        is_settled = self.decision.steps[Step.TUNED].verdict == Verdict.KEEP
        if members[0].algorithm == BASELINE and len(members) == 1:
            return "Keep your model." if is_settled else "For now, keep your model."
        if self.decision.has_own_baseline:
            return f"Replace your model with {model}." if is_proven else f"Try {model}."
        if result.verdict is None:
            return f"Keep the defaults: use {model}." if is_settled else f"For now, use {model}."
        is_tuned = is_proven and len(members) == 1 and members[0].params
        return f"Tune: use {model}." if is_tuned else f"Use {model}."

    def _cut(self) -> str:
        table = self.decided.table
        threshold = self.decision.steps[self.decision.recommended].recipe.threshold
        if threshold is None or table.positive is None:
            return ""
        return f" Predict “{table.labels[table.positive]}” from a probability of {threshold:g}."

    def _score(self) -> str:
        objective, numbers = self.decision.objective, self.numbers
        score = self.decision.steps[self.decision.recommended].score
        rows = _SCORED_ROWS[self.decision.testing.on]
        text = f"On {rows}, {numbers.name} is {numbers.score(score.value)}"
        text += "" if score.low is None else f" ({numbers.score_range(score)})"
        if (guess := _GUESSING_SCORES.get(objective.name)) is not None:
            text += f", where {guess:g} is guessing and 1 is perfect"
        others = [
            f"{Numbers(known).name} {Numbers(known).score(value)}"
            for name, value in self.decision.other_scores.items()
            if (known := our_objective(name))
        ]
        text += f". It has {listed(others)}." if others else "."
        has_unit = objective.gain == "relative" or objective.name == COST
        return text + f" A gain is the {numbers.gain_unit}." * has_unit

    def _own_inputs(self) -> str:
        """Where the user's model did not get the same columns as the others, or not as they are."""
        if not self.decision.has_own_baseline:
            return ""
        (own,) = self.decision.steps[Step.BASELINE].recipe.members
        said = []
        if own.preparation.helps:
            said.append(
                f"Your model cannot take the table as it is, so it got {preparation_of(own)}."
            )
        if more := own.preparation.more_columns:
            names = listed(f"“{name}”" for name in more)
            said.append(f"Your model also got {names}, which the others leave out.")
        if refused := own.preparation.refused_columns:
            said.append(f"Your model was fitted without {listed(f'“{name}”' for name in refused)}.")
        return " ".join(said)

    def _gain(self, step: Step) -> str:
        return self.numbers.gain_with_range(self.decision.steps[step].gain)

    def _is_unchanged(self, step: Step) -> bool:
        return self.decision.steps[step].gain == UNCHANGED

    def _threshold_gain(self) -> str:
        if Step.THRESHOLD not in self.decision.steps:
            return ""
        if self._is_unchanged(Step.THRESHOLD):
            return "Fitting a threshold changed no held-out prediction."
        return (
            f"Moving the threshold gained {self._gain(Step.THRESHOLD)} over "
            f"{baseline_name(self.decision)}. The gains below come on top of that."
        )

    def _effort(self) -> str:
        tried = [one.configurations for one in self.decision.algorithms if one.configurations]
        return f"{counted(sum(tried), 'configuration')} of {counted(len(tried), 'algorithm')}"

    def _tuning(self) -> str:
        decision, beaten = self.decision, baseline_name(self.decision)
        if not decision.has_own_baseline:
            default = decision.steps[decision.reference].recipe.members[0].algorithm
            beaten += f" ({algorithm_in_sentence(default)})"
        if not decision.tuned_any:
            return self._nothing_tuned()
        if self._is_unchanged(Step.TUNED):
            found = f"Tuning changed nothing: after {self._effort()}, every fold kept {beaten}."
        else:
            found = f"Tuning gained {self._gain(Step.TUNED)} over {beaten}, in {self._effort()}."
        return f"{found} {self._verdict()}"

    def _nothing_tuned(self) -> str:
        decision = self.decision
        remedy = f"give it more {self.decided.budget}" + ", and see the failures" * bool(
            decision.failures
        )
        text = f"Nothing was tuned, so whether tuning pays is unknown: {remedy}."
        if self._is_unchanged(Step.TUNED):
            return text
        gain = self._gain(Step.TUNED)
        return f"{text} Choosing among the defaults gained {gain} over {baseline_name(decision)}."

    def _verdict(self) -> str:
        decision, tuned = self.decision, self.decision.steps[Step.TUNED]
        if tuned.verdict == Verdict.KEEP:
            if self._is_unchanged(Step.TUNED):
                return "So tuning does not pay."
            return f"That is less than the {decision.min_gain:.2g} worth having."
        if tuned.verdict == Verdict.TUNE:
            if tuned.recipe == decision.steps[decision.reference].recipe:
                return "So tuning paid on the folds, though on all rows it ends with that model."
            if decision.has_own_baseline and not (chosen := tuned.recipe.members[0]).params:
                name = algorithm_in_sentence(chosen.algorithm)
                return f"So another model pays, though the final choice is {name}, untuned."
            return "So tuning pays."
        if not decision.tuned_enough:
            return f"That is too few to tell whether it pays: give it more {self.decided.budget}."
        if (rows := decision.rows_to_settle) is None:
            return "Whether it pays is undecided."
        if decision.testing.on == "a test file":
            return f"Whether it pays is undecided: about {rows:,} test rows would settle it."
        remedy = ", so give it more minutes" * (rows <= self.decided.table.rows and self._is_cut)
        return f"Whether it pays is undecided: about {rows:,} rows would settle it{remedy}."

    @property
    def _is_cut(self) -> bool:
        return self.decision.design.rows < self.decided.table.training_rows

    def _blending(self) -> str:
        decision = self.decision
        if self._is_unchanged(Step.BLEND):
            return f"Blending changed nothing: every fold kept {baseline_name(decision)} alone."
        is_proven = decision.steps[Step.BLEND].verdict == Verdict.TUNE
        is_a_bet = decision.recommended == Step.BLEND and not is_proven
        doubt = ": the best bet, though not a proven gain" * is_a_bet
        return f"Blending gained {self._gain(Step.BLEND)} over {baseline_name(decision)}{doubt}."

    def _more_rows(self) -> str:
        decision = self.decision
        if (doubling := decision.doubling) is None or doubling == UNCHANGED:
            return ""
        half = round(decision.testing.fitted_rows / 2)
        to_beat = max(decision.steps[Step.TUNED].gain.value, decision.min_gain)
        is_more = (doubling.low or 0) > 0 and doubling.value > to_beat and not self._is_cut
        moral = ": more data is worth more than tuning" * (is_more and decision.tuned_enough)
        gain = self.numbers.gain_with_range(doubling)
        older = ", with older ones," * (self.decided.table.splitter == TIME)
        whose = " for your model" * decision.has_own_baseline
        return f"Doubling the fitted rows from {half:,}{older} gained {gain}{whose}{moral}."

    def _elsewhere(self) -> str:
        decision, table = self.decision, self.decided.table
        if decision.steps[Step.TUNED].verdict != Verdict.UNDECIDED or not decision.tuned_enough:
            return ""
        default = decision.steps[decision.reference].recipe.members[0].algorithm
        return quotation(default, table.task, table.training_rows)

    def _more_time(self) -> str:
        if len(self.decision.curve) < 2:
            return ""
        half, whole = self.decision.curve[-2:]
        cost = f"The trials took {duration(whole.seconds)} of CPU time, over all cores."
        if not self.decision.tuned_any:
            return cost
        if self.decision.recommended == Step.BLEND:
            subject, scores = "blend", (half.blend, whole.blend)
        else:
            subject, scores = "tuned model", (half.tuned, whole.tuned)
        before, after = map(self.numbers.score, scores)
        if before == after:
            return f"{cost} The last half of that time added nothing."
        return f"{cost} The last half of that time took the {subject} from {before} to {after}."

    def _nothing_found(self) -> str:
        decision = self.decision
        steps = (decision.reference, Step.TUNED, Step.BLEND)
        first, tuned, blend = (self.numbers.score(decision.steps[s].score.value) for s in steps)
        tuning = f", tuning {tuned}" * decision.tuned_any
        remedy = "Look for better columns, or more rows."
        if self._is_cut or not decision.tuned_enough:
            remedy = f"Give it more {self.decided.budget}, or look for better columns."
        return (
            f"In {self._effort()}, {baseline_name(decision)} scored {first}{tuning} and "
            f"blending {blend}. {remedy}"
        )


def _model(member: Member) -> str:
    name = algorithm_in_sentence(member.algorithm)
    if member.algorithm == CONSTANT:
        return name
    settings, inputs = settings_of(member), preparation_of(member)
    if member.params:
        name += f" with {settings}"
    else:
        name += f" as it comes, but for {settings}" if settings else " as it comes"
    return f"{name}, on {inputs}" if inputs else name
