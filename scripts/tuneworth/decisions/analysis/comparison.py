"""The steps on the tested rows: each one's score, and the gain of any over any other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuneworth.config.shared import AnalysisSettings
from tuneworth.decisions.analysis.evidence import PROCEDURES, Evidence, Procedure
from tuneworth.decisions.analysis.intervals import JackknifeScores, Judge, Tested
from tuneworth.decisions.objective import COST
from tuneworth.decisions.records import OWN_STEPS, UNCHANGED, Step
from tuneworth.decisions.settings import BASELINE
from tuneworth.stats.estimate import Estimate

# A step that is tested on few rows often leads by luck, and a blend seldom loses on new ones. So it
# stays the best unless it trails by this share of the interval's margin: about one standard error,
# or two by a metric that goes with the squared error, by which it is blended.
_CLEAR_LEAD, _CLEAR_LEAD_BY_SQUARES = 1 / 3, 2 / 3
_LIKE_SQUARES = ("r2", "rmse", "brier_skill", "roc_auc")


@dataclass(frozen=True, eq=False)
class Comparison:
    evidence: Evidence
    settings: AnalysisSettings

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.evidence.problem, self.settings.confidence)

    @cached_property
    def steps(self) -> list[Step]:
        """Those that the metric and the trials call for."""
        applies = {
            Step.THRESHOLD: self.evidence.problem.scoring.fits_threshold,
            Step.BASELINE_TUNED: self.evidence.count_tuned(BASELINE) > 0,
        }
        return [step for step in Step if applies.get(step, True)]

    @cached_property
    def tested(self) -> dict[Step, Tested]:
        """Without any that has no score."""
        found = {step: self.evidence.test(PROCEDURES[step]) for step in self.steps}
        return {s: one for s, one in found.items() if one and np.isfinite(self.judge.overall(one))}

    @cached_property
    def scores(self) -> dict[Step, JackknifeScores]:
        return {step: self.judge.scores(tested) for step, tested in self.tested.items()}

    @property
    def reference(self) -> Step:
        """The step that tuning and blending have to beat."""
        return Step.THRESHOLD if Step.THRESHOLD in self.steps else Step.BASELINE

    @property
    def scale(self) -> float:
        """Under costs, a gain counts as a share of what the errors cost before tuning."""
        return self.scores[self.reference].overall if self.judge.objective.name == COST else 1

    @property
    def min_gain(self) -> float:
        return self.settings.min_gain * self.scale

    def gain(self, before: Step, after: Step) -> Estimate:
        return self.judge.gain(self.scores[before], self.scores[after])

    def reported_gain(self, before: Step, after: Step) -> Estimate:
        """A verdict still allows for what one row could change, since the rows may be very few."""
        is_same = self.tested[after].equals(self.tested[before])
        return UNCHANGED if is_same else self.gain(before, after)

    def gain_between(self, before: Procedure, after: Procedure) -> Estimate | None:
        """For procedures that are no steps. None if either has no score."""
        first, second = self.evidence.test(before), self.evidence.test(after)
        if not (
            first and second and np.isfinite([*map(self.judge.overall, (first, second))]).all()
        ):
            return None
        if first.equals(second):
            return UNCHANGED
        return self.judge.gain(self.judge.scores(first), self.judge.scores(second))

    @cached_property
    def models(self) -> list[Step]:
        """The steps that can be recommended in the constant's place, from the simplest on."""
        return [step for step in self.steps if step not in (Step.CONSTANT, Step.HALF_ROWS)]

    @cached_property
    def leader(self) -> Step:
        """The one with the best estimate."""
        return max(self.models, key=lambda step: self.gain(Step.BLEND, step).value)

    @cached_property
    def best(self) -> Step:
        lead = self.gain(Step.BLEND, self.leader)
        share = (
            _CLEAR_LEAD_BY_SQUARES if self.judge.objective.name in _LIKE_SQUARES else _CLEAR_LEAD
        )
        is_clear = lead.value > share * (lead.margin or 0)
        is_useless = self.gain(Step.CONSTANT, Step.BLEND).value <= 0
        return self.leader if is_clear or is_useless else Step.BLEND

    def simplest_near_the_best(self) -> Step:
        behind = {step: self.gain(step, self.leader).value for step in self.models}
        return next(step for step in self.models if behind[step] < max(self.min_gain, 1e-12))

    @cached_property
    def beats_constant(self) -> bool:
        """Whether that is shown, and not merely estimated."""
        steps = dict.fromkeys([self.reference, self.best])
        return any((self.gain(Step.CONSTANT, step).low or 0) > 0 for step in steps)

    def recommended(self, is_simple: bool, has_own_baseline: bool) -> Step:
        if self.gain(Step.CONSTANT, self.best).value <= 0:
            return Step.CONSTANT
        simplest = self.simplest_near_the_best()
        # To replace a model in use has a cost, and so takes a gain that is worth having.
        keeps_own = has_own_baseline and simplest in OWN_STEPS
        return simplest if is_simple or keeps_own else self.best
