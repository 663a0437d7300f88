"""The trials that count for one dataset, and the test of any way to choose among them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.core.status import OK
from tuneworth.data.settings import TIME
from tuneworth.decisions.analysis.intervals import Tested
from tuneworth.decisions.choices import Candidate, Choice, Chooser, baselines
from tuneworth.decisions.objective import COST
from tuneworth.decisions.plan import DecidePlan, Trials
from tuneworth.decisions.problem import Problem, load_table
from tuneworth.decisions.records import FINAL, Aside, Failure, Step, Testing
from tuneworth.decisions.settings import BASELINE, CONSTANT, Learner

Procedure = Callable[[Chooser, list[Candidate]], Choice | None]


@dataclass(frozen=True, eq=False)
class Evidence:
    problem: Problem
    learners: list[Learner]
    repeats: list[list[Candidate]]  # each in the order in which its trials were run

    @cached_property
    def candidates(self) -> list[Candidate]:
        return [one for repeat in self.repeats for one in repeat]

    @cached_property
    def _choosers(self) -> list[list[Chooser]]:
        folds = self.problem.folds(0).tested
        return [[Chooser(self.problem, n, f) for f in folds] for n in range(len(self.repeats))]

    def test(self, procedure: Procedure) -> Tested | None:
        """None if some fold has nothing to choose from."""
        shape = len(self.repeats), len(self.problem.rows)
        outputs = np.zeros((*shape, len(self.problem.dataset.labels) or 1))
        predictions = np.zeros(shape, self.problem.dataset.y.dtype)
        for repeat, candidates in enumerate(self.repeats):
            for chooser in self._choosers[repeat]:
                if (choice := procedure(chooser, candidates)) is None:
                    return None
                rows = self.problem.folds(repeat).of_row == chooser.fold
                outputs[repeat, rows] = output = chooser.test_output(choice)
                predictions[repeat, rows] = chooser.test_predictions(choice, output)
        return Tested(outputs, predictions)

    def final_choice(self, procedure: Procedure) -> Choice | None:
        return procedure(Chooser(self.problem, 0, FINAL), self.repeats[0])

    def testing(self) -> Testing:
        dataset, folds = self.problem.dataset, self.problem.folds(0)
        return Testing(
            on="a test file"
            if dataset.test_rows
            else "later rows"
            if dataset.splitter == TIME
            else "random folds",
            folds=len(folds.tested),
            repeats=len(self.repeats),
            fitted_rows=round(np.mean([len(folds.split((fold,))[0]) for fold in folds.tested])),
        )

    def unweighted(self) -> list[str]:
        ignoring = (c for c in self.candidates if any(fit.ignores_weights for fit in c.trial.fits))
        return list(dict.fromkeys(one.algorithm for one in ignoring))

    def failures(self) -> list[Failure]:
        failed = [(c.algorithm, c.trial.status) for c in self.candidates if c.trial.status != OK]
        return [
            Failure(algorithm=algorithm, status=status, trials=count)
            for (algorithm, status), count in Counter(failed).items()
        ]


def among(is_eligible: Callable[[Candidate], bool]) -> Procedure:
    return lambda chooser, candidates: chooser.best(list(filter(is_eligible, candidates)))


def _constant(chooser: Chooser, candidates: list[Candidate]) -> Choice | None:
    """Under costs, the best constant may be to flag every row."""
    plain = chooser.problem.scoring.objective.name != COST
    return chooser.best([one for one in candidates if one.algorithm == CONSTANT], plain)


def _on_half_rows(chooser: Chooser, candidates: list[Candidate]) -> Choice | None:
    baseline = PROCEDURES[Step.BASELINE](chooser, candidates)
    names = [one.algorithm for one in baseline.weights] if baseline else []
    halves = [c for c in candidates if c.request.aside == Aside.HALF_ROWS and c.trial.status == OK]
    return next((Choice({one: 1.0}) for one in halves if one.algorithm in names), None)


PROCEDURES: dict[Step, Procedure] = {
    Step.CONSTANT: _constant,
    Step.BASELINE: lambda chooser, candidates: chooser.best(baselines(candidates), plain=True),
    Step.THRESHOLD: lambda chooser, candidates: chooser.best(baselines(candidates)),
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
    own = [one for one in stored if one.algorithm == BASELINE and one.is_default]
    if plan.settings.baseline and all(c.trial.status != OK for c in own if not c.request.repeat):
        raise UserError(f"your baseline could not be fitted on {name!r}.{_causes(own, [])}")
    models = [one for one in stored if one.trial.status == OK and one.algorithm != CONSTANT]
    if not models:
        raise UserError(f"no algorithm could be fitted on {name!r}.{_causes(stored, algorithms)}")
    with_baseline = [one for one in own if one.trial.status == OK] or models
    design = max((one.request.design for one in with_baseline), key=lambda one: one.size)
    stored = [one for one in stored if one.request.design == design]
    # With `trials` they end in any order, and that must decide nothing.
    stored.sort(key=lambda one: one.request.number if limit else one.trial.started)
    algorithms[0].import_code()
    settings = algorithms[0].settings
    problem = Problem.pose(load_table(algorithms[0].data, settings), settings, design)
    learners = [one.learner for one in algorithms]
    return Evidence(problem, learners, _whole_repeats(stored, learners))


def _causes(stored: list[Candidate], algorithms: list[Trials]) -> str:
    failed = [one for one in stored if one.trial.status != OK]
    causes = [f"{one.algorithm}: {one.trial.status}" for one in failed]
    causes += [
        f"{one.learner.name} takes at most {one.learner.max_rows:,} rows"
        for one in algorithms
        if one.learner.max_rows and not one.names()
    ]
    causes += ["Give it more minutes, or use `trials`."] * any(c.trial.timed_out_at for c in failed)
    return "".join(f"\n  {cause}" for cause in dict.fromkeys(causes))


def _whole_repeats(stored: list[Candidate], learners: list[Learner]) -> list[list[Candidate]]:
    """A later repeat counts once it has all the first one's defaults, and has tried its portfolio.

    A default that ran in the first repeat alone would otherwise be credited to tuning.
    """
    sizes = {one.name: len(one.portfolio) for one in learners}
    repeats = [[one for one in stored if one.request.repeat == 0]]
    needed = {
        (one.algorithm, one.request.number)
        for one in repeats[0]
        if one.trial.status == OK and one.request.number <= sizes[one.algorithm]
    }
    while True:
        following = [one for one in stored if one.request.repeat == len(repeats)]
        present = [
            c for c in following if c.request.number or (c.is_default and c.trial.status == OK)
        ]
        if needed - {(one.algorithm, one.request.number) for one in present}:
            return repeats
        repeats.append(following)
