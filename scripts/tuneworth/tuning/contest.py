"""What both arms share: candidates compete on validation, and only then meet the test part."""

import math
from dataclasses import dataclass, field

from tuneworth import catalog
from tuneworth.core.records import OK, Record
from tuneworth.core.spaces import Params
from tuneworth.tuning.engines import Engine
from tuneworth.tuning.estimators import estimator_call
from tuneworth.tuning.problem import Problem
from tuneworth.tuning.reference import Evaluation


@dataclass(frozen=True)
class Candidate:
    params: Params
    seed: int
    validation: Evaluation


@dataclass
class Contest:
    """The candidates for one metric, in the order in which they were tried."""

    engine: Engine
    metric: str
    candidates: list[Candidate] = field(default_factory=list)

    @property
    def selected_by(self) -> str:
        return selection_metric(self.metric, self.engine.problem)

    def enter(self, params: Params, seed: int) -> float:
        """Validate a candidate, and return its merit: higher is better, and a failure is worst."""
        validation = self.engine.validate(params, seed, self.selected_by)
        self.candidates.append(Candidate(params, seed, validation))
        return self._merit(validation)

    def leaders(self) -> list[int]:
        """The candidates that beat all before them. A tie keeps the earlier one."""
        best, leaders = -math.inf, []
        for index, candidate in enumerate(self.candidates):
            if (merit := self._merit(candidate.validation)) > best:
                best = merit
                leaders.append(index)
        return leaders

    def record(self, test_every_leader: bool) -> Record:
        trials = [_trial_record(candidate) for candidate in self.candidates]
        paths = sorted({candidate.validation.path for candidate in self.candidates})
        record = {"selected_by": self.selected_by, "trials": trials, "paths": paths}
        leaders = self.leaders()
        if not leaders:
            return record | {"status": self.candidates[0].validation.status}
        for index in leaders if test_every_leader else leaders[-1:]:
            leader = self.candidates[index]
            trials[index]["test"] = self.engine.test(leader.params, leader.seed, self.metric).score
        return record | self._winner_record(self.candidates[leaders[-1]])

    def _winner_record(self, winner: Candidate) -> Record:
        engine = self.engine
        refit = engine.test(winner.params, winner.seed, self.metric)
        plain = engine.test_plainly(winner.params, winner.seed, self.metric)
        call = estimator_call(engine.algorithm, winner.params, winner.seed, engine.problem.final.y)
        return {
            "status": plain.status,
            "params": winner.params,
            "seed": winner.seed,
            "estimator": call.expression(),
            "validation": winner.validation.score,
            "test": plain.score,
            "refit_seconds": round(refit.seconds, 6),
            "plain_seconds": round(plain.seconds, 6),
        }

    def _merit(self, validation: Evaluation) -> float:
        if validation.score is None:
            return -math.inf
        lower = catalog.entries("metrics")[self.metric].get("lower", False)
        return -validation.score if lower else validation.score


def selection_metric(metric: str, problem: Problem) -> str:
    """On a fold with too few rows adjusted R² flips its sign, and would pick the worst model."""
    rows = min(len(fold.y_new) for fold in problem.folds)
    return "r2" if metric == "adjusted_r2" and rows - problem.context.features - 1 <= 0 else metric


def _trial_record(candidate: Candidate) -> Record:
    validation = candidate.validation
    record = {
        "params": candidate.params,
        "score": validation.score,
        "seconds": round(validation.seconds, 6),
    }
    return record if validation.status == OK else record | {"status": validation.status}
