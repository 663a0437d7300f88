"""The trials so far, and from those the requests that could come next."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field

from tuneworth.core.seeds import canonical
from tuneworth.core.status import OK
from tuneworth.core.struct import Params
from tuneworth.decisions.choices import Candidate, ranked
from tuneworth.decisions.problem import Problem
from tuneworth.decisions.records import FINAL, Aside, Request
from tuneworth.decisions.settings import BASELINE, CONSTANT, Learner
from tuneworth.decisions.train.search import propose

Order = tuple[Learner, Request]


@dataclass
class History:
    problem: Problem
    finished: list[Candidate]
    running: list[Order] = field(default_factory=list)

    def folds(self, repeat: int) -> list[int]:
        """The final choice is made on the first repeat."""
        return [*self.problem.folds(repeat).tested, *[FINAL] * (repeat == 0)]

    def of(self, repeat: int, learner: Learner | None = None) -> list[Candidate]:
        return [
            one
            for one in self.finished
            if one.request.repeat == repeat and (not learner or one.algorithm == learner.name)
        ]

    def can_answer(self, learners: list[Learner]) -> bool:
        """Whether the constant, the user's baseline if there is one, and some model have run."""
        ended = {one.algorithm for one in self.finished}
        fitted = {one.algorithm for one in self.finished if one.trial.status == OK}
        needed = {CONSTANT, BASELINE} & {one.name for one in learners}
        return needed <= ended and bool(fitted - {CONSTANT})

    def has_failed_baseline(self) -> bool:
        """Without the user's model no gain can be measured, and further trials are of no use."""
        own = (one for one in self.finished if one.algorithm == BASELINE and one.is_default)
        return any(one.trial.status != OK and one.request.repeat == 0 for one in own)

    def find(self, order: Order) -> Candidate | None:
        learner, request = order
        return next((c for c in self.of(request.repeat, learner) if c.request == request), None)

    def fixed(
        self, learner: Learner, repeat: int, number: int = 0, aside: Aside | None = None
    ) -> Order:
        """The defaults, or an entry of the portfolio. All folds ask for those alike."""
        params = learner.portfolio[number - 1] if number else {}
        request = self._request(repeat, number, params, self.folds(repeat))
        return learner, request.but(aside=aside) if aside else request

    def asides(self, learner: Learner, repeat: int) -> list[Order]:
        return [self.fixed(learner, repeat, aside=Aside.HALF_ROWS)]

    def next_number(self, learner: Learner, repeat: int, fold: int) -> int:
        """The first of the search that the fold lacks, so that a lost record is made again."""
        asked = {c.request.number for c in self.of(repeat, learner) if fold in c.request.folds}
        return next(n for n in itertools.count(len(learner.portfolio) + 1) if n not in asked)

    def searches(self, learner: Learner, repeat: int, folds: list[int]) -> list[Order]:
        """The next trial of those folds that are furthest behind. Each goes by its own scores."""
        numbers = {fold: self.next_number(learner, repeat, fold) for fold in folds}
        proposals = {fold: self._propose(learner, repeat, fold, numbers[fold]) for fold in folds}
        number = min((numbers[fold] for fold in folds if proposals[fold]), default=0)
        askers = defaultdict(list)
        for fold in folds:
            if proposals[fold] and numbers[fold] == number:
                askers[canonical(proposals[fold])].append(fold)
        return [
            (learner, self._request(repeat, number, proposals[same[0]] or {}, same))
            for same in askers.values()
        ]

    def _propose(self, learner: Learner, repeat: int, fold: int, number: int) -> Params | None:
        own = [one for one in self.of(repeat, learner) if fold in one.request.folds]
        own = [one for one in own if one.request.number < number]
        tuned = ranked([one for one in own if one.request.params], fold)
        best = tuned[0].request.params if tuned else {}
        return propose(learner, number, best, [c.request.params for c in own], self.problem.seed)

    def _request(self, repeat: int, number: int, params: Params, folds: list[int]) -> Request:
        design = self.problem.design
        return Request(design=design, repeat=repeat, number=number, params=params, folds=folds)
