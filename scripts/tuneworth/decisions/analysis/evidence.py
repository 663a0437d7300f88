"""The trials that count for one dataset, and the test of any way to choose among them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.core.status import OK
from tuneworth.data.settings import TIME
from tuneworth.decisions.analysis.intervals import Tested
from tuneworth.decisions.choices import Candidate, Choice, Chooser, Tried, baselines
from tuneworth.decisions.plan import DecidePlan, Trials
from tuneworth.decisions.problem import Problem, load_table
from tuneworth.decisions.records import Failure, Step, Testing
from tuneworth.decisions.settings import BASELINE, CONSTANT, Learner

Procedure = Callable[[Chooser, list[Tried]], Choice | None]


@dataclass(frozen=True, eq=False)
class Evidence:
    problem: Problem
    learners: list[Learner]
    trials: list[Tried]  # in the order in which they were run
    is_timed: bool

    def test(self, procedure: Procedure) -> Tested | None:
        """Each fold is scored by the choice of the others. None if that has nothing to choose."""
        folds = self.problem.folds.tested
        return self._tested([procedure(Chooser(self.problem, n), self.trials) for n in folds])

    def final_choice(self, procedure: Procedure) -> Choice | None:
        return procedure(Chooser(self.problem), self.trials)

    def test_as_chosen(self, choice: Choice) -> Tested | None:
        """On the very rows that chose it, which flatters."""
        return self._tested([choice] * len(self.problem.folds.tested))

    def _tested(self, choices: list[Choice | None]) -> Tested | None:
        problem, dataset = self.problem, self.problem.dataset
        outputs = np.zeros((len(dataset.y), len(dataset.labels) or 1))
        predictions = np.zeros(len(dataset.y), dataset.y.dtype)
        for fold, choice in zip(problem.folds.tested, choices, strict=True):
            if choice is None:
                return None
            rows = problem.folds.rows_of([fold])
            outputs[rows] = output = choice.output(problem, [fold])
            predictions[rows] = choice.predictions(problem, fold, output)
        return Tested(outputs, predictions)

    def without_test_file(self) -> "Evidence":
        """It tests on the validation folds, and so may decide which model is saved."""
        folds = replace(self.problem.folds, test=None)
        trials = [one for one in self.trials if not one.request.half_rows]  # they tested no fold
        return replace(self, problem=replace(self.problem, folds=folds), trials=trials)

    def earliest(self, share: float) -> "Evidence":
        """With this share of the time, or of the trials where the result must reproduce."""
        spent = list(accumulate(one.trial.seconds if self.is_timed else 1 for one in self.trials))
        count = sum(until <= share * spent[-1] for until in spent)
        return replace(self, trials=self.trials[:count])

    def configurations(self, algorithm: str | None = None) -> list[Tried]:
        """Those that were compared, to the last fold or until they were dropped."""
        return [
            one
            for one in self.trials
            if one.trial.status == OK
            and not one.request.half_rows
            and one.algorithm != CONSTANT
            and algorithm in (None, one.algorithm)
        ]

    def count_tuned(self, algorithm: str | None = None) -> int:
        return sum(not one.is_default for one in self.configurations(algorithm))

    def testing(self) -> Testing:
        folds, is_in_time = self.problem.folds, self.problem.dataset.splitter == TIME
        return Testing(
            on="a test file" if folds.test else "later rows" if is_in_time else "random folds",
            folds=len(folds.tested),
            fitted_rows=round(folds.fitted_rows),
        )

    def unweighted(self) -> list[str]:
        ignoring = (c for c in self.trials if any(fit.ignores_weights for fit in c.trial.fits))
        return list(dict.fromkeys(one.algorithm for one in ignoring))

    def failures(self) -> list[Failure]:
        failed = [(c.algorithm, c.trial.status) for c in self.trials if c.trial.status != OK]
        return [
            Failure(algorithm=algorithm, status=status, trials=count)
            for (algorithm, status), count in Counter(failed).items()
        ]


def among(is_eligible: Callable[[Tried], bool]) -> Procedure:
    return lambda chooser, trials: chooser.best(list(filter(is_eligible, trials)))


def _on_half_rows(chooser: Chooser, trials: list[Tried]) -> Choice | None:
    baseline = PROCEDURES[Step.BASELINE](chooser, trials)
    names = [one.algorithm for one in baseline.weights] if baseline else []
    halves = [one for one in trials if one.request.half_rows and one.trial.status == OK]
    return next((Choice({Candidate(one): 1.0}) for one in halves if one.algorithm in names), None)


PROCEDURES: dict[Step, Procedure] = {
    # It gets a threshold too, since by F1 or by costs the best constant may flag every row.
    Step.CONSTANT: among(lambda one: one.algorithm == CONSTANT),
    Step.BASELINE: lambda chooser, trials: chooser.best(baselines(trials), plain=True),
    Step.THRESHOLD: lambda chooser, trials: chooser.best(baselines(trials)),
    Step.TUNED: Chooser.best,
    Step.BLEND: Chooser.blend,
    Step.HALF_ROWS: _on_half_rows,
}


def read_evidence(plan: DecidePlan, name: str) -> Evidence:
    algorithms, limit = plan.algorithms[name], plan.settings.trials
    stored = [
        Tried(one.learner.name, trial)
        for one in algorithms
        for _, trial in one.stored()
        if limit is None or trial.request.number < limit
    ]
    own = [one for one in stored if one.algorithm == BASELINE and one.is_default]
    fitted_own = [one for one in own if one.trial.status == OK]
    if plan.settings.baseline and not fitted_own:
        raise UserError(f"your baseline could not be fitted on {name!r}.{_causes(own, [])}")
    models = [one for one in stored if one.trial.status == OK and one.algorithm != CONSTANT]
    if not models:
        raise UserError(f"no algorithm could be fitted on {name!r}.{_causes(stored, algorithms)}")
    design = max((one.request.design for one in fitted_own or models), key=lambda one: one.size)
    stored = [one for one in stored if one.request.design == design]
    # With `trials` they end in any order, and that must decide nothing.
    stored.sort(key=lambda one: one.request.number if limit else one.trial.started)
    algorithms[0].import_code()
    settings = algorithms[0].settings
    problem = Problem.pose(load_table(algorithms[0].data, settings), settings, design)
    return Evidence(problem, [one.learner for one in algorithms], stored, is_timed=limit is None)


def _causes(stored: list[Tried], algorithms: list[Trials]) -> str:
    failed = [one for one in stored if one.trial.status != OK]
    causes = [f"{one.algorithm}: {one.trial.status}" for one in failed]
    causes += [
        f"{one.learner.name} takes at most {one.learner.max_rows:,} rows"
        for one in algorithms
        if one.learner.max_rows and not one.names()
    ]
    causes += ["Give it more minutes, or use `trials`."] * any(c.trial.timed_out_at for c in failed)
    return "".join(f"\n  {cause}" for cause in dict.fromkeys(causes))
