"""What one fold chooses among the trials, from its validation rows alone."""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.decisions.blending import blend_weights
from tuneworth.decisions.problem import Problem
from tuneworth.decisions.records import Fit, Request, Trial
from tuneworth.decisions.settings import BASELINE

_BLENDED_FOR_EACH_ALGORITHM = 6  # its best. More would mostly fit the validation rows' noise


@dataclass(frozen=True, eq=False)
class Candidate:
    algorithm: str
    trial: Trial

    @property
    def request(self) -> Request:
        return self.trial.request

    @property
    def is_default(self) -> bool:
        return self.request.number == 0 and not self.request.aside

    def merit(self, fold: int, plain: bool = False) -> float:
        """Minus infinity where the fold did not ask for it, or it has no score."""
        if (found := self.trial.validations.get(fold)) is None:
            return -np.inf
        merit = found.plain_merit if plain and found.threshold is not None else found.merit
        return -np.inf if merit is None else merit

    @property
    def test_fits(self) -> list[Fit]:
        return [fit for fit in self.trial.fits if len(fit.held_out) == 1]

    def seconds_to_fit(self, growth: float) -> float:
        """On this many times the rows of its test fits. More rows get more rounds too."""
        usual = sum(fit.seconds for fit in self.test_fits) / len(self.test_fits)
        return usual * math.pow(growth, 1.5 if self.test_fits[0].rounds else 1)


@dataclass(frozen=True)
class Choice:
    weights: dict[Candidate, float]
    threshold: float | None = None


def ranked(candidates: list[Candidate], fold: int, plain: bool = False) -> list[Candidate]:
    """Those with a score, the best first. A tie goes to a default, and then to the earlier."""
    scored = [one for one in candidates if one.merit(fold, plain) > -np.inf]
    return sorted(scored, key=lambda one: (-one.merit(fold, plain), one.request.number))


def baselines(candidates: list[Candidate]) -> list[Candidate]:
    """The user's own model, or else the defaults.

    The constant is among those, so that beating a model that is worse than none is no gain.
    """
    defaults = [one for one in candidates if one.is_default]
    return [one for one in defaults if one.algorithm == BASELINE] or defaults


@dataclass(frozen=True, eq=False)
class Chooser:
    problem: Problem
    repeat: int
    fold: int
    _outputs: dict[Candidate, Array] = field(default_factory=dict)

    def best(self, candidates: list[Candidate], plain: bool = False) -> Choice | None:
        """A `plain` choice leaves the threshold at 0.5."""
        if (winner := next(iter(ranked(candidates, self.fold, plain)), None)) is None:
            return None
        return Choice(
            {winner: 1.0}, None if plain else winner.trial.validations[self.fold].threshold
        )

    def blend(self, candidates: list[Candidate]) -> Choice | None:
        taken: Counter[str] = Counter()
        shortlist = []
        for one in ranked(candidates, self.fold):
            taken[one.algorithm] += 1
            shortlist += [one] * (taken[one.algorithm] <= _BLENDED_FOR_EACH_ALGORITHM)
        if not shortlist:
            return None
        dataset, rows = (
            self.problem.dataset,
            self.problem.folds(self.repeat).validation_rows(self.fold),
        )
        truth = dataset.y[rows]
        outputs = np.array([self._output(one) for one in shortlist])
        classes = len(dataset.labels)
        residuals = outputs - (np.eye(classes)[truth] if classes else truth[:, None])
        if dataset.weights is not None:
            residuals *= np.sqrt(dataset.weights[rows])[:, None]
        weights = blend_weights(residuals.reshape(len(shortlist), -1))
        blended = self.problem.scoring.validate(rows, np.tensordot(weights, outputs, 1))
        members = {shortlist[at]: float(weights[at]) for at in np.flatnonzero(weights)}
        return Choice(members, blended.threshold)

    def test_output(self, choice: Choice) -> Array:
        outputs = [self.problem.test_output(one.trial.fits, self.fold) for one in choice.weights]
        return np.tensordot(list(choice.weights.values()), outputs, 1)

    def test_predictions(self, choice: Choice, output: Array) -> Array:
        """The user's model predicts in its own way, unless it is blended or given a threshold."""
        first, *others = choice.weights
        fit = next(fit for fit in first.trial.fits if fit.held_out == [self.fold])
        if fit.predictions is None or others or choice.threshold is not None:
            return self.problem.scoring.predictions(output, choice.threshold)
        return np.array(fit.predictions)

    def _output(self, candidate: Candidate) -> Array:
        if candidate not in self._outputs:
            fits = candidate.trial.fits
            self._outputs[candidate] = self.problem.validation_output(fits, self.repeat, self.fold)
        return self._outputs[candidate]
