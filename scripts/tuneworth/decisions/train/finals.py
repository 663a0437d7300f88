"""Racing on a large table: the best trials on a sample are run again on far more rows."""

from dataclasses import dataclass

from tuneworth.decisions.choices import Chooser, Tried, library_defaults, ranked
from tuneworth.decisions.records import Design
from tuneworth.decisions.settings import BASELINE, CONSTANT, Learner
from tuneworth.decisions.train.clock import Clock
from tuneworth.decisions.train.history import History, Order
from tuneworth.decisions.train.schedule import probes
from tuneworth.decisions.train.trials import Orders

_MOST_ROWS = 256_000  # more would narrow no interval that matters, and slow the analysis
_NEEDED_SHARE = 0.25  # of the time left, for the trials without which there is no verdict
_MORE_ROUNDS = 1.25  # a booster's time grows as this power of its rows
_ROOM_FOR_A_FIT = 4  # times its estimate
_SLOW_DEFAULT = 10  # times the quickest tuned leader. Such a default sits the finals out


@dataclass(frozen=True)
class Finals:
    search: History  # on the sample
    learners: list[Learner]

    def design(self, cpu_seconds: float) -> Design | None:
        """The most rows that the time allows. None unless that is twice the sample's."""
        sample, rows = self.search.problem.design, min(self.search.problem.table_rows, _MOST_ROWS)
        needed = self._needed()
        if not any(one.request.number for one in needed):
            return None
        doublings = (sample.rows << step for step in range(10, 0, -1))
        for size in (rows, *(one for one in doublings if one < 0.7 * rows)):
            seconds = sum(_seconds(one, size / sample.rows) for one in needed)
            if size >= 2 * sample.rows and seconds <= _NEEDED_SHARE * cpu_seconds:
                return Design(rows=size, folds=sample.folds, raced_from=sample.rows)
        return None

    def least_fit_limit(self, design: Design) -> float:
        """The leader must not run out of time, since the verdict is about it."""
        slowest = max(
            (_seconds(one, design.rows / design.raced_from) for one in self._needed()), default=0
        )
        return round(_ROOM_FOR_A_FIT * slowest / design.folds, 1)

    def orders(self, history: History, clock: Clock) -> Orders:
        needed, trials = self._needed(), self.search.finished
        yield from (order for one in needed if (order := self._again(one, history)))
        weights = Chooser(self.search.problem).blend_weights(trials)
        blended = sorted(weights, key=lambda one: -weights[one])
        rivals = [one.tried for one in ranked(library_defaults(trials))[:2]]
        yield from self._if_affordable(rivals, history, clock)
        yield from probes(history, self.learners)
        others = [one.tried for one in (*blended, *ranked(trials))]
        yield from self._if_affordable(others, history, clock)
        yield from probes(history, self.learners)

    def _needed(self) -> list[Tried]:
        """The constant, the user's model, and the best of the defaults, of it tuned and of ours."""
        trials = self.search.finished
        firsts = [one for one in trials if one.is_default and one.algorithm in (CONSTANT, BASELINE)]
        tuned = [one.tried for one in ranked(trials) if one.tried.request.number]
        limit = _SLOW_DEFAULT * min((one.trial.seconds for one in tuned[:3]), default=0)
        defaults = [one.tried for one in ranked(library_defaults(trials))]
        defaults = [c for c in defaults if c.trial.seconds <= limit and c.algorithm != CONSTANT]
        own = [one for one in tuned if one.algorithm == BASELINE]
        return list(dict.fromkeys([*firsts, *defaults[:1], *own[:1], *tuned[:1]])) * bool(defaults)

    def _if_affordable(self, trials: list[Tried], history: History, clock: Clock) -> Orders:
        design = history.problem.design
        for one in trials:
            seconds = _seconds(one, design.rows / design.raced_from)
            has_room = seconds < min(clock.left(), design.folds * clock.fit_limit)
            if has_room and (order := self._again(one, history)):
                yield order

    def _again(self, tried: Tried, history: History) -> Order | None:
        """None if it has been run on these rows, or is running."""
        learner = next(one for one in self.learners if one.name == tried.algorithm)
        order = Order(learner, tried.request.but(design=history.problem.design))
        return None if history.has_begun(order) else order


def _seconds(tried: Tried, growth: float) -> float:
    return float(tried.trial.seconds * growth ** (_MORE_ROUNDS if tried.trial.rounds else 1))
