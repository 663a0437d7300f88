"""Each step's score, gain and verdict, each algorithm's, and the curve against time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tuneworth.config.shared import AnalysisSettings
from tuneworth.core.errors import UserError
from tuneworth.decisions.analysis.comparison import Comparison
from tuneworth.decisions.analysis.evidence import (
    PROCEDURES,
    Evidence,
    among,
    best_default,
    probe_of,
)
from tuneworth.decisions.analysis.forecast import Forecast
from tuneworth.decisions.analysis.intervals import Tested
from tuneworth.decisions.analysis.recipes import recipe_of
from tuneworth.decisions.choices import Choice, Chooser, Tried
from tuneworth.decisions.materials import own_model
from tuneworth.decisions.own_space import LastStep, set_params_call
from tuneworth.decisions.records import (
    UNCHANGED,
    AlgorithmResult,
    CurvePoint,
    Decision,
    OwnTuning,
    Step,
    StepResult,
)
from tuneworth.decisions.scoring import Scoring
from tuneworth.decisions.settings import BASELINE, CONSTANT, DecideSettings
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.verdict import Judgement, Verdict, judge, rows_to_settle

_CURVE_SHARES = [1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1]
_JUDGED = (Step.BASELINE_TUNED, Step.TUNED, Step.BLEND)
_BETTER_KNOWN = {"classification": ["accuracy", "roc_auc"], "regression": ["r2", "mae"]}


@dataclass(frozen=True, eq=False)
class Analysis:
    name: str
    evidence: Evidence
    settings: AnalysisSettings
    budget: DecideSettings

    def decision(self) -> Decision:
        evidence, comparison = self.evidence, self.comparison
        recommended, has_half = self._recommended(), Step.HALF_ROWS in comparison.tested
        simplest, tested = self._simplest(), comparison.tested[recommended]
        search = replace(self, evidence=evidence.sample) if evidence.sample else self
        without_text = probe_of(best_default, lambda request: request.without_text)
        return Decision(
            dataset=self.name,
            objective=comparison.judge.objective,
            min_gain=comparison.min_gain,
            has_own_baseline=self.budget.baseline is not None,
            design=evidence.problem.design,
            testing=evidence.testing(),
            steps=self._steps,
            recommended=recommended,
            simplest=simplest,
            simplest_behind=self._on_validation.gain(simplest, recommended).value,
            beats_constant=comparison.beats_constant,
            tuned_any=evidence.count_tuned() > 0,
            more_tuning=self._more_tuning(recommended),
            rows_to_settle=self._rows_to_settle(),
            doubling=comparison.reported_gain(Step.HALF_ROWS, Step.BASELINE) if has_half else None,
            other_scores=self._other_scores(tested),
            constant_scores=self._constant_scores(),
            missed_classes=self._missed_classes(tested),
            ruling_rows=list(evidence.ruling_rows),
            own=self._own_tuning(),
            blending=comparison.reported_gain(Step.TUNED, Step.BLEND),
            text=comparison.gain_between(without_text, best_default),
            algorithms=[search._algorithm(name) for name in search._algorithms],
            curve=list(filter(None, map(search._curve_point, _CURVE_SHARES))),
            failures=evidence.failures(),
            unweighted=evidence.unweighted(),
        )

    @cached_property
    def comparison(self) -> Comparison:
        return self._compare(self.evidence)

    @cached_property
    def _on_validation(self) -> Comparison:
        """The one that decides which model is saved, since a test file's rows choose nothing."""
        if self.evidence.problem.folds.test is None:
            return self.comparison
        return self._compare(self.evidence.without_test_file())

    def _compare(self, evidence: Evidence) -> Comparison:
        comparison = Comparison(evidence, self.settings)
        if not comparison.tested.keys() >= {Step.CONSTANT, *comparison.models}:
            raise UserError(
                f"{comparison.judge.objective.name} is undefined on some folds of {self.name!r}, "
                "which have too few rows or only one class. Choose another metric, or add rows."
            )
        return comparison

    def _recommended(self) -> Step:
        has_own = self.budget.baseline is not None
        return self._first_with_its_model(
            self._on_validation.recommended(self.budget.simple, has_own)
        )

    def _simplest(self) -> Step:
        """The simplest single model near the best or, if only a blend is near, the best one."""
        step = self._on_validation.simplest_near_the_best()
        return self._first_with_its_model(Step.TUNED if step == Step.BLEND else step)

    def _first_with_its_model(self, step: Step) -> Step:
        """Tuning may end with a default, and a blend with one member. Those are no other models."""
        recipe = self._steps[step].recipe
        return next(other for other, result in self._steps.items() if result.recipe == recipe)

    @property
    def _algorithms(self) -> list[str]:
        names = dict.fromkeys(one.algorithm for one in self.evidence.trials)
        return [name for name in names if name != CONSTANT]

    @cached_property
    def _steps(self) -> dict[Step, StepResult]:
        return {step: self._step(step) for step in self.comparison.tested}

    def _step(self, step: Step) -> StepResult:
        comparison, is_judged = self.comparison, step in _JUDGED
        procedure = PROCEDURES[Step.BASELINE if step == Step.HALF_ROWS else step]
        choice = self.evidence.final_choice(procedure)
        assert choice  # it validates on more rows than any fold's choice, and those exist
        result = StepResult(
            recipe=recipe_of(choice, self.evidence, self.budget.minutes),
            score=comparison.judge.score(comparison.scores[step]),
            gain=comparison.reported_gain(
                comparison.reference if is_judged else Step.BASELINE, step
            ),
            optimism=None if step == Step.HALF_ROWS else self._optimism(step, choice),
            verdict=None,
            seconds=_seconds([one for one in self.evidence.every_trial if _is_cost_of(step, one)]),
        )
        if not is_judged:
            return result
        expected = self._expected_gain(step)
        verdict, chance = self._judge(
            expected, step == Step.BLEND or self.evidence.count_tuned() > 0
        )
        return result.but(verdict=verdict, chance=chance, expected=expected.value)

    def _optimism(self, step: Step, choice: Choice) -> float | None:
        """By how much the final choice's own score on the folds is too good."""
        as_chosen = self.evidence.test_as_chosen(choice)
        if as_chosen is None or self.evidence.problem.folds.test is not None:
            return None
        excess = self.comparison.judge.overall(as_chosen) - self.comparison.scores[step].overall
        return excess if np.isfinite(excess) else None

    def _expected_gain(self, step: Step) -> Estimate:
        """A blend is judged as it is. Tuning is judged by what a thorough search would gain."""
        gain, tuned = (
            self.comparison.gain(self.comparison.reference, step),
            self.evidence.count_tuned(),
        )
        if step == Step.BLEND or not tuned:
            return gain
        return self._forecast.after_thorough_search(gain)

    def _judge(self, expected: Estimate, was_tuned: bool) -> Judgement:
        if not was_tuned:
            return Judgement(Verdict.UNDECIDED, None)
        comparison = self.comparison
        return judge(
            expected, comparison.min_gain, self.settings.confidence, comparison.beats_constant
        )

    @cached_property
    def _forecast(self) -> Forecast:
        return Forecast.of(self._on_validation)

    def _more_tuning(self, recommended: Step) -> Estimate | None:
        if not self.evidence.count_tuned():
            return None
        behind = self._on_validation.gain(recommended, self._on_validation.best).value
        return self._forecast.more_tuning(max(behind, 0))

    def _rows_to_settle(self) -> int | None:
        """Only where the noise of the rows is all that withholds a verdict."""
        tuned, comparison = self._steps[Step.TUNED], self.comparison
        if (
            tuned.verdict != Verdict.UNDECIDED
            or tuned.chance is None
            or not comparison.beats_constant
        ):
            return None
        problem, gain = self.evidence.problem, self._expected_gain(Step.TUNED)
        rows = problem.dataset.test_rows or len(problem.rows)
        return rows_to_settle(gain, comparison.min_gain, self.settings.confidence, rows)

    def _other_scores(self, tested: Tested) -> dict[str, float]:
        problem = self.evidence.problem
        scores = {
            name: self.comparison.judge.overall(tested, Scoring.by_name(name, problem.dataset))
            for name in _BETTER_KNOWN[problem.dataset.task]
            if name != problem.scoring.objective.name
        }
        return {metric: score for metric, score in scores.items() if np.isfinite(score)}

    def _constant_scores(self) -> dict[str, float]:
        """Of the commonest class. The step `constant` may flag every row, to suit the metric."""
        tested = self.evidence.test(among(lambda one: one.algorithm == CONSTANT, plain=True))
        return self._other_scores(tested) if tested else {}

    def _missed_classes(self, tested: Tested) -> list[int]:
        problem = self.evidence.problem
        rows = problem.folds.rows_of(problem.folds.tested)
        truth = problem.dataset.y[rows]
        right = truth[truth == tested.predictions[rows]]
        return np.setdiff1d(truth, right).tolist() if problem.dataset.labels else []

    def _own_tuning(self) -> OwnTuning | None:
        if (learner := self.evidence.learners.get(BASELINE)) is None:
            return None
        comparison, name = self.comparison, type(LastStep.of(own_model(learner)).estimator).__name__
        own = OwnTuning(estimator=name, has_space=bool(learner.space))
        if (tuned := self._steps.get(Step.BASELINE_TUNED)) is None:
            return own
        return own.but(
            call=set_params_call(learner, tuned.recipe.members[0].params),
            switching=comparison.reported_gain(Step.BASELINE_TUNED, self._best_of_ours),
        )

    @property
    def _best_of_ours(self) -> Step:
        best = self._on_validation.best
        return best if best == Step.TUNED else Step.BLEND

    def _algorithm(self, name: str) -> AlgorithmResult:
        evidence, scorer = self.evidence, self.comparison.judge
        default = evidence.test(among(lambda one: one.algorithm == name and one.is_default))
        count = evidence.count_tuned(name)
        tuned = evidence.test(among(lambda one: one.algorithm == name)) if count else None
        result = AlgorithmResult(
            algorithm=name,
            configurations=len(evidence.configurations(name)),
            seconds=_seconds([one for one in evidence.trials if one.algorithm == name]),
            default=scorer.overall(default) if default else None,
            tuned=scorer.overall(tuned) if tuned else None,
        )
        if not (default and tuned):
            return result
        gain = scorer.gain(scorer.scores(default), scorer.scores(tuned))
        verdict, chance = self._judge(self._forecast.after_thorough_search(gain), True)
        gain = UNCHANGED if tuned.equals(default) else gain
        return result.but(gain=gain, verdict=verdict, chance=chance)

    def _curve_point(self, share: float) -> CurvePoint | None:
        """What the steps would have scored with this share of the trials."""
        early = self.evidence.earliest(share)
        if not early.configurations():
            return None
        if not (tuned := early.test(Chooser.best)) or not (blend := early.test(Chooser.blend)):
            return None
        overall = self.comparison.judge.overall
        return CurvePoint(
            share=share, seconds=_seconds(early.trials), tuned=overall(tuned), blend=overall(blend)
        )


def _is_cost_of(step: Step, tried: Tried) -> bool:
    match step:
        case Step.CONSTANT:
            return tried.algorithm == CONSTANT and tried.is_default
        case Step.BASELINE | Step.THRESHOLD:
            return tried.is_default
        case Step.BASELINE_TUNED:
            return tried.algorithm == BASELINE and not tried.request.is_probe
        case _:
            return tried.request.half_rows == (step == Step.HALF_ROWS)


def _seconds(trials: list[Tried]) -> float:
    return round(sum(one.trial.seconds for one in trials), 3)
