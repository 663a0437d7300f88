"""Which trial comes next: a fixed number of them, or whatever is most use in the time left."""

from collections import Counter
from dataclasses import dataclass

from tuneworth.core.status import OK
from tuneworth.decisions.catalog import portfolio
from tuneworth.decisions.choices import baselines, ranked
from tuneworth.decisions.settings import BASELINE, CONSTANT, Learner
from tuneworth.decisions.train.clock import Clock
from tuneworth.decisions.train.history import History, Order
from tuneworth.decisions.train.trials import Orders

_DEFAULTS_SHARE = 0.35  # of the time. Defaults that it has no room for wait for the portfolio
_RANK_OFFSET = 3  # the portfolio's first entry is worth about twice its fourth
_MOST_REPEATS = 3
_CONTENDERS = 3  # the algorithms that a fold goes on searching
_FIRST_SEARCHES = 3  # what an algorithm with no portfolio gets, whether or not it is among them
_OVERHEAD = 0.5  # seconds charged for a trial, so that the cheapest algorithm gets no thousands


def counted_orders(history: History, learners: list[Learner], trials: int) -> Orders:
    """Each search waits for the trials before it, so that the cores change no result."""
    for learner in learners:
        numbers = range(min(trials, len(learner.portfolio) + 1))
        fixed = [history.fixed(learner, 0, number) for number in numbers]
        yield from _missing(history, [*fixed, *history.asides(learner, 0)])
    while True:
        yield from _wait(history)
        orders = [order for one in learners for order in _next_searches(history, one, trials)]
        if not orders:
            return
        yield from orders


def _next_searches(history: History, learner: Learner, trials: int) -> list[Order]:
    folds = [fold for fold in history.folds(0) if history.next_number(learner, 0, fold) < trials]
    return history.searches(learner, 0, folds)


def _missing(history: History, orders: list[Order]) -> Orders:
    return (order for order in orders if not history.find(order))


def _wait(history: History) -> Orders:
    while history.running:
        yield None


@dataclass
class TimedSchedule:
    history: History
    learners: list[Learner]
    clock: Clock

    def orders(self) -> Orders:
        yield from self._first_repeat()
        repeats, most = 1, _MOST_REPEATS if self.history.problem.folds(0).can_repeat else 1
        while repeats < most and (orders := self._another_repeat(repeats)) is not None:
            yield from orders
            yield from self._asides(repeats)
            repeats += 1
        while (orders := self._search(repeats)) or self.history.running:
            if not orders:
                yield None
            yield from orders

    def _first_repeat(self) -> Orders:
        defaults = [self.history.fixed(learner, 0) for learner in self.learners]
        for order in _missing(self.history, defaults):
            if self.clock.spent_share() < _DEFAULTS_SHARE or not self.history.can_answer(
                self.learners
            ):
                yield order
        yield from self._asides(0)
        yield from self._portfolio()
        # One at a time, so that the clock leaves no new baseline without its half rows.
        for order in _missing(self.history, defaults):
            yield order
            yield from self._asides(0)
        yield from _wait(self.history)
        yield from self._portfolio()
        yield from _wait(self.history)

    def _default_seconds(self, learner: Learner) -> float | None:
        default = self.history.find(self.history.fixed(learner, 0))
        return default.trial.seconds + 1e-3 if default and default.trial.status == OK else None

    def _asides(self, repeat: int) -> Orders:
        """For each algorithm that is some fold's baseline."""
        yield from _wait(self.history)
        defaults = baselines(self.history.of(repeat))
        folds = self.history.folds(repeat)
        names = {
            best.algorithm for fold in folds for best in ranked(defaults, fold, plain=True)[:1]
        }
        for learner in (one for one in self.learners if one.name in names):
            yield from _missing(self.history, self.history.asides(learner, repeat))

    def _portfolio(self) -> Orders:
        """By rank times cost, since an algorithm can be far slower here than on other tables."""
        by_name = {learner.name: learner for learner in self.learners if learner.portfolio}
        numbers: Counter[str] = Counter()
        entries = []
        for rank, entry in enumerate(portfolio().entries, start=_RANK_OFFSET):
            numbers[entry.algorithm] += 1
            learner = by_name.get(entry.algorithm)
            if learner and (seconds := self._default_seconds(learner)):
                order = self.history.fixed(learner, 0, numbers[entry.algorithm])
                entries.append((rank, entry.cost * seconds, order))
        for _, seconds, order in sorted(entries, key=lambda one: one[0] * one[1]):
            if self._affords(seconds) and not self.history.find(order):
                yield order

    def _affords(self, seconds: float) -> bool:
        return seconds < min(self.clock.longest_trial, self.clock.left())

    def _another_repeat(self, repeat: int) -> list[Order] | None:
        """What it lacks of the first repeat's trials, if that leaves as much time to search."""
        costs = [
            (order, done.trial.seconds)
            for learner in self.learners
            for number in range(len(learner.portfolio) + 1)
            if (done := self.history.find(self.history.fixed(learner, 0, number)))
            and done.trial.status == OK
            and not self.history.find(order := self.history.fixed(learner, repeat, number))
        ]
        is_affordable = sum(seconds for _, seconds in costs) < max(self.clock.left(), 0) / 2
        return [order for order, _ in costs] if is_affordable or not costs else None

    def _search(self, repeats: int) -> list[Order]:
        """The contenders share the time evenly. Where none of them can go on, any algorithm may."""
        busy = {(learner.name, request.repeat) for learner, request in self.history.running}
        turns = [
            (learner, repeat)
            for repeat in range(repeats)
            for learner in self.learners
            if (learner.name, repeat) not in busy and self._can_go_on(learner, repeat)
        ]
        turns.sort(key=lambda turn: self._searched_seconds(*turn))
        for contenders in (_CONTENDERS, len(self.learners)):
            for learner, repeat in turns:
                folds = self._folds_that_want(learner, repeat, contenders)
                if orders := self.history.searches(learner, repeat, folds):
                    return orders
        return []

    def _can_go_on(self, learner: Learner, repeat: int) -> bool:
        trials = [one.trial for one in self.history.of(repeat, learner)]
        if not learner.space or not self._default_seconds(learner):
            return False
        usual = sorted(trial.seconds for trial in trials)[len(trials) // 2]
        # Past this many trials, a small space has little left to find.
        return len(trials) < 20 * len(learner.space) ** 2 and self._affords(usual)

    def _searched_seconds(self, learner: Learner, repeat: int) -> float:
        trials = self.history.of(repeat, learner)
        searched = [one for one in trials if one.request.number > len(learner.portfolio)]
        return sum(one.trial.seconds + _OVERHEAD for one in searched)

    def _folds_that_want(self, learner: Learner, repeat: int, contenders: int) -> list[int]:
        """Each fold goes by its own validation, so that no fold's test rows steer its search."""
        trials = [
            one for one in self.history.of(repeat) if one.algorithm not in (CONSTANT, BASELINE)
        ]
        return [
            fold
            for fold in self.history.folds(repeat)
            if learner.name
            in [*dict.fromkeys(c.algorithm for c in ranked(trials, fold))][:contenders]
            or (
                not learner.portfolio
                and self.history.next_number(learner, repeat, fold) <= _FIRST_SEARCHES
            )
        ]
