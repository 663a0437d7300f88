"""Decide which trial comes next: a fixed number of them, or whatever best uses the time left."""

from dataclasses import dataclass, field, replace

from tuneworth.data.column_types.texts import text_columns
from tuneworth.decisions.catalog import portfolio
from tuneworth.decisions.forecast import SearchForecast
from tuneworth.decisions.selection import baselines, library_defaults, ranked
from tuneworth.decisions.settings import BASELINE, CONSTANT, Learner
from tuneworth.decisions.train.clock import Clock
from tuneworth.decisions.train.history import TrialHistory, TrialRequest
from tuneworth.decisions.train.trials import TrialRequests

_DEFAULTS_SHARE = 0.35  # Defaults that do not start within this share of the time come later.
_RANK_OFFSET = 3  # With it, the portfolio's first entry is worth about twice its fourth.
_FIRST_SEARCHES = 3  # An algorithm with no portfolio gets this many trials, however it ranks.
_OVERHEAD = 0.3  # Each trial is charged these seconds, so the cheapest algorithm gets no thousands.


def counted_requests(history: TrialHistory, learners: list[Learner], trials: int) -> TrialRequests:
    """Yield `trials` trials of each algorithm.

    A sampled trial waits for its algorithm's earlier ones, so the number of cores changes nothing.
    """
    for learner in learners:
        numbers = range(min(trials, len(learner.portfolio) + 1))
        yield from _not_yet_run(history, [history.fixed_request(learner, n) for n in numbers])
    yield from ablation_requests(history, learners)
    searching = [learner for learner in learners if learner.space]
    while searching:
        idle = next((learner for learner in searching if not history.running_of(learner)), None)
        if idle is None:
            yield None
        elif history.next_number(idle) < trials and (request := history.sampled_request(idle)):
            yield request
        else:
            searching.remove(idle)


def ablation_requests(history: TrialHistory, learners: list[Learner]) -> TrialRequests:
    """Yield each fold's baseline on half of the rows, and its best default without free text."""
    yield from _wait_for_running_trials(history)
    # The trials are in the algorithms' order, as in the analysis, since that order breaks a tie.
    trials = [trial for learner in learners for trial in history.of(learner)]
    folds, kinds = history.problem.folds, {"half_rows": baselines(trials)}
    if any(learner.user_model and learner.user_model.is_frozen for learner in learners):
        del kinds["half_rows"]
    if text_columns(history.problem.dataset.columns):
        kinds["without_text"] = library_defaults(trials)
    for kind, defaults in kinds.items():
        by_fold = (
            ranked(defaults, folds.selecting(fold), postprocess=False) for fold in folds.tested
        )
        names = {candidates[0].algorithm for candidates in by_fold if candidates}
        chosen = [learner for learner in learners if learner.name in names]
        requests = [history.ablation_request(learner, **{kind: True}) for learner in chosen]
        yield from _not_yet_run(history, requests)


def _not_yet_run(history: TrialHistory, requests: list[TrialRequest]) -> TrialRequests:
    return (request for request in requests if not history.find(request))


def _wait_for_running_trials(history: TrialHistory) -> TrialRequests:
    while history.running:
        yield None


@dataclass
class TimedSchedule:
    """This schedule runs the defaults, the portfolio, and a search that favours the best."""

    history: TrialHistory
    learners: list[Learner]
    clock: Clock
    min_gain: float | None = None  # If this is set, a search ends once it would add less.
    _exhausted: set[str] = field(default_factory=set)  # These algorithms have nothing left to try.

    def requests(self) -> TrialRequests:
        """Yield the trials. Tuning the user's model gets half of the time, from the start."""
        for request in self._requests_for_our_models():
            while self._is_users_turn() and (own := self._request_for_users_model()):
                yield own
            yield request
        while (request := self._request_for_users_model()) or self.history.running:
            yield request

    def _requests_for_our_models(self) -> TrialRequests:
        yield from self._defaults_and_portfolio()
        while (request := self._sampled_request()) or self.history.running:
            yield request

    @property
    def _users_model(self) -> Learner | None:
        """The user's model, once it has been scored as it was given."""
        own = (learner for learner in self.learners if learner.name == BASELINE)
        return next(filter(self._default_seconds, own), None)

    def _is_users_turn(self) -> bool:
        if (own := self._users_model) is None:
            return False
        spent = sum(trial.record.seconds for trial in self.history.of(own))
        coming = len(self.history.running_of(own)) * self._usual_seconds(own)
        return spent + coming < sum(trial.record.seconds for trial in self.history.finished) - spent

    def _request_for_users_model(self) -> TrialRequest | None:
        history, own = self.history, self._users_model
        if own is None or not self._can_go_on(own) or self._is_finished(BASELINE):
            return None
        for number in range(1, len(own.portfolio) + 1):
            if not history.has_begun(request := history.fixed_request(own, number)):
                return replace(request, incumbent=history.incumbent_of(own))
        if (sampled := history.sampled_request(own)) is None:
            self._exhausted.add(own.name)
        return sampled

    def _defaults_and_portfolio(self) -> TrialRequests:
        history = self.history
        defaults = [history.fixed_request(learner) for learner in self.learners]
        for request in _not_yet_run(history, defaults):
            if self.clock.spent_share() < _DEFAULTS_SHARE or not history.can_answer(self.learners):
                yield request
        yield from ablation_requests(history, self.learners)
        yield from self._portfolio()
        late = [request for request in defaults if not history.find(request)]
        # These run one at a time, so that a new best default always gets its ablation too.
        for request in late:
            yield request
            yield from ablation_requests(history, self.learners)
        if late:
            yield from _wait_for_running_trials(history)
            yield from self._portfolio()

    def _default_seconds(self, learner: Learner) -> float | None:
        default = self.history.find(self.history.fixed_request(learner))
        return default.record.seconds + 1e-3 if default and default.succeeded else None

    def _portfolio(self) -> TrialRequests:
        """Yield the entries by rank times cost, since an algorithm may be unusually slow here."""
        entries = []
        for learner in self.learners:
            if learner.name != BASELINE and (default := self._default_seconds(learner)):
                for number, (rank, cost) in enumerate(_ranks_and_costs(learner), start=1):
                    entries.append(
                        (rank, cost * default, self.history.fixed_request(learner, number))
                    )
        for _, seconds, request in sorted(entries, key=lambda entry: entry[0] * entry[1]):
            if self._affords(seconds) and not self.history.find(request):
                yield replace(request, incumbent=self.history.incumbent_of(request.learner))

    def _affords(self, seconds: float) -> bool:
        return seconds < min(self.clock.longest_trial, self.clock.cpu_seconds_left())

    def _sampled_request(self) -> TrialRequest | None:
        """An algorithm's share of the time falls with its rank, since an ensemble needs several."""
        if self._is_finished():
            return None
        ours = [
            trial for trial in self.history.finished if trial.algorithm not in (CONSTANT, BASELINE)
        ]
        ranks = list(dict.fromkeys(candidate.algorithm for candidate in ranked(ours)))
        eligible = [learner for learner in self.learners if learner.name in ranks]

        def priority(learner: Learner) -> float:
            return float(self._charged_seconds(learner) * (1 + ranks.index(learner.name)) ** 1.5)

        for learner in sorted(filter(self._can_go_on, eligible), key=priority):
            if request := self.history.sampled_request(learner):
                return request
            self._exhausted.add(learner.name)
        return None

    def _is_finished(self, algorithm: str | None = None) -> bool:
        objective = self.history.problem.scoring.objective
        forecast = SearchForecast(self.history.finished, self.learners, objective)
        return self.min_gain is not None and forecast.is_finished(self.min_gain, algorithm)

    def _can_go_on(self, learner: Learner) -> bool:
        if not learner.space or learner.name in self._exhausted:
            return False
        # Past this many trials, a small space has little left to find.
        has_room = self.history.next_number(learner) < 20 * len(learner.space) ** 2
        return has_room and self._affords(self._usual_seconds(learner))

    def _usual_seconds(self, learner: Learner) -> float:
        seconds = sorted(trial.record.seconds for trial in self.history.of(learner))
        return seconds[len(seconds) // 2]

    def _charged_seconds(self, learner: Learner) -> float:
        """Return the seconds that its search will have taken after one more trial."""
        fixed = len(learner.portfolio)
        if not fixed and self.history.next_number(learner) <= _FIRST_SEARCHES:
            return 0
        spent = [
            trial.record.seconds for trial in self.history.of(learner) if trial.spec.number > fixed
        ]
        coming = [self._usual_seconds(learner)] * (1 + len(self.history.running_of(learner)))
        return sum(seconds + _OVERHEAD for seconds in spent + coming)


def _ranks_and_costs(learner: Learner) -> list[tuple[int, float]]:
    """Return the rank and cost of each portfolio entry. Unlearned entries are spread out."""
    entries = enumerate(portfolio().entries, start=_RANK_OFFSET)
    learned = [(rank, entry.cost) for rank, entry in entries if entry.algorithm == learner.name]
    others = [(_RANK_OFFSET * number, 1.0) for number in range(1, len(learner.portfolio) + 1)]
    return (learned or others)[: len(learner.portfolio)]
