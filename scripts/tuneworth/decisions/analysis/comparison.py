"""Compare the steps on held-out rows: each one's score, and the gain of any over any other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuneworth.decisions.analysis.cv_results import CVResults
from tuneworth.decisions.analysis.jackknife import Jackknife, JackknifeScores, OutOfFoldPredictions
from tuneworth.decisions.analysis.procedures import Procedure
from tuneworth.decisions.objective import COST
from tuneworth.decisions.records import POSTPROCESSED_STEPS, UNCHANGED, USER_MODEL_STEPS, Step
from tuneworth.decisions.settings import BASELINE
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.settings import AnalysisSettings

# A step that is scored on few rows often leads by luck, and an ensemble seldom loses on new rows.
# So the ensemble stays the best unless it trails by this share of the interval's margin. That is
# about one standard error, or two under a metric like the squared error, by which it is built.
_CLEAR_LEAD, _CLEAR_LEAD_BY_SQUARES = 1 / 3, 2 / 3
_LIKE_SQUARES = ("r2", "rmse", "brier_skill", "roc_auc")


@dataclass(frozen=True, eq=False)
class StepComparison:
    results: CVResults
    settings: AnalysisSettings

    @cached_property
    def jackknife(self) -> Jackknife:
        return Jackknife(self.results.problem, self.settings.confidence)

    @cached_property
    def postprocessed_step(self) -> Step | None:
        """The step that gives the baseline a threshold or an adjustment, if there is one."""
        return None if self.results.has_frozen_baseline else self.results.problem.postprocessor.step

    @cached_property
    def reference(self) -> Step:
        """The step that tuning has to beat: the baseline, with any postprocessing that helps it."""
        step = self.postprocessed_step
        return step if step and self.gain(Step.BASELINE, step).value >= 0 else Step.BASELINE

    @cached_property
    def steps(self) -> list[Step]:
        """The steps that the metric and the trials call for."""
        unused = {step for step in POSTPROCESSED_STEPS if step != self.postprocessed_step}
        if not self.results.count_tuned(BASELINE):
            unused.add(Step.BASELINE_TUNED)
        return [step for step in Step if step not in unused]

    @cached_property
    def predicted(self) -> dict[Step, OutOfFoldPredictions]:
        """The held-out predictions of each step that has a score."""
        found = {
            step: self.results.evaluate(self.results.procedure_of(step)) for step in self.steps
        }
        return {
            step: predicted
            for step, predicted in found.items()
            if predicted and np.isfinite(self.jackknife.overall(predicted))
        }

    @cached_property
    def scores(self) -> dict[Step, JackknifeScores]:
        return {
            step: self.jackknife.scores(predicted) for step, predicted in self.predicted.items()
        }

    @property
    def scale(self) -> float:
        """Under costs, `min_gain` is a share of this: what the errors cost before tuning."""
        return self.scores[self.reference].overall if self.jackknife.objective.name == COST else 1

    @property
    def min_gain(self) -> float:
        return self.settings.min_gain * self.scale

    def gain(self, before: Step, after: Step) -> Estimate:
        return self.jackknife.gain(self.scores[before], self.scores[after])

    def reported_gain(self, before: Step, after: Step) -> Estimate:
        """Return the gain, or `UNCHANGED` if both steps made the very same predictions."""
        is_same = self.predicted[after].equals(self.predicted[before])
        return UNCHANGED if is_same else self.gain(before, after)

    def gain_between(self, before: Procedure, after: Procedure) -> Estimate | None:
        """Return the gain between two procedures, or None if either has no score."""
        first = self.results.evaluate(before)
        second = self.results.evaluate(after) if first else None
        if not (
            first and second and np.isfinite([*map(self.jackknife.overall, (first, second))]).all()
        ):
            return None
        if first.equals(second):
            return UNCHANGED
        return self.jackknife.gain(self.jackknife.scores(first), self.jackknife.scores(second))

    @cached_property
    def models(self) -> list[Step]:
        """The steps that compete with the constant to be recommended, from the simplest on."""
        barred = {Step.CONSTANT, Step.HALF_ROWS}
        if self.results.has_frozen_baseline:
            barred.add(Step.BASELINE)
        return [step for step in self.steps if step not in barred]

    @cached_property
    def highest_scoring(self) -> Step:
        return max(self.models, key=lambda step: self.gain(Step.BLEND, step).value)

    @cached_property
    def best(self) -> Step:
        """The ensemble, unless another step clearly scores higher."""
        lead = self.gain(Step.BLEND, self.highest_scoring)
        is_like_squares = self.jackknife.objective.name in _LIKE_SQUARES
        share = _CLEAR_LEAD_BY_SQUARES if is_like_squares else _CLEAR_LEAD
        is_clear = lead.value > share * (lead.margin or 0)
        is_useless = self.gain(Step.CONSTANT, Step.BLEND).value <= 0
        return self.highest_scoring if is_clear or is_useless else Step.BLEND

    def simplest_near_the_best(self) -> Step:
        behind = {step: self.gain(step, self.highest_scoring).value for step in self.models}
        return next(step for step in self.models if behind[step] < max(self.min_gain, 1e-12))

    def is_shown_to_beat_constant(self, step: Step) -> bool:
        return self.jackknife.is_shown_to_gain(self.scores[Step.CONSTANT], self.scores[step])

    @cached_property
    def beats_constant(self) -> bool:
        return any(map(self.is_shown_to_beat_constant, {self.reference, self.best}))

    def recommended(self, is_simple: bool) -> Step:
        if self.gain(Step.CONSTANT, self.best).value <= 0:
            return Step.CONSTANT
        simplest = self.simplest_near_the_best()
        # Replacing a model that is in use has a cost, and so takes the minimum useful gain.
        keeps_own = BASELINE in self.results.learners and simplest in USER_MODEL_STEPS
        return simplest if is_simple or keeps_own else self.best
