"""The trials that count for one dataset, and the test of any way to choose among them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.core.status import OK
from tuneworth.data.settings import TIME
from tuneworth.decisions.analysis.clear_lead import leads_clearly
from tuneworth.decisions.analysis.intervals import Tested
from tuneworth.decisions.choices import (
    Candidate,
    Choice,
    Chooser,
    Tried,
    baselines,
    library_defaults,
)
from tuneworth.decisions.materials import Materials
from tuneworth.decisions.plan import Trials
from tuneworth.decisions.problem import Problem
from tuneworth.decisions.records import Design, Failure, Request, Step, Testing, Tests
from tuneworth.decisions.settings import BASELINE, CONSTANT, RANDOM_TRIALS, Learner
from tuneworth.decisions.target_scales import ruling_rows

Procedure = Callable[[Chooser, list[Tried]], Choice | None]


@dataclass(frozen=True, eq=False)
class Evidence:
    problem: Problem
    learners: dict[str, Learner]
    trials: list[Tried]  # in the order in which they were run
    is_timed: bool
    sample: "Evidence | None" = None  # the search on fewer rows, whose best these trials are
    ruling_rows: tuple[int, ...] = ()  # by their numbers in the user's table

    @property
    def every_trial(self) -> list[Tried]:
        return (self.sample.trials if self.sample else []) + self.trials

    def test(self, procedure: Procedure) -> Tested | None:
        """Each fold is scored by the choice of the others. None if that has nothing to choose."""
        return self._tested([self._choice(procedure, fold) for fold in self.problem.folds.tested])

    def _choice(self, procedure: Procedure, fold: int) -> Choice | None:
        """A proposal of the search has seen this fold's scores, and so is flattered by it.

        It is therefore taken only where it clearly beats the trials that were fixed beforehand.
        """
        chooser, folds = Chooser(self.problem, fold), self.problem.folds
        choice = procedure(chooser, self.trials)
        if (
            not choice
            or folds.test
            or not any(self._is_proposal(one.tried) for one in choice.weights)
        ):
            return choice
        fixed = procedure(chooser, [one for one in self.trials if not self._is_proposal(one)])
        is_clear = not fixed or leads_clearly(self.problem, folds.choosing(fold), choice, fixed)
        return choice if is_clear else fixed

    def _is_proposal(self, tried: Tried) -> bool:
        """The finals of a large table score none of the rows that the search saw."""
        fixed = max(len(self.learners[tried.algorithm].portfolio), RANDOM_TRIALS - 1)
        return tried.request.number > fixed and not self.problem.design.raced_from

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
        trials = [one for one in self.trials if not one.request.is_probe]  # they tested no fold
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
            and not one.request.is_probe
            and one.algorithm != CONSTANT
            and algorithm in (None, one.algorithm)
        ]

    def count_tuned(self, algorithm: str | None = None) -> int:
        return sum(not one.is_default for one in self.configurations(algorithm))

    def testing(self) -> Testing:
        folds, dataset = self.problem.folds, self.problem.dataset
        later: Tests = "later rows" if dataset.groups is None else "later rows of new groups"
        return Testing(
            on="a test file"
            if folds.test
            else later
            if dataset.splitter == TIME
            else "random folds",
            folds=len(folds.tested),
            fitted_rows=round(folds.fitted_rows),
        )

    def unweighted(self) -> list[str]:
        ignoring = (c for c in self.trials if any(fit.ignores_weights for fit in c.trial.fits))
        return list(dict.fromkeys(one.algorithm for one in ignoring))

    def failures(self) -> list[Failure]:
        failed = [(c.algorithm, c.trial.status) for c in self.every_trial if c.trial.status != OK]
        return [
            Failure(algorithm=algorithm, status=status, trials=count)
            for (algorithm, status), count in Counter(failed).items()
        ]


def among(is_eligible: Callable[[Tried], bool], plain: bool = False) -> Procedure:
    return lambda chooser, trials: chooser.best(list(filter(is_eligible, trials)), plain)


def best_default(chooser: Chooser, trials: list[Tried]) -> Choice | None:
    return chooser.best(library_defaults(trials), plain=True)


def _baseline(chooser: Chooser, trials: list[Tried]) -> Choice | None:
    return chooser.best(baselines(trials), plain=True)


def probe_of(procedure: Procedure, is_probe: Callable[[Request], bool]) -> Procedure:
    """The default that the procedure chooses, as it did with less of the data."""

    def choose(chooser: Chooser, trials: list[Tried]) -> Choice | None:
        whole = procedure(chooser, trials)
        names = [one.algorithm for one in whole.weights] if whole else []
        probes = [one for one in trials if is_probe(one.request) and one.trial.status == OK]
        return next((Choice({Candidate(c): 1.0}) for c in probes if c.algorithm in names), None)

    return choose


PROCEDURES: dict[Step, Procedure] = {
    # It gets a threshold too, since by F1 or by costs the best constant may flag every row.
    Step.CONSTANT: among(lambda one: one.algorithm == CONSTANT),
    Step.BASELINE: _baseline,
    Step.THRESHOLD: lambda chooser, trials: chooser.best(baselines(trials)),
    Step.BASELINE_TUNED: among(lambda one: one.algorithm == BASELINE),
    Step.TUNED: Chooser.best,
    Step.BLEND: Chooser.blend,
    Step.HALF_ROWS: probe_of(_baseline, lambda request: request.half_rows),
}


def read_evidence(materials: Materials) -> Evidence:
    plan, name = materials.plan, materials.name
    algorithms, limit = materials.algorithms, plan.settings.trials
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
    # With `trials` they end in any order, and that must decide nothing.
    stored.sort(key=lambda one: one.request.number if limit else one.trial.started)
    table = materials.table
    numbers = np.arange(len(table.y)) + 1 if table.row_numbers is None else table.row_numbers
    ruling = tuple(numbers[ruling_rows(table)].tolist())

    def on(design: Design) -> Evidence:
        trials = [one for one in stored if one.request.design == design]
        return Evidence(
            materials.problem(design), materials.learners, trials, not limit, None, ruling
        )

    designs = {one.request.design for one in fitted_own or models}
    sample = on(max((one for one in designs if not one.raced_from), key=lambda one: one.size))
    raced = [one for one in designs if one.raced_from == sample.problem.design.rows]
    finals = map(on, sorted(raced, key=lambda one: one.size, reverse=True))
    return next((replace(one, sample=sample) for one in finals if _gives_a_verdict(one)), sample)


def _gives_a_verdict(finals: Evidence) -> bool:
    """False for finals that were stopped before a default and a tuned model had ended."""
    defaults = {one.algorithm for one in finals.trials if one.is_default and one.trial.status == OK}
    return CONSTANT in defaults and bool(defaults - {CONSTANT}) and finals.count_tuned() > 0


def _causes(stored: list[Tried], algorithms: list[Trials]) -> str:
    failed = [one for one in stored if one.trial.status != OK]
    causes = [f"{one.algorithm}: {one.trial.status}" for one in failed]
    causes += [
        f"{one.learner.name} takes at most {one.learner.max_rows:,} rows"
        for one in algorithms
        if one.learner.max_rows and not one.names()
    ]
    causes += [
        f"{one.learner.name} is for a target that is never negative, and skewed or often 0"
        for one in algorithms
        if one.learner.for_skewed_targets and not one.names()
    ]
    causes += ["Give it more minutes, or use `trials`."] * any(c.trial.timed_out_at for c in failed)
    return "".join(f"\n  {cause}" for cause in dict.fromkeys(causes))
