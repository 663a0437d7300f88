"""Which trial comes next: a fixed number of them, or whatever is most use in the time left."""

from dataclasses import dataclass, field, replace

from tuneworth.core.status import OK
from tuneworth.data.column_types.texts import text_columns
from tuneworth.decisions.catalog import portfolio
from tuneworth.decisions.choices import baselines, library_defaults, ranked
from tuneworth.decisions.settings import BASELINE, CONSTANT, Learner
from tuneworth.decisions.train.clock import Clock
from tuneworth.decisions.train.history import History, Order
from tuneworth.decisions.train.trials import Orders

_DEFAULTS_SHARE = 0.35  # of the time. Defaults that it has no room for wait for the portfolio
_RANK_OFFSET = 3  # the portfolio's first entry is worth about twice its fourth
_FIRST_SEARCHES = 3  # what an algorithm with no portfolio gets, however it ranks
_OVERHEAD = 0.3  # seconds charged for a trial, so that the cheapest algorithm gets no thousands


def counted_orders(history: History, learners: list[Learner], trials: int) -> Orders:
    """Each search waits for its algorithm's earlier trials, so that the cores change no result."""
    for learner in learners:
        numbers = range(min(trials, len(learner.portfolio) + 1))
        yield from _missing(history, [history.fixed(learner, number) for number in numbers])
    yield from probes(history, learners)
    searching = [learner for learner in learners if learner.space]
    while searching:
        idle = next((one for one in searching if not history.running_of(one)), None)
        if idle is None:
            yield None
        elif history.next_number(idle) < trials and (order := history.next_search(idle)):
            yield order
        else:
            searching.remove(idle)


def _missing(history: History, orders: list[Order]) -> Orders:
    return (order for order in orders if not history.find(order))


def _wait(history: History) -> Orders:
    while history.running:
        yield None


def probes(history: History, learners: list[Learner]) -> Orders:
    """Each fold's baseline on half of the rows, and its best default without the free text."""
    yield from _wait(history)
    # In the algorithms' order, as the analysis has them, since that breaks a tie.
    trials = [one for learner in learners for one in history.of(learner)]
    folds, kinds = history.problem.folds, {"half_rows": baselines(trials)}
    if text_columns(history.problem.dataset.columns):
        kinds["without_text"] = library_defaults(trials)
    for kind, defaults in kinds.items():
        leaders = [ranked(defaults, folds.choosing(fold), plain=True)[:1] for fold in folds.tested]
        names = {one.algorithm for leader in leaders for one in leader}
        chosen = [history.probe(one, **{kind: True}) for one in learners if one.name in names]
        yield from _missing(history, chosen)


@dataclass
class TimedSchedule:
    history: History
    learners: list[Learner]
    clock: Clock
    _exhausted: set[str] = field(default_factory=set)  # whose spaces have nothing left

    def orders(self) -> Orders:
        """Tuning the user's own model gets half of the time, from the start."""
        for order in self._ours():
            while self._is_turn_of_own() and (own := self._tune_own()):
                yield own
            yield order
        while (order := self._tune_own()) or self.history.running:
            yield order

    def _ours(self) -> Orders:
        yield from self._defaults_and_portfolio()
        while (order := self._search()) or self.history.running:
            yield order

    @property
    def _own(self) -> Learner | None:
        """The user's model, once it has been fitted as it is."""
        own = (one for one in self.learners if one.name == BASELINE)
        return next(filter(self._default_seconds, own), None)

    def _is_turn_of_own(self) -> bool:
        if (own := self._own) is None:
            return False
        spent = sum(one.trial.seconds for one in self.history.of(own))
        coming = len(self.history.running_of(own)) * self._usual_seconds(own)
        return spent + coming < sum(one.trial.seconds for one in self.history.finished) - spent

    def _tune_own(self) -> Order | None:
        history, own = self.history, self._own
        if own is None or not self._can_go_on(own):
            return None
        firsts = (history.fixed(own, number + 1) for number in range(len(own.portfolio)))
        for order in firsts:
            if not history.has_begun(order):
                return replace(order, rival=history.best_of(own))
        if (searched := history.next_search(own)) is None:
            self._exhausted.add(own.name)
        return searched

    def _defaults_and_portfolio(self) -> Orders:
        history = self.history
        defaults = [history.fixed(learner) for learner in self.learners]
        for order in _missing(history, defaults):
            if self.clock.spent_share() < _DEFAULTS_SHARE or not history.can_answer(self.learners):
                yield order
        yield from probes(history, self.learners)
        yield from self._portfolio()
        late = [order for order in defaults if not history.find(order)]
        # One at a time, so that the clock leaves no new baseline without its half rows.
        for order in late:
            yield order
            yield from probes(history, self.learners)
        if late:
            yield from _wait(history)
            yield from self._portfolio()

    def _default_seconds(self, learner: Learner) -> float | None:
        default = self.history.find(self.history.fixed(learner))
        return default.trial.seconds + 1e-3 if default and default.trial.status == OK else None

    def _portfolio(self) -> Orders:
        """By rank times cost, since an algorithm can be far slower here than on other tables."""
        entries = []
        for learner in self.learners:
            if learner.name != BASELINE and (seconds := self._default_seconds(learner)):
                for number, (rank, cost) in enumerate(_ranks_and_costs(learner), start=1):
                    entries.append((rank, cost * seconds, self.history.fixed(learner, number)))
        for _, seconds, order in sorted(entries, key=lambda one: one[0] * one[1]):
            if self._affords(seconds) and not self.history.find(order):
                yield replace(order, rival=self.history.best_of(order.learner))

    def _affords(self, seconds: float) -> bool:
        return seconds < min(self.clock.longest_trial, self.clock.left())

    def _search(self) -> Order | None:
        """An algorithm's share of the time falls with its rank, since a blend wants several."""
        trials = [one for one in self.history.finished if one.algorithm not in (CONSTANT, BASELINE)]
        ranks = list(dict.fromkeys(one.algorithm for one in ranked(trials)))
        turns = [one for one in self.learners if one.name in ranks and self._can_go_on(one)]
        turns.sort(key=lambda one: self._charge(one) * (1 + ranks.index(one.name)) ** 1.5)
        for learner in turns:
            if order := self.history.next_search(learner):
                return order
            self._exhausted.add(learner.name)
        return None

    def _can_go_on(self, learner: Learner) -> bool:
        if not learner.space or learner.name in self._exhausted:
            return False
        # Past this many trials, a small space has little left to find.
        has_room = self.history.next_number(learner) < 20 * len(learner.space) ** 2
        return has_room and self._affords(self._usual_seconds(learner))

    def _usual_seconds(self, learner: Learner) -> float:
        seconds = sorted(one.trial.seconds for one in self.history.of(learner))
        return seconds[len(seconds) // 2]

    def _charge(self, learner: Learner) -> float:
        """The seconds that its search will have taken, after the trials in flight and one more."""
        fixed = len(learner.portfolio)
        if not fixed and self.history.next_number(learner) <= _FIRST_SEARCHES:
            return 0
        searched = [one for one in self.history.of(learner) if one.request.number > fixed]
        coming = [self._usual_seconds(learner)] * (1 + len(self.history.running_of(learner)))
        return sum(one + _OVERHEAD for one in (*(t.trial.seconds for t in searched), *coming))


def _ranks_and_costs(learner: Learner) -> list[tuple[int, float]]:
    """Of its portfolio's entries. Those that were not learned are spread through the ranks."""
    entries = enumerate(portfolio().entries, start=_RANK_OFFSET)
    learned = [(rank, one.cost) for rank, one in entries if one.algorithm == learner.name]
    others = [(_RANK_OFFSET * number, 1.0) for number in range(1, len(learner.portfolio) + 1)]
    return (learned or others)[: len(learner.portfolio)]
