"""The trials so far, and from those the requests that could come next."""

from collections import defaultdict
from dataclasses import dataclass, field

from tuneworth.core.seeds import canonical
from tuneworth.core.struct import Params
from tuneworth.decide.choices import Candidate, ranked
from tuneworth.decide.problem import Problem
from tuneworth.decide.records import FINAL, Request
from tuneworth.decide.settings import Learner
from tuneworth.decide.train.search import propose

Order = tuple[Learner, Request]


@dataclass
class History:
    problem: Problem
    finished: list[Candidate]
    running: list[Order] = field(default_factory=list)

    def folds(self, repeat: int) -> list[int]:
        """The final choice is made on the first repeat."""
        return [*range(self.problem.design.folds), *[FINAL] * (repeat == 0)]

    def of(self, repeat: int, learner: Learner | None = None) -> list[Candidate]:
        return [
            one
            for one in self.finished
            if one.request.repeat == repeat and (not learner or one.algorithm == learner.name)
        ]

    def find(self, order: Order) -> Candidate | None:
        learner, request = order
        return next((c for c in self.of(request.repeat, learner) if c.request == request), None)

    def fixed(self, learner: Learner, repeat: int, number: int = 0, half: bool = False) -> Order:
        """The defaults, or an entry of the portfolio. All folds ask for those alike."""
        params = learner.portfolio[number - 1] if number else {}
        request = self._request(repeat, number, params, self.folds(repeat))
        return learner, request.but(half_rows=True) if half else request

    def next_number(self, learner: Learner, repeat: int, fold: int) -> int:
        asked = [
            one.request.number for one in self.of(repeat, learner) if fold in one.request.folds
        ]
        return max([len(learner.portfolio), *asked]) + 1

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
        tuned = ranked([one for one in own if one.request.params], fold)
        best = tuned[0].request.params if tuned else {}
        return propose(learner, number, best, [c.request.params for c in own], self.problem.seed)

    def _request(self, repeat: int, number: int, params: Params, folds: list[int]) -> Request:
        design = self.problem.design
        return Request(design=design, repeat=repeat, number=number, params=params, folds=folds)
