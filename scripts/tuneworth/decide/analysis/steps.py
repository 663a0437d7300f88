"""Each step's score and gain, each algorithm's, and the curve against time: the decision."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from tuneworth.config.shared import AnalysisSettings
from tuneworth.core.errors import UserError
from tuneworth.decide.analysis.evidence import PROCEDURES, Evidence, Procedure, among
from tuneworth.decide.analysis.intervals import Judge, Scores, Tested
from tuneworth.decide.analysis.verdicts import recommend, rows_to_settle, verdict_on
from tuneworth.decide.choices import Candidate, Choice, Chooser, ranked
from tuneworth.decide.folds import scale_rounds
from tuneworth.decide.records import (
    FINAL,
    AlgorithmResult,
    CurvePoint,
    Decision,
    Estimate,
    Member,
    Recipe,
    Step,
    StepResult,
    Verdict,
)
from tuneworth.decide.scoring import Scoring
from tuneworth.decide.settings import CONSTANT

_CURVE_SHARES = [1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1]
_BETTER_KNOWN = {"classification": ["accuracy", "roc_auc"], "regression": ["r2", "mae"]}
# Where the clock has allowed fewer configurations than these, finding no gain says too little.
_FEWEST_TUNED, _FEWEST_TUNED_OF_ONE = 5, 2


@dataclass(frozen=True, eq=False)
class Analysis:
    name: str
    evidence: Evidence
    settings: AnalysisSettings
    timed: bool

    def decision(self) -> Decision:
        problem = self.evidence.problem
        gain, tuned_enough = self._gain(self._reference, Step.TUNED), self._tuned_enough()
        verdicts = {step: self._verdict(step) for step in self.tested}
        recommended = recommend(verdicts, self._gain, self.settings.min_gain)
        is_open = verdicts[Step.TUNED] == Verdict.UNDECIDED and tuned_enough
        needed = rows_to_settle(gain, self.settings.min_gain, len(problem.rows))
        if recommended == Step.CONSTANT:  # what does not beat the constant is no reason to tune
            verdicts |= {s: Verdict.UNDECIDED for s in verdicts if verdicts[s] == Verdict.TUNE}
        has_half = Step.HALF_ROWS in self.tested
        return Decision(
            dataset=self.name,
            metric=problem.scoring.metric,
            design=problem.design,
            repeats=len(self.evidence.repeats),
            steps={step: self._step(step, verdicts[step]) for step in self.tested},
            recommended=recommended,
            tuned_enough=tuned_enough,
            rows_to_settle=needed if is_open else None,
            doubling=self._gain(Step.HALF_ROWS, Step.BASELINE) if has_half else None,
            other_scores=self._other_scores(self.tested[recommended]),
            algorithms=[self._algorithm(name) for name in self._algorithms],
            curve=list(filter(None, map(self._curve_point, _CURVE_SHARES))),
            failures=self.evidence.failures(),
        )

    @cached_property
    def tested(self) -> dict[Step, Tested]:
        scoring = self.evidence.problem.scoring
        steps = [step for step in Step if step != Step.THRESHOLD or scoring.fits_threshold]
        found = {step: self.evidence.test(PROCEDURES[step]) for step in steps}
        if not found[Step.CONSTANT] or not found[Step.BASELINE]:
            raise UserError(
                f"{scoring.metric} is undefined on some folds of {self.name!r}, which have too "
                "few rows or only one class. Choose another metric, or add rows."
            )
        return {step: tested for step, tested in found.items() if tested}

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.evidence.problem, self.settings.confidence)

    @cached_property
    def _scores(self) -> dict[Step, Scores]:
        return {step: self._judge.scores(tested) for step, tested in self.tested.items()}

    @property
    def _reference(self) -> Step:
        return Step.THRESHOLD if Step.THRESHOLD in self.tested else Step.BASELINE

    @property
    def _algorithms(self) -> list[str]:
        names = dict.fromkeys(one.algorithm for one in self.evidence.candidates)
        return [name for name in names if name != CONSTANT]

    def _gain(self, before: Step, after: Step) -> Estimate:
        if before == after:
            return Estimate.exactly(0)
        return self._judge.gain(self._scores[before], self._scores[after])

    def _compared(self, algorithm: str | None = None) -> list[Candidate]:
        """The configurations that the final choice compared."""
        compared = ranked(self.evidence.repeats[0], FINAL)
        return [one for one in compared if algorithm in (None, one.algorithm)]

    def _tuned_enough(self, algorithm: str | None = None) -> bool:
        fewest = _FEWEST_TUNED_OF_ONE if algorithm else _FEWEST_TUNED
        tuned = sum(not one.is_default for one in self._compared(algorithm))
        return tuned >= (fewest if self.timed else 1)

    def _verdict(self, step: Step) -> Verdict | None:
        if step not in (Step.TUNED, Step.BLEND):
            return None
        return self._verdict_on(self._gain(self._reference, step), self._tuned_enough())

    def _verdict_on(self, gain: Estimate, tuned_enough: bool) -> Verdict:
        verdict = verdict_on(gain, self.settings.min_gain)
        return verdict if tuned_enough or verdict == Verdict.TUNE else Verdict.UNDECIDED

    def _step(self, step: Step, verdict: Verdict | None) -> StepResult:
        is_own_cost = {
            Step.CONSTANT: lambda one: one.algorithm == CONSTANT and one.is_default,
            Step.BASELINE: lambda one: one.is_default,
            Step.THRESHOLD: lambda one: one.is_default,
            Step.HALF_ROWS: lambda one: one.request.half_rows,
        }.get(step, lambda one: not one.request.half_rows)
        procedure = PROCEDURES[Step.BASELINE if step == Step.HALF_ROWS else step]
        return StepResult(
            recipe=self._recipe(self.evidence.final_choice(procedure)),
            score=self._judge.score(self._scores[step]),
            gain=self._gain(self._reference if verdict else Step.BASELINE, step),
            verdict=verdict,
            seconds=_seconds(list(filter(is_own_cost, self.evidence.candidates))),
        )

    def _recipe(self, choice: Choice | None) -> Recipe:
        assert choice  # the final choice validates on more rows than any fold's
        problem = self.evidence.problem
        growth = problem.table_rows / len(problem.rows) / (1 - 1 / problem.design.folds)
        members = [
            Member(
                algorithm=one.algorithm,
                params=one.request.params,
                weight=weight,
                rounds=scale_rounds(
                    [f.rounds for f in one.trial.fits if len(f.held_out) == 1], growth
                ),
            )
            for one, weight in sorted(choice.weights.items(), key=lambda item: -item[1])
        ]
        return Recipe(members=members, threshold=choice.threshold)

    def _other_scores(self, tested: Tested) -> dict[str, float]:
        dataset, repeats = self.evidence.problem.dataset, len(tested.outputs)
        pooled = np.tile(dataset.y, repeats), np.vstack(list(tested.outputs))
        scores = {
            metric: Scoring(metric, dataset).score(*pooled, tested.predictions.ravel())
            for metric in _BETTER_KNOWN[dataset.task]
            if metric != self.evidence.problem.scoring.metric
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
            result = result.but(gain=gain, verdict=self._verdict_on(gain, self._tuned_enough(name)))
        return result.but(default=self._judge.overall(default)) if default else result

    def _curve_point(self, share: float) -> CurvePoint | None:
        """What the steps would have scored with this share of each repeat's trials, by time."""
        early = [_earliest(repeat, share) for repeat in self.evidence.repeats]

        def so_far(procedure: Procedure) -> Tested | None:
            return self.evidence.test(lambda chooser, _: procedure(chooser, early[chooser.repeat]))

        if any(all(one.algorithm == CONSTANT for one in repeat) for repeat in early):
            return None
        if not (tuned := so_far(Chooser.best)) or not (blend := so_far(Chooser.blend)):
            return None
        return CurvePoint(
            share=share,
            seconds=share * _seconds(self.evidence.candidates),
            tuned=self._judge.overall(tuned),
            blend=self._judge.overall(blend),
        )


def _earliest(candidates: list[Candidate], share: float) -> list[Candidate]:
    spent = list(accumulate(one.trial.seconds for one in candidates))
    return [one for one, until in zip(candidates, spent, strict=True) if until <= share * spent[-1]]


def _seconds(candidates: list[Candidate]) -> float:
    return round(sum(one.trial.seconds for one in candidates), 3)
