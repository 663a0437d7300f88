"""This module defines the objective that a search maximises: the mean validation score.

The search never sees a test score. Once it has ended, only its incumbents are scored on the test
rows. An incumbent is a trial whose validation score beat all earlier trials.
"""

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
    """An EvaluatedTrial holds a configuration, its model's seed and its validation result."""

    params: Params
    seed: int
    validation: Evaluation


@dataclass
class ValidationObjective:
    """A ValidationObjective cross-validates trials for one metric, and keeps them in order."""

    engine: ReferenceTuningEngine
    metric: str
    trials: list[EvaluatedTrial] = field(default_factory=list)

    @property
    def selected_by(self) -> str:
        """The trials are compared by this metric, which is usually the same as `metric`."""
        return selection_metric(self.metric, self.engine.problem)

    def validate(self, params: Params, seed: int) -> float:
        """Cross-validate a configuration, and return the value that the search should maximise."""
        validation = self.engine.validate(params, seed, self.selected_by)
        self.trials.append(EvaluatedTrial(params, seed, validation))
        return self._objective_value(validation)

    def incumbents(self) -> list[int]:
        """Return the indices of the trials that beat all earlier ones. A tie does not count."""
        best_value = -math.inf
        indices = []
        for index, trial in enumerate(self.trials):
            value = self._objective_value(trial.validation)
            if value > best_value:
                best_value = value
                indices.append(index)
        return indices

    def record(self, test_every_incumbent: bool) -> MetricTrials:
        """Score the best trial, or every incumbent, on the test rows, and return the record.

        If every trial failed, the record has no best trial, and has the first trial's status.
        """
        trial_records = [_trial_record(trial) for trial in self.trials]
        incumbents = self.incumbents()
        tested = incumbents if test_every_incumbent else incumbents[-1:]
        for index in tested:
            trial = self.trials[index]
            test = self.engine.test(trial.params, trial.seed, self.metric)
            trial_records[index] = trial_records[index].but(test=test.score)
        record = MetricTrials(
            status=self.trials[0].validation.status,
            selected_by=self.selected_by,
            trials=trial_records,
            paths=sorted({trial.validation.path for trial in self.trials}),
        )
        if not incumbents:
            return record
        return self._with_best_trial(record, self.trials[incumbents[-1]])

    def _with_best_trial(self, record: MetricTrials, best: EvaluatedTrial) -> MetricResult:
        """Return the record with the best trial added, refitted through the public API."""
        engine = self.engine
        assert best.validation.score is not None  # A failed trial is never an incumbent.
        refit = engine.test(best.params, best.seed, self.metric)
        plain = engine.test_with_public_api(best.params, best.seed, self.metric)
        call = estimator_call(engine.algorithm, best.params, best.seed, engine.problem.final.y)
        result = MetricResult(
            **record.but(status=plain.status).given(),
            params=best.params,
            seed=best.seed,
            estimator=call.expression(),
            validation=best.validation.score,
            test=plain.score,
            refit_seconds=round(refit.seconds, 6),
            plain_seconds=round(plain.seconds, 6),
        )
        return result.but(jackknife=plain.jackknife) if plain.jackknife else result

    def _objective_value(self, validation: Evaluation) -> float:
        """Return the score with its sign set so that higher is better. A failure gives -inf."""
        if validation.score is None:
            return -math.inf
        return -validation.score if METRICS[self.metric].lower else validation.score


def selection_metric(metric: str, problem: TuningProblem) -> str:
    """Return the metric by which trials are compared.

    That is `metric` itself, except that R² replaces adjusted R² if a validation fold has too few
    rows for its features. Adjusted R² is then undefined or reversed, and could pick the worst
    model.
    """
    n_rows = min(len(fold.y_new) for fold in problem.folds)
    degrees_of_freedom = n_rows - problem.context.features - 1
    return "r2" if metric == "adjusted_r2" and degrees_of_freedom <= 0 else metric


def _trial_record(trial: EvaluatedTrial) -> TrialRecord:
    """Return the trial's record, which stores a status only if the trial failed."""
    result = trial.validation
    record = TrialRecord(params=trial.params, score=result.score, seconds=round(result.seconds, 6))
    return record if result.status == OK else record.but(status=result.status)
