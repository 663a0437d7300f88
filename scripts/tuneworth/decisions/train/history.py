"""The trials so far, and the requests for new trials that follow from them."""

import itertools
from dataclasses import dataclass, field

from tuneworth.core.struct import Params
from tuneworth.decisions.problem import CVProblem
from tuneworth.decisions.records import TrialSpec
from tuneworth.decisions.selection import CandidateModel, TrialResult, best_candidate
from tuneworth.decisions.settings import BASELINE, CONSTANT, Learner
from tuneworth.decisions.train.search import propose
from tuneworth.decisions.user_model.ranges import grown_space
from tuneworth.search import WORST, contract


@dataclass(frozen=True, eq=False)
class TrialRequest:
    learner: Learner
    spec: TrialSpec
    incumbent: CandidateModel | None = None  # The trial is pruned if it falls far behind this.


@dataclass
class TrialHistory:
    problem: CVProblem
    finished: list[TrialResult]
    running: list[TrialRequest] = field(default_factory=list)

    def of(self, learner: Learner) -> list[TrialResult]:
        return [trial for trial in self.finished if trial.algorithm == learner.name]

    def running_of(self, learner: Learner) -> list[TrialSpec]:
        return [request.spec for request in self.running if request.learner.name == learner.name]

    def can_answer(self, learners: list[Learner]) -> bool:
        """Return whether the constant, any model of the user's, and some model have been scored."""
        ended = {trial.algorithm for trial in self.finished}
        scored = {trial.algorithm for trial in self.finished if trial.succeeded}
        needed = {CONSTANT, BASELINE} & {learner.name for learner in learners}
        return needed <= ended and bool(scored - {CONSTANT})

    def has_failed_baseline(self) -> bool:
        """Return whether the user's model failed as it was given, so no gain can be measured."""
        own = (trial for trial in self.finished if trial.algorithm == BASELINE and trial.is_default)
        return any(not trial.succeeded for trial in own)

    def find(self, request: TrialRequest) -> TrialResult | None:
        return next(
            (trial for trial in self.of(request.learner) if trial.spec == request.spec), None
        )

    def has_begun(self, request: TrialRequest) -> bool:
        """Return whether this trial has been run, or is running."""
        return bool(self.find(request)) or request.spec in self.running_of(request.learner)

    def fixed_request(self, learner: Learner, number: int = 0) -> TrialRequest:
        """Return the request for the defaults, or for this portfolio entry, counted from 1."""
        spec = self._spec(number, learner.portfolio[number - 1] if number else {})
        return TrialRequest(
            learner, spec.but(preset=True) if learner.preset and not number else spec
        )

    def ablation_request(self, learner: Learner, **kind: bool) -> TrialRequest:
        return TrialRequest(learner, self._spec(0, {}).but(**kind))

    def incumbent_of(self, learner: Learner) -> CandidateModel | None:
        return best_candidate(self.of(learner))

    def next_number(self, learner: Learner) -> int:
        """Return the first trial number that the search lacks, so that a lost trial is rerun."""
        specs = [*(trial.spec for trial in self.of(learner)), *self.running_of(learner)]
        taken = {spec.number for spec in specs}
        return next(n for n in itertools.count(len(learner.portfolio) + 1) if n not in taken)

    def sampled_request(self, learner: Learner) -> TrialRequest | None:
        """Return the search's next trial, or None if its space has nothing left."""
        number = self.next_number(learner)
        earlier = [trial for trial in self.of(learner) if trial.spec.number < number]
        earlier.sort(key=lambda trial: trial.spec.number)
        specs = [*(trial.spec for trial in earlier), *self.running_of(learner)]
        taken = [*(spec.params for spec in specs), learner.start]
        points = [(_point_in_space(learner, trial), trial) for trial in earlier]
        scored = [
            contract.Trial(params, _score_to_tell(trial)) for params, trial in points if params
        ]
        searched, incumbent = learner, best_candidate(earlier)
        if learner.name == BASELINE and incumbent:
            searched = learner.but(
                space=grown_space(learner, _point_in_space(learner, incumbent.trial))
            )
        params = propose(searched, number, scored, taken, self.problem.seed)
        return TrialRequest(learner, self._spec(number, params), incumbent) if params else None

    def _spec(self, number: int, params: Params) -> TrialSpec:
        return TrialSpec(design=self.problem.config, number=number, params=params)


def _point_in_space(learner: Learner, trial: TrialResult) -> Params:
    """A library's defaults are no point of the space, but the user's own values are."""
    return learner.start if trial.is_default else trial.spec.params


def _score_to_tell(trial: TrialResult) -> float:
    """A failed trial ranks last, so that the sampler avoids configurations like it."""
    if trial.record.dropped_at is not None:
        return trial.record.dropped_at
    return max((candidate.validation_score() for candidate in trial.candidates), default=WORST)
