"""The choice among the trials: on all validation folds, or without the one that tests it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.decisions.blending import blend_weights, bounds_of_blend, residuals_of
from tuneworth.decisions.costs import FINAL_FIT_SHARE
from tuneworth.decisions.problem import Problem
from tuneworth.decisions.records import Fit, Request, Trial
from tuneworth.decisions.settings import BASELINE, CONSTANT

_BLENDED_FOR_EACH_ALGORITHM = 6  # its best. More would mostly fit the validation rows' noise
FoldSet = tuple[int, ...] | None  # None stands for all validation folds


@dataclass(frozen=True, eq=False)
class Tried:
    """A trial, and whose it is."""

    algorithm: str
    trial: Trial

    @property
    def request(self) -> Request:
        return self.trial.request

    @property
    def is_default(self) -> bool:
        return self.request.number == 0 and not self.request.is_probe

    @cached_property
    def candidates(self) -> list["Candidate"]:
        """None if it failed or was dropped."""
        return [Candidate(self, stage) for stage in range(len(self.trial.validations))]

    def fit_of(self, fold: int) -> Fit:
        return next(fit for fit in self.trial.fits if fit.fold == fold)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model that can be chosen. A booster's trial has one for each of its numbers of rounds."""

    tried: Tried
    stage: int = 0
    _merits: dict[tuple[FoldSet, bool], float] = field(default_factory=dict)

    @property
    def algorithm(self) -> str:
        return self.tried.algorithm

    @property
    def rounds(self) -> int | None:
        return self.tried.trial.rounds[self.stage] if self.tried.trial.rounds else None

    def merit(self, folds: FoldSet = None, plain: bool = False) -> float:
        """The mean over those folds, or minus infinity if none has a score.

        A `plain` merit leaves the threshold at 0.5.
        """
        if (folds, plain) not in self._merits:
            found = self.tried.trial.validations[self.stage]
            by_fold = found.plain_merits if plain and found.plain_merits else found.merits
            chosen = by_fold if folds is None else [by_fold[fold] for fold in folds]
            merits = [merit for merit in chosen if merit is not None]
            self._merits[folds, plain] = sum(merits) / len(merits) if merits else -math.inf
        return self._merits[folds, plain]

    def output(self, problem: Problem, folds: Iterable[int]) -> Array:
        """For those folds' rows, one fold after the other."""
        return problem.unpack(self.tried.fit_of(fold).outputs[self.stage] for fold in folds)

    def seconds_to_fit(self, growth: float) -> float:
        """On this many times the rows of its fits. More rows get more rounds too."""
        trial = self.tried.trial
        usual = float(np.median([fit.seconds for fit in trial.fits]))
        if self.rounds is None:
            return usual * growth
        return usual * self.rounds / trial.rounds[-1] * math.pow(growth, 1.5)


@dataclass(frozen=True)
class Choice:
    weights: dict[Candidate, float]
    threshold: float | None = None

    def output(self, problem: Problem, folds: Sequence[int]) -> Array:
        outputs = [one.output(problem, folds) for one in self.weights]
        return np.tensordot(list(self.weights.values()), outputs, 1)

    def seconds_to_fit(self, problem: Problem, rows: int, cores: int) -> float:
        """Each member takes one core."""
        fits = [one.seconds_to_fit(rows / problem.folds.fitted_rows) for one in self.weights]
        return max([sum(fits) / cores, *fits])

    def affordable_rows(self, problem: Problem, budget: float) -> int:
        """All rows or, where the budget's seconds have no room for those, half or a quarter."""
        rows, least = problem.table_rows, problem.design.rows
        while rows > least and self.seconds_to_fit(problem, rows, 2) > FINAL_FIT_SHARE * budget:
            rows = max(rows // 2, least)
        return rows

    def predictions(self, problem: Problem, fold: int, output: Array) -> Array:
        """The user's model predicts in its own way, unless it is blended or given a threshold."""
        first, *others = self.weights
        if others and (bounds := bounds_of_blend(problem.dataset, problem.folds.split(fold)[0])):
            return np.asarray(output[:, 0].clip(*bounds))
        own = first.tried.fit_of(fold).predictions
        if own is None or others or self.threshold is not None:
            return problem.scoring.predictions(output, self.threshold)
        return np.array(own)


def ranked(trials: list[Tried], folds: FoldSet = None, plain: bool = False) -> list[Candidate]:
    """Each trial's best candidate, the best first. A tie goes to a default, then to the earlier."""

    def merit(candidate: Candidate) -> float:
        return candidate.merit(folds, plain)

    best = [max(one.candidates, key=merit) for one in trials if one.candidates]
    scored = [one for one in best if merit(one) > -math.inf]
    return sorted(scored, key=lambda one: (-merit(one), one.tried.request.number))


def library_defaults(trials: list[Tried]) -> list[Tried]:
    """The constant is among them, so that beating a model that is worse than none is no gain.

    Presets of ours take their place only where no algorithm with a default was asked for.
    """
    firsts = [one for one in trials if one.is_default and one.algorithm != BASELINE]
    defaults = [one for one in firsts if not one.request.preset]
    return defaults if any(one.algorithm != CONSTANT for one in defaults) else firsts


def baselines(trials: list[Tried]) -> list[Tried]:
    """The user's own model, or else the defaults."""
    own = [one for one in trials if one.is_default and one.algorithm == BASELINE]
    return own or library_defaults(trials)


@dataclass(frozen=True, eq=False)
class Chooser:
    problem: Problem
    tested: int | None = None  # the fold that tests the choice. The final choice has none

    def best(self, trials: list[Tried], plain: bool = False) -> Choice | None:
        if (winner := next(iter(ranked(trials, self._folds, plain)), None)) is None:
            return None
        return Choice({winner: 1.0}) if plain else self._with_threshold({winner: 1.0})

    def blend(self, trials: list[Tried]) -> Choice | None:
        weights = self.blend_weights(trials)
        return self._with_threshold(weights) if weights else None

    def blend_weights(self, trials: list[Tried]) -> dict[Candidate, float]:
        taken: Counter[str] = Counter()
        shortlist = []
        for one in ranked(trials, self._folds):
            taken[one.algorithm] += 1
            shortlist += [one] * (taken[one.algorithm] <= _BLENDED_FOR_EACH_ALGORITHM)
        if not shortlist:
            return {}
        outputs = np.array([one.output(self.problem, self._folds) for one in shortlist])
        residuals = residuals_of(
            self.problem.dataset, self.problem.folds.rows_of(self._folds), outputs
        )
        weights = blend_weights(residuals.reshape(len(shortlist), -1))
        return {shortlist[at]: float(weights[at]) for at in np.flatnonzero(weights)}

    @property
    def _folds(self) -> tuple[int, ...]:
        return self.problem.folds.choosing(self.tested)

    def _with_threshold(self, weights: dict[Candidate, float]) -> Choice:
        if not self.problem.scoring.fits_threshold:
            return Choice(weights)
        rows = self.problem.folds.rows_of(self._folds)
        output = Choice(weights).output(self.problem, self._folds)
        return Choice(weights, self.problem.scoring.best_threshold(rows, output))
