"""The trials so far, and from those the requests that could come next."""

import itertools
from dataclasses import dataclass, field

from tuneworth.core.status import OK
from tuneworth.core.struct import Params
from tuneworth.decisions.choices import Candidate, Tried, ranked
from tuneworth.decisions.problem import Problem
from tuneworth.decisions.records import Request
from tuneworth.decisions.settings import BASELINE, CONSTANT, Learner
from tuneworth.decisions.train.search import propose
from tuneworth.search import WORST, contract


@dataclass(frozen=True, eq=False)
class Order:
    learner: Learner
    request: Request
    rival: Candidate | None = None  # the trial is dropped if it falls hopelessly behind this


@dataclass
class History:
    problem: Problem
    finished: list[Tried]
    running: list[Order] = field(default_factory=list)

    def of(self, learner: Learner) -> list[Tried]:
        return [one for one in self.finished if one.algorithm == learner.name]

    def can_answer(self, learners: list[Learner]) -> bool:
        """Whether the constant, the user's baseline if there is one, and some model have run."""
        ended = {one.algorithm for one in self.finished}
        fitted = {one.algorithm for one in self.finished if one.trial.status == OK}
        needed = {CONSTANT, BASELINE} & {one.name for one in learners}
        return needed <= ended and bool(fitted - {CONSTANT})

    def has_failed_baseline(self) -> bool:
        """Without the user's model no gain can be measured, and further trials are of no use."""
        own = (one for one in self.finished if one.algorithm == BASELINE and one.is_default)
        return any(one.trial.status != OK for one in own)

    def find(self, order: Order) -> Tried | None:
        return next((one for one in self.of(order.learner) if one.request == order.request), None)

    def running_of(self, learner: Learner) -> list[Request]:
        return [one.request for one in self.running if one.learner.name == learner.name]

    def has_begun(self, order: Order) -> bool:
        """True if it has been run, or is running."""
        return bool(self.find(order)) or order.request in self.running_of(order.learner)

    def fixed(self, learner: Learner, number: int = 0) -> Order:
        """The defaults, or an entry of the portfolio."""
        request = self._request(number, learner.portfolio[number - 1] if number else {})
        return Order(
            learner, request.but(preset=True) if learner.preset and not number else request
        )

    def probe(self, learner: Learner, **kind: bool) -> Order:
        return Order(learner, self._request(0, {}).but(**kind))

    def best_of(self, learner: Learner) -> Candidate | None:
        return next(iter(ranked(self.of(learner))), None)

    def next_number(self, learner: Learner) -> int:
        """The first that the search lacks, so that a lost record is made again."""
        requests = [*(one.request for one in self.of(learner)), *self.running_of(learner)]
        taken = {request.number for request in requests}
        return next(n for n in itertools.count(len(learner.portfolio) + 1) if n not in taken)

    def next_search(self, learner: Learner) -> Order | None:
        number = self.next_number(learner)
        earlier = [one for one in self.of(learner) if one.request.number < number]
        earlier.sort(key=lambda one: one.request.number)
        taken = [one.params for one in (*(t.request for t in earlier), *self.running_of(learner))]
        # A library's defaults are no point of the space, but the user's own values are.
        points = [(learner.start if one.is_default else one.request.params, one) for one in earlier]
        scored = [contract.Trial(params, _merit(one)) for params, one in points if params]
        params = propose(learner, number, scored, [*taken, learner.start], self.problem.seed)
        rival = next(iter(ranked(earlier)), None)
        return Order(learner, self._request(number, params), rival) if params else None

    def _request(self, number: int, params: Params) -> Request:
        return Request(design=self.problem.design, number=number, params=params)


def _merit(tried: Tried) -> float:
    """What the search is told. A failure ranks last, so that it steers clear of its like."""
    if tried.trial.dropped_at is not None:
        return tried.trial.dropped_at
    return max((one.merit() for one in tried.candidates), default=WORST)
