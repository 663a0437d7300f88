"""What one fold chooses among the trials, from its validation rows alone."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from tuneworth.core.status import OK
from tuneworth.data.dataset import Array
from tuneworth.decide.blending import blend_weights
from tuneworth.decide.problem import Problem
from tuneworth.decide.records import Request, Trial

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
        return self.request.number == 0 and not self.request.half_rows

    def merit(self, fold: int) -> float:
        """Minus infinity where the fold did not ask for it, or it has no score."""
        validation = self.trial.validations.get(fold)
        return -np.inf if validation is None or validation.merit is None else validation.merit


@dataclass(frozen=True)
class Choice:
    weights: dict[Candidate, float]
    threshold: float | None = None


def ranked(candidates: list[Candidate], fold: int) -> list[Candidate]:
    """Those with a score, the best first. A tie goes to a default, and then to the earlier."""
    scored = [one for one in candidates if one.trial.status == OK and one.merit(fold) > -np.inf]
    return sorted(scored, key=lambda one: (-one.merit(fold), one.request.number))


@dataclass(frozen=True, eq=False)
class Chooser:
    problem: Problem
    repeat: int
    fold: int
    _outputs: dict[Candidate, Array] = field(default_factory=dict)

    def best(self, candidates: list[Candidate]) -> Choice | None:
        if (winner := next(iter(ranked(candidates, self.fold)), None)) is None:
            return None
        return Choice({winner: 1.0}, winner.trial.validations[self.fold].threshold)

    def blend(self, candidates: list[Candidate]) -> Choice | None:
        taken: Counter[str] = Counter()
        shortlist = []
        for one in ranked(candidates, self.fold):
            taken[one.algorithm] += 1
            shortlist += [one] * (taken[one.algorithm] <= _BLENDED_FOR_EACH_ALGORITHM)
        if not shortlist:
            return None
        truth = self.problem.validation_truth(self.repeat, self.fold)
        outputs = np.array([self._output(one) for one in shortlist])
        classes = len(self.problem.dataset.labels)
        residuals = outputs - (np.eye(classes)[truth] if classes else truth[:, None])
        weights = blend_weights(residuals.reshape(len(shortlist), -1))
        blended = self.problem.scoring.validate(truth, np.tensordot(weights, outputs, 1))
        members = {shortlist[at]: float(weights[at]) for at in np.flatnonzero(weights)}
        return Choice(members, blended.threshold)

    def test_output(self, choice: Choice) -> Array:
        outputs = [self.problem.test_output(one.trial.fits, self.fold) for one in choice.weights]
        return np.tensordot(list(choice.weights.values()), outputs, 1)

    def _output(self, candidate: Candidate) -> Array:
        if candidate not in self._outputs:
            fits = candidate.trial.fits
            self._outputs[candidate] = self.problem.validation_output(fits, self.repeat, self.fold)
        return self._outputs[candidate]
