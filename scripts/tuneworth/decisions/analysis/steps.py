"""Each step's score and gain, each algorithm's, and the curve against time: the decision."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from tuneworth.config.shared import AnalysisSettings
from tuneworth.core.errors import UserError
from tuneworth.decisions.analysis.evidence import PROCEDURES, Evidence, Procedure, among
from tuneworth.decisions.analysis.intervals import JackknifeScores, Judge, Tested
from tuneworth.decisions.analysis.verdicts import recommend, rows_to_settle, verdict_on
from tuneworth.decisions.choices import Candidate, Choice, Chooser, ranked
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.costs import FINAL_FIT_SHARE
from tuneworth.decisions.folds import scale_rounds
from tuneworth.decisions.objective import COST
from tuneworth.decisions.records import (
    FINAL,
    UNCHANGED,
    AlgorithmResult,
    Aside,
    CurvePoint,
    Decision,
    Member,
    Preparation,
    Recipe,
    Step,
    StepResult,
    Verdict,
)
from tuneworth.decisions.scoring import Scoring
from tuneworth.decisions.settings import BASELINE, CONSTANT, DecideSettings
from tuneworth.models.libraries import library_at
from tuneworth.search.spaces import parse_space, space_size
from tuneworth.stats.estimate import Estimate

_CURVE_SHARES = [1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1]
_BETTER_KNOWN = {"classification": ["accuracy", "roc_auc"], "regression": ["r2", "mae"]}
# Where the clock has allowed fewer configurations than these, finding no gain says too little.
_FEWEST_TUNED, _FEWEST_TUNED_OF_ONE = 5, 2


@dataclass(frozen=True, eq=False)
class Analysis:
    name: str
    evidence: Evidence
    settings: AnalysisSettings
    budget: DecideSettings

    def decision(self) -> Decision:
        problem = self.evidence.problem
        gain, tuned_enough = self._gain(self._reference, Step.TUNED), self._tuned_enough()
        verdicts = {step: self._verdict(step) for step in self.tested}
        recommended = recommend(verdicts, self._gain, self._min_gain)
        is_open = verdicts[Step.TUNED] == Verdict.UNDECIDED and tuned_enough
        needed = rows_to_settle(
            gain, self._min_gain, problem.dataset.test_rows or len(problem.rows)
        )
        if recommended == Step.CONSTANT:  # what does not beat the constant is no reason to tune
            verdicts |= {s: Verdict.UNDECIDED for s in verdicts if verdicts[s] == Verdict.TUNE}
        has_half = Step.HALF_ROWS in self.tested
        return Decision(
            dataset=self.name,
            objective=problem.scoring.objective,
            min_gain=self._min_gain,
            has_own_baseline=self.budget.baseline is not None,
            design=problem.design,
            testing=self.evidence.testing(),
            steps={step: self._step(step, verdicts[step]) for step in self.tested},
            recommended=recommended,
            tuned_any=any(
                one.request.number and one.trial.fits for one in self.evidence.candidates
            ),
            tuned_enough=tuned_enough,
            rows_to_settle=needed if is_open else None,
            doubling=self._reported_gain(Step.HALF_ROWS, Step.BASELINE) if has_half else None,
            other_scores=self._other_scores(self.tested[recommended]),
            algorithms=[self._algorithm(name) for name in self._algorithms],
            curve=list(filter(None, map(self._curve_point, _CURVE_SHARES))),
            failures=self.evidence.failures(),
            unweighted=self.evidence.unweighted(),
        )

    @cached_property
    def tested(self) -> dict[Step, Tested]:
        scoring = self.evidence.problem.scoring
        steps = [step for step in Step if step != Step.THRESHOLD or scoring.fits_threshold]
        found = {step: self.evidence.test(PROCEDURES[step]) for step in steps}
        scored = {s: t for s, t in found.items() if t and np.isfinite(self._judge.overall(t))}
        if not scored.keys() >= set(steps) - {Step.HALF_ROWS}:
            raise UserError(
                f"{scoring.objective.name} is undefined on some folds of {self.name!r}, which have "
                "too few rows or only one class. Choose another metric, or add rows."
            )
        return scored

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.evidence.problem, self.settings.confidence)

    @cached_property
    def _scores(self) -> dict[Step, JackknifeScores]:
        return {step: self._judge.scores(tested) for step, tested in self.tested.items()}

    @property
    def _min_gain(self) -> float:
        """Under costs it is a share of what the errors cost before tuning."""
        is_cost = self.evidence.problem.scoring.objective.name == COST
        return self.settings.min_gain * (self._scores[self._reference].overall if is_cost else 1)

    @property
    def _reference(self) -> Step:
        return Step.THRESHOLD if Step.THRESHOLD in self.tested else Step.BASELINE

    @property
    def _algorithms(self) -> list[str]:
        names = dict.fromkeys(one.algorithm for one in self.evidence.candidates)
        return [name for name in names if name != CONSTANT]

    def _gain(self, before: Step, after: Step) -> Estimate:
        if before == after:
            return UNCHANGED
        return self._judge.gain(self._scores[before], self._scores[after])

    def _reported_gain(self, before: Step, after: Step) -> Estimate:
        """A verdict still allows for what one row could change, since the rows may be very few."""
        is_same = self.tested[after].equals(self.tested[before])
        return UNCHANGED if is_same else self._gain(before, after)

    def _compared(self, algorithm: str | None = None) -> list[Candidate]:
        """The configurations that the final choice compared."""
        compared = ranked(self.evidence.repeats[0], FINAL)
        return [one for one in compared if algorithm in (None, one.algorithm)]

    def _tuned_enough(self, algorithm: str | None = None) -> bool:
        fewest = _FEWEST_TUNED_OF_ONE if algorithm else _FEWEST_TUNED
        tuned = sum(not one.is_default for one in self._compared(algorithm))
        learners = [one for one in self.evidence.learners if algorithm in (None, one.name)]
        possible = sum(space_size(parse_space(one.space)) for one in learners if one.space)
        return tuned >= (1 if self.budget.trials else max(min(fewest, possible), 1))

    def _verdict(self, step: Step) -> Verdict | None:
        if step not in (Step.TUNED, Step.BLEND):
            return None
        return self._verdict_on(self._gain(self._reference, step), self._tuned_enough())

    def _verdict_on(self, gain: Estimate, tuned_enough: bool) -> Verdict:
        verdict = verdict_on(gain, self._min_gain)
        return verdict if tuned_enough or verdict == Verdict.TUNE else Verdict.UNDECIDED

    def _step(self, step: Step, verdict: Verdict | None) -> StepResult:
        is_own_cost = {
            Step.CONSTANT: lambda one: one.algorithm == CONSTANT and one.is_default,
            Step.BASELINE: lambda one: one.is_default,
            Step.THRESHOLD: lambda one: one.is_default,
            Step.HALF_ROWS: lambda one: one.request.aside == Aside.HALF_ROWS,
        }.get(step, lambda one: not one.request.aside)
        procedure = PROCEDURES[Step.BASELINE if step == Step.HALF_ROWS else step]
        return StepResult(
            recipe=self._recipe(self.evidence.final_choice(procedure)),
            score=self._judge.score(self._scores[step]),
            gain=self._reported_gain(self._reference if verdict else Step.BASELINE, step),
            verdict=verdict,
            seconds=_seconds(list(filter(is_own_cost, self.evidence.candidates))),
        )

    def _recipe(self, choice: Choice | None) -> Recipe:
        assert choice  # the final choice validates on more rows than any fold's
        rows = self._final_rows(choice)
        growth = rows / self.evidence.problem.fitted_rows
        members = [
            self._member(one, weight, growth)
            for one, weight in sorted(choice.weights.items(), key=lambda item: -item[1])
        ]
        return Recipe(members=members, rows=rows, threshold=choice.threshold)

    def _member(self, candidate: Candidate, weight: float, growth: float) -> Member:
        fits, dataset = candidate.test_fits, self.evidence.problem.dataset
        name, params = candidate.algorithm, candidate.request.params
        rounds = scale_rounds([fit.rounds for fit in fits], growth)
        member = Member(algorithm=name, params=params, weight=weight, rounds=rounds)
        if name == CONSTANT:
            return member
        if name == BASELINE:  # only its fits have found out what it cannot take
            preparations = [fit.preparation or Preparation() for fit in fits]
            return member.but(
                preparation=max(preparations, key=lambda one: (one.helps, one.refused_columns))
            )
        learner = next(one for one in self.evidence.learners if one.name == name)
        configuration = Configuration(learner, params, 0, rounds)
        settings = library_at(learner.class_path).telling(configuration.arguments(dataset))
        return member.but(settings=settings, preparation=configuration.preparation(dataset))

    def _final_rows(self, choice: Choice) -> int:
        """All rows or, where the budget has no room for those, half or a quarter of them."""
        problem, rows = self.evidence.problem, self.evidence.problem.table_rows
        while rows > problem.design.rows:
            seconds = sum(one.seconds_to_fit(rows / problem.fitted_rows) for one in choice.weights)
            if seconds <= FINAL_FIT_SHARE * 60 * self.budget.minutes:
                break
            rows = max(rows // 2, problem.design.rows)
        return rows

    def _other_scores(self, tested: Tested) -> dict[str, float]:
        problem = self.evidence.problem
        scores = {
            name: self._judge.overall(tested, Scoring.by_name(name, problem.dataset))
            for name in _BETTER_KNOWN[problem.dataset.task]
            if name != problem.scoring.objective.name
        }
        return {metric: score for metric, score in scores.items() if np.isfinite(score)}

    def _algorithm(self, name: str) -> AlgorithmResult:
        result = AlgorithmResult(
            algorithm=name,
            configurations=len(self._compared(name)),
            seconds=_seconds([one for one in self.evidence.candidates if one.algorithm == name]),
        )
        default = self.evidence.test(among(lambda one: one.algorithm == name and one.is_default))
        tuned = self.evidence.test(among(lambda one: one.algorithm == name))
        if tuned and result.configurations > bool(default):
            result = result.but(tuned=self._judge.overall(tuned))
        if default and tuned and result.tuned is not None:
            gain = self._judge.gain(self._judge.scores(default), self._judge.scores(tuned))
            verdict = self._verdict_on(gain, self._tuned_enough(name))
            result = result.but(gain=UNCHANGED if tuned.equals(default) else gain, verdict=verdict)
        return result.but(default=self._judge.overall(default)) if default else result

    def _curve_point(self, share: float) -> CurvePoint | None:
        """What the steps would have scored with this share of each repeat's trials."""
        early = [
            _earliest(repeat, share, not self.budget.trials) for repeat in self.evidence.repeats
        ]

        def so_far(procedure: Procedure) -> Tested | None:
            return self.evidence.test(lambda chooser, _: procedure(chooser, early[chooser.repeat]))

        if any(all(one.algorithm == CONSTANT for one in repeat) for repeat in early):
            return None
        if not (tuned := so_far(Chooser.best)) or not (blend := so_far(Chooser.blend)):
            return None
        return CurvePoint(
            share=share,
            seconds=sum(map(_seconds, early)),
            tuned=self._judge.overall(tuned),
            blend=self._judge.overall(blend),
        )


def _earliest(candidates: list[Candidate], share: float, by_time: bool) -> list[Candidate]:
    """By time, or by the count of fits where the result must reproduce."""
    spent = list(accumulate(c.trial.seconds if by_time else len(c.trial.fits) for c in candidates))
    return [one for one, until in zip(candidates, spent, strict=True) if until <= share * spent[-1]]


def _seconds(candidates: list[Candidate]) -> float:
    return round(sum(one.trial.seconds for one in candidates), 3)
