"""What a search maximises: the validation score. Only its leaders then meet the test part."""

import math
from dataclasses import dataclass, field

from tuneworth.core.status import OK
from tuneworth.core.struct import Params
from tuneworth.metrics.settings import METRICS
from tuneworth.models.estimators import estimator_call
from tuneworth.tuning.records import MetricResult, MetricTrials, TrialRecord
from tuneworth.tuning.train.problem import TuningProblem
from tuneworth.tuning.train.reference import Evaluation, ReferenceTuningEngine


@dataclass(frozen=True)
class EvaluatedTrial:
    params: Params
    seed: int
    validation: Evaluation


@dataclass
class ValidationObjective:
    """The candidates for one metric, in the order in which they were tried."""

    engine: ReferenceTuningEngine
    metric: str
    candidates: list[EvaluatedTrial] = field(default_factory=list)

    @property
    def selected_by(self) -> str:
        return selection_metric(self.metric, self.engine.problem)

    def validate(self, params: Params, seed: int) -> float:
        """Try a candidate, and return its merit: higher is better, and a failure is worst."""
        validation = self.engine.validate(params, seed, self.selected_by)
        self.candidates.append(EvaluatedTrial(params, seed, validation))
        return self._merit(validation)

    def leaders(self) -> list[int]:
        """The candidates that beat all before them. A tie keeps the earlier one."""
        best, leaders = -math.inf, []
        for index, candidate in enumerate(self.candidates):
            if (merit := self._merit(candidate.validation)) > best:
                best = merit
                leaders.append(index)
        return leaders

    def record(self, test_every_leader: bool) -> MetricTrials:
        trials, leaders = list(map(_trial_record, self.candidates)), self.leaders()
        for index in leaders if test_every_leader else leaders[-1:]:
            leader = self.candidates[index]
            test = self.engine.test(leader.params, leader.seed, self.metric)
            trials[index] = trials[index].but(test=test.score)
        record = MetricTrials(
            status=self.candidates[0].validation.status,
            selected_by=self.selected_by,
            trials=trials,
            paths=sorted({candidate.validation.path for candidate in self.candidates}),
        )
        return self._with_winner(record, self.candidates[leaders[-1]]) if leaders else record

    def _with_winner(self, record: MetricTrials, winner: EvaluatedTrial) -> MetricResult:
        engine = self.engine
        assert winner.validation.score is not None  # a failure never leads
        refit = engine.test(winner.params, winner.seed, self.metric)
        plain = engine.test_plainly(winner.params, winner.seed, self.metric)
        call = estimator_call(engine.algorithm, winner.params, winner.seed, engine.problem.final.y)
        return MetricResult(
            **record.but(status=plain.status).given(),
            params=winner.params,
            seed=winner.seed,
            estimator=call.expression(),
            validation=winner.validation.score,
            test=plain.score,
            refit_seconds=round(refit.seconds, 6),
            plain_seconds=round(plain.seconds, 6),
        ).but(**{"jackknife": plain.jackknife} if plain.jackknife else {})

    def _merit(self, validation: Evaluation) -> float:
        if validation.score is None:
            return -math.inf
        return -validation.score if METRICS[self.metric].lower else validation.score


def selection_metric(metric: str, problem: TuningProblem) -> str:
    """On a fold with too few rows adjusted R² flips its sign, and would pick the worst model."""
    rows = min(len(fold.y_new) for fold in problem.folds)
    return "r2" if metric == "adjusted_r2" and rows - problem.context.features - 1 <= 0 else metric


def _trial_record(candidate: EvaluatedTrial) -> TrialRecord:
    result = candidate.validation
    trial = TrialRecord(
        params=candidate.params, score=result.score, seconds=round(result.seconds, 6)
    )
    return trial if result.status == OK else trial.but(status=result.status)
