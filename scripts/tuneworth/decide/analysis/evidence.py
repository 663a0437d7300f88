"""The trials that count for one dataset, and the test of any way to choose among them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.core.status import OK
from tuneworth.decide.analysis.intervals import Tested
from tuneworth.decide.choices import Candidate, Choice, Chooser
from tuneworth.decide.plan import DecidePlan, Trials
from tuneworth.decide.problem import Problem, load_table
from tuneworth.decide.records import FINAL, Failure, Step
from tuneworth.decide.settings import CONSTANT

Procedure = Callable[[Chooser, list[Candidate]], Choice | None]


@dataclass(frozen=True, eq=False)
class Evidence:
    problem: Problem
    repeats: list[list[Candidate]]  # each in the order in which its trials were run

    @cached_property
    def candidates(self) -> list[Candidate]:
        return [one for repeat in self.repeats for one in repeat]

    @cached_property
    def _choosers(self) -> list[list[Chooser]]:
        folds = range(self.problem.design.folds)
        return [[Chooser(self.problem, n, f) for f in folds] for n in range(len(self.repeats))]

    def test(self, procedure: Procedure) -> Tested | None:
        """None if some fold has nothing to choose from."""
        shape = len(self.repeats), len(self.problem.rows)
        outputs = np.empty((*shape, len(self.problem.dataset.labels) or 1))
        predictions = np.empty(shape, self.problem.dataset.y.dtype)
        for repeat, candidates in enumerate(self.repeats):
            for chooser in self._choosers[repeat]:
                if (choice := procedure(chooser, candidates)) is None:
                    return None
                rows = self.problem.folds(repeat).of_row == chooser.fold
                outputs[repeat, rows] = output = chooser.test_output(choice)
                predictions[repeat, rows] = self.problem.scoring.predictions(
                    output, choice.threshold
                )
        return Tested(outputs, predictions)

    def final_choice(self, procedure: Procedure) -> Choice | None:
        return procedure(Chooser(self.problem, 0, FINAL), self.repeats[0])

    def failures(self) -> list[Failure]:
        failed = [(c.algorithm, c.trial.status) for c in self.candidates if c.trial.status != OK]
        return [
            Failure(algorithm=algorithm, status=status, trials=count)
            for (algorithm, status), count in Counter(failed).items()
        ]


def among(is_eligible: Callable[[Candidate], bool]) -> Procedure:
    return lambda chooser, candidates: chooser.best(list(filter(is_eligible, candidates)))


def _unthresholded(procedure: Procedure) -> Procedure:
    def choose(chooser: Chooser, candidates: list[Candidate]) -> Choice | None:
        choice = procedure(chooser, candidates)
        return choice and replace(choice, threshold=None)

    return choose


def _on_half_rows(chooser: Chooser, candidates: list[Candidate]) -> Choice | None:
    baseline = PROCEDURES[Step.BASELINE](chooser, candidates)
    names = [one.algorithm for one in baseline.weights] if baseline else []
    halves = [c for c in candidates if c.request.half_rows and c.trial.status == OK]
    return next((Choice({one: 1.0}) for one in halves if one.algorithm in names), None)


# The constant is among the defaults, so that beating a model worse than none is no gain.
PROCEDURES: dict[Step, Procedure] = {
    Step.CONSTANT: _unthresholded(among(lambda one: one.algorithm == CONSTANT)),
    Step.BASELINE: _unthresholded(among(lambda one: one.is_default)),
    Step.THRESHOLD: among(lambda one: one.is_default),
    Step.TUNED: Chooser.best,
    Step.BLEND: Chooser.blend,
    Step.HALF_ROWS: _on_half_rows,
}


def read_evidence(plan: DecidePlan, name: str) -> Evidence:
    algorithms, limit = plan.algorithms[name], plan.settings.trials
    stored = [
        Candidate(one.learner.name, trial)
        for one in algorithms
        for _, trial in one.stored()
        if limit is None or trial.request.number < limit
    ]
    models = [one for one in stored if one.trial.status == OK and one.algorithm != CONSTANT]
    if not models:
        causes = dict.fromkeys(
            f"\n  {c.algorithm}: {c.trial.status}" for c in stored if c.trial.status != OK
        )
        raise UserError(f"no algorithm could be fitted on {name!r}.{''.join(causes)}")
    design = max((one.request.design for one in models), key=lambda one: one.rows)
    stored = [one for one in stored if one.request.design == design]
    # With `trials` the jobs run in any order, and that must decide nothing.
    stored.sort(key=lambda one: one.request.number if limit else one.trial.started)
    settings = algorithms[0].settings
    problem = Problem.pose(load_table(algorithms[0].data, settings), settings, design)
    return Evidence(problem, _whole_repeats(stored, algorithms))


def _whole_repeats(stored: list[Candidate], algorithms: list[Trials]) -> list[list[Candidate]]:
    """A later repeat counts once it has tried all that the first has of defaults and portfolio."""
    sizes = {one.learner.name: len(one.learner.portfolio) for one in algorithms}
    repeats = [[one for one in stored if one.request.repeat == 0]]
    needed = {
        (one.algorithm, one.request.number)
        for one in repeats[0]
        if one.trial.status == OK and one.request.number <= sizes[one.algorithm]
    }
    while True:
        following = [one for one in stored if one.request.repeat == len(repeats)]
        if needed - {(one.algorithm, one.request.number) for one in following}:
            return repeats
        repeats.append(following)
