"""Spend a decision's budget: take up the trials that exist, and add to them."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from tuneworth.core.isolation import was_killed
from tuneworth.core.workers import Workers
from tuneworth.data.dataset import Dataset
from tuneworth.decisions.costs import SEARCH_SHARE, affordable_config, seconds_for_trials
from tuneworth.decisions.inputs import DecisionInputs
from tuneworth.decisions.objective import COST
from tuneworth.decisions.problem import effective_columns
from tuneworth.decisions.progress import SearchProgress
from tuneworth.decisions.records import CVConfig
from tuneworth.decisions.selection import TrialResult, best_candidate
from tuneworth.decisions.settings import BASELINE, Learner
from tuneworth.decisions.storage import TrialStorage
from tuneworth.decisions.train.clock import Clock
from tuneworth.decisions.train.history import TrialHistory
from tuneworth.decisions.train.promotion import Promotion
from tuneworth.decisions.train.schedule import TimedSchedule, counted_requests
from tuneworth.decisions.train.trials import TrialRunner
from tuneworth.decisions.train.worker import FoldFitter, FoldOutcome, FoldTask

_FEWEST_MINORITY_ROWS = 50  # A sample should hold this many rows outside its commonest class.
_WORTH_A_WORKER = 5  # So many estimated seconds of fitting repay the start of another worker.
_FRESH_START_RATIO = 10  # A budget this many times the earlier one starts afresh with more folds.
_RETRY_RATIO = 1.5  # A trial that timed out is rerun once the limit is this many times longer.


@dataclass(frozen=True)
class Resources:
    cores: int
    started: float  # The budget counts from this time, in seconds since 1970.
    last_try: bool = True  # It is false if the job can be started again with more memory.
    draws_page: bool = False  # The caller will draw a page, for which time must be left.
    show: Callable[[SearchProgress], None] = lambda progress: None


def spend_budget(inputs: DecisionInputs, resources: Resources, storage: TrialStorage) -> list[str]:
    """Run the trials, and return the traceback of each algorithm that raised an exception."""
    stored = storage.load()
    # A killed worker says nothing about a model, so its trial is never final.
    killed = [trial for trial in stored if was_killed(trial.record.status)]
    if storage.is_budget_spent() and not any(trial.is_default for trial in killed):
        return []
    search = _Search(inputs, resources, storage, [trial for trial in stored if trial not in killed])
    history = (
        search.run_counted(inputs.options.trials) if inputs.options.trials else search.run_timed()
    )
    storage.finish(is_complete=not history.has_failed_baseline())
    return list(filter(None, search.tracebacks.values()))


def worker_count(inputs: DecisionInputs, cores: int) -> int:
    """Return how many workers to use. A few quick trials would not repay starting all of them."""
    if (trials := inputs.options.trials) is None:
        return cores
    table = inputs.table
    each = seconds_for_trials(table.training_rows, len(table.columns), len(table.labels), trials)
    algorithms = max(len(inputs.learners) - 1, 1)  # The constant takes no time.
    return min(cores, math.ceil(each * algorithms / _WORTH_A_WORKER))


class _Search:
    def __init__(
        self,
        inputs: DecisionInputs,
        resources: Resources,
        storage: TrialStorage,
        earlier: list[TrialResult],
    ) -> None:
        self.inputs, self.resources, self.storage, self.earlier = (
            inputs,
            resources,
            storage,
            earlier,
        )
        self.learners = list(inputs.learners.values())
        self.seconds = inputs.options.seconds
        self.tracebacks: dict[str, str] = {}
        self._started: float | None = None

    def run_counted(self, trials: int) -> TrialHistory:
        history = self._history(self.inputs.whole_table)
        with self._runner(history) as runner:
            runner.show_progress = lambda: self.resources.show(_progress(history, None))
            runner.run(counted_requests(history, self.learners, trials))
        return history

    def run_timed(self) -> TrialHistory:
        """Search until the time is up. A large table is sampled, and its best trials promoted."""
        table, cores = self.inputs.table, self.resources.cores
        config = self.inputs.whole_table
        if self.inputs.cv is None:  # The user's own folds are never cut down.
            config = _timed_config(table, self.seconds * cores, self.earlier)
        search, is_sample = self._history(config), config.rows < table.training_rows
        with self._timed_runner(search, SEARCH_SHARE if is_sample else None) as (runner, clock):
            runner.run(self._schedule(search, clock).requests())
        if is_sample and not search.has_failed_baseline():
            search.running = []
            self._promote(search, cores * clock.until_answer())
        return search

    def _promote(self, search: TrialHistory, cpu_seconds: float) -> None:
        promotion = Promotion(search, self.learners)
        # The answer comes from the most rows, so an earlier promotion gets the new best trials.
        earlier = {trial.spec.design for trial in self.earlier}
        configs = [config for config in earlier if config.raced_from == search.problem.config.rows]
        configs += filter(None, [promotion.affordable_config(cpu_seconds)])
        if config := max(configs, key=lambda config: config.size, default=None):
            with self._timed_runner(self._history(config)) as (runner, clock):
                runner.fit_limit = max(runner.fit_limit, promotion.least_fit_limit(config))
                runner.run(promotion.requests(runner.history, clock))
        else:
            with self._timed_runner(search) as (runner, clock):
                runner.run(self._schedule(search, clock).requests())

    def _schedule(self, history: TrialHistory, clock: Clock) -> TimedSchedule:
        """Return the schedule. Without `minutes`, it ends once more trials are not worth it."""
        min_gain = None if self.inputs.options.minutes else self.inputs.analysis.min_gain
        return TimedSchedule(history, self.learners, clock, min_gain)

    def _history(self, config: CVConfig) -> TrialHistory:
        trials = [trial for trial in self.earlier if trial.spec.design == config]
        return TrialHistory(self.inputs.problem(config), trials)

    @contextmanager
    def _runner(self, history: TrialHistory) -> Iterator[TrialRunner]:
        fitter = FoldFitter(history.problem, self.inputs.learners)
        count = worker_count(self.inputs, self.resources.cores)
        with Workers[FoldTask, FoldOutcome](fitter.load, count, self.resources.last_try) as workers:
            yield TrialRunner(history, self.storage.save, workers, tracebacks=self.tracebacks)

    @contextmanager
    def _timed_runner(
        self, history: TrialHistory, share: float | None = None
    ) -> Iterator[tuple[TrialRunner, Clock]]:
        """Yield a runner that stops when the answer is due, or after a share of the time left."""
        resources = self.resources
        with self._runner(history) as runner:
            import_seconds = runner.workers.wait_until_ready()
            # A long wait before the job, such as for a conda env, is not all taken from training.
            started = self._started or max(resources.started, time.time() - self.seconds / 2)
            self._started, now = started, time.time()
            clock = Clock(
                history,
                self.learners,
                self.seconds,
                started,
                resources.cores,
                import_seconds,
                resources.draws_page,
            )
            if share:
                clock.stop_by = now + share * (started + self.seconds - now)
            _forget_early_timeouts(history, self.learners, clock.fit_limit)
            runner.fit_limit, runner.seconds_left = clock.fit_limit, clock.until_stop
            runner.show_progress = lambda: resources.show(_progress(history, clock.until_answer()))
            yield runner, clock


def _progress(history: TrialHistory, seconds_left: float | None) -> SearchProgress:
    objective, incumbent = history.problem.scoring.objective, best_candidate(history.finished)
    best = incumbent.validation_score() * (-1 if objective.lower else 1) if incumbent else None
    label = "cost" if objective.name == COST else objective.label
    return SearchProgress(len(history.finished), seconds_left, label, best)


def _timed_config(table: Dataset, cpu_seconds: float, earlier: list[TrialResult]) -> CVConfig:
    """Return the earlier trials' rows and folds, unless the time now allows much more."""
    rows, y = table.training_rows, table.y[: table.training_rows]
    minority = rows - np.bincount(y).max() if table.labels else 0
    fewest = _FEWEST_MINORITY_ROWS * rows // minority if minority else 0
    config = affordable_config(
        rows, effective_columns(table), len(table.labels), cpu_seconds, fewest
    )
    searched = [trial.spec.design for trial in earlier if not trial.spec.design.raced_from]
    largest = max(searched, key=lambda config: config.size, default=config)
    spent = sum(trial.record.seconds for trial in earlier if trial.spec.design == largest)
    gets_more_folds = config.size > largest.size and cpu_seconds > _FRESH_START_RATIO * spent
    return config if config.rows > largest.rows or gets_more_folds else largest


def _forget_early_timeouts(
    history: TrialHistory, learners: list[Learner], fit_limit: float
) -> None:
    """Retry default and portfolio trials that timed out. Sampled trials are not retried."""
    fixed = {learner.name: len(learner.portfolio) for learner in learners}

    def is_worth_retrying(trial: TrialResult) -> bool:
        ratio = 1 if trial.algorithm == BASELINE and trial.is_default else _RETRY_RATIO
        is_fixed = trial.spec.number <= fixed[trial.algorithm]
        return is_fixed and trial.record.timed_out_below(fit_limit / ratio)

    history.finished = [trial for trial in history.finished if not is_worth_retrying(trial)]
