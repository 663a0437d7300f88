"""Select the best model or ensemble among the trials, on some or all of the validation folds."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tuneworth.core.status import OK
from tuneworth.data.dataset import Array
from tuneworth.decisions.costs import FINAL_FIT_SHARE, model_mb
from tuneworth.decisions.ensembling import ensemble_output, ensemble_weights, residuals_of
from tuneworth.decisions.problem import CVProblem
from tuneworth.decisions.records import (
    NO_POSTPROCESSING,
    DecisionTrialRecord,
    FoldResult,
    Postprocessing,
    TrialSpec,
)
from tuneworth.decisions.settings import BASELINE, CONSTANT

# An ensemble draws on this many of each algorithm's best trials. More would mostly fit noise.
_ENSEMBLE_CANDIDATES = 6

FoldSet = tuple[int, ...] | None  # None stands for all validation folds.


@dataclass(frozen=True, eq=False)
class TrialResult:
    """A finished trial, and the name of its algorithm."""

    algorithm: str
    record: DecisionTrialRecord

    @property
    def spec(self) -> TrialSpec:
        return self.record.request

    @property
    def succeeded(self) -> bool:
        return self.record.status == OK

    @property
    def is_default(self) -> bool:
        """Whether it is its algorithm's first trial, which changes no parameter."""
        return self.spec.number == 0 and not self.spec.is_ablation

    @cached_property
    def candidates(self) -> list["CandidateModel"]:
        """The models that can be selected from this trial: none if it failed or was pruned."""
        return [CandidateModel(self, stage) for stage in range(len(self.record.validations))]

    def result_on(self, fold: int) -> FoldResult:
        return next(fit for fit in self.record.fits if fit.fold == fold)


@dataclass(frozen=True, eq=False)
class CandidateModel:
    """A model that can be selected. A booster's trial has one for each of its numbers of rounds."""

    trial: TrialResult
    stage: int = 0
    _scores: dict[tuple[FoldSet, bool], float] = field(default_factory=dict)

    @property
    def algorithm(self) -> str:
        return self.trial.algorithm

    @property
    def rounds(self) -> int | None:
        return self.trial.record.rounds[self.stage] if self.trial.record.rounds else None

    def validation_score(self, folds: FoldSet = None, postprocess: bool = True) -> float:
        """Return the mean score over these folds, or minus infinity if none has a score."""
        if (folds, postprocess) not in self._scores:
            stored = self.trial.record.validations[self.stage]
            by_fold = stored.merits if postprocess else stored.plain_merits or stored.merits
            chosen = by_fold if folds is None else [by_fold[fold] for fold in folds]
            scores = [score for score in chosen if score is not None]
            self._scores[folds, postprocess] = sum(scores) / len(scores) if scores else -math.inf
        return self._scores[folds, postprocess]

    def output(self, problem: CVProblem, folds: Iterable[int]) -> Array:
        """Return its output for the test rows of these folds, one fold after the other."""
        return problem.decode_outputs(self.trial.result_on(f).outputs[self.stage] for f in folds)

    def megabytes(self, problem: CVProblem) -> float:
        """Estimate its size when it is fitted on the whole table, as the saved model is."""
        params, classes = self.trial.spec.params, len(problem.dataset.labels)
        return model_mb(self.algorithm, params, problem.table_rows, classes)

    def seconds_to_fit(self, growth: float) -> float:
        """Estimate the time of a fit on `growth` times a fold's rows, which get more rounds too."""
        record = self.trial.record
        usual = float(np.median([fit.seconds for fit in record.fits]))
        if self.rounds is None:
            return usual * growth
        return usual * self.rounds / record.rounds[-1] * math.pow(growth, 1.5)


@dataclass(frozen=True)
class SelectedModel:
    """One model or a weighted ensemble, with its postprocessing."""

    weights: dict[CandidateModel, float]
    postprocessing: Postprocessing = NO_POSTPROCESSING

    @property
    def algorithms(self) -> list[str]:
        return [member.algorithm for member in self.weights]

    def output(self, problem: CVProblem, folds: Sequence[int]) -> Array:
        """Return its output for the test rows of these folds, before postprocessing."""
        return np.concatenate([self._output_on(problem, fold) for fold in folds])

    def _output_on(self, problem: CVProblem, fold: int) -> Array:
        outputs = [member.output(problem, [fold]) for member in self.weights]
        training_rows, weights = problem.folds.split(fold)[0], list(self.weights.values())
        return ensemble_output(problem.dataset, training_rows, weights, outputs)

    def predictions(self, problem: CVProblem, fold: int, output: Array) -> Array:
        """Return a fold's predictions. The user's model keeps its own, if it is used as it is."""
        first, *others = self.weights
        own = first.trial.result_on(fold).predictions
        if own is None or others or self.postprocessing != NO_POSTPROCESSING:
            return problem.scoring.predictions(output, self.postprocessing)
        return np.array(own)

    def seconds_to_fit(self, problem: CVProblem, rows: int, cores: int) -> float:
        """Estimate the wall time of fitting it on so many rows, with one core for each member."""
        growth = rows / problem.folds.mean_training_rows
        seconds = [member.seconds_to_fit(growth) for member in self.weights]
        return max([sum(seconds) / cores, *seconds])

    def affordable_rows(self, problem: CVProblem, budget: float) -> int:
        """Return the table's number of rows, halved as often as the budget's seconds require."""
        rows, least = problem.table_rows, problem.config.rows
        while rows > least and self.seconds_to_fit(problem, rows, 2) > FINAL_FIT_SHARE * budget:
            rows = max(rows // 2, least)
        return rows


def ranked(
    trials: list[TrialResult], folds: FoldSet = None, postprocess: bool = True
) -> list[CandidateModel]:
    """Return each trial's best candidate, the best first. A tie goes to the earlier trial."""

    def score(candidate: CandidateModel) -> float:
        return candidate.validation_score(folds, postprocess)

    best = [max(trial.candidates, key=score) for trial in trials if trial.candidates]
    scored = [candidate for candidate in best if score(candidate) > -math.inf]
    return sorted(scored, key=lambda candidate: (-score(candidate), candidate.trial.spec.number))


def best_candidate(trials: list[TrialResult]) -> CandidateModel | None:
    return next(iter(ranked(trials)), None)


def library_defaults(trials: list[TrialResult]) -> list[TrialResult]:
    """Return the trials with default parameters, including the constant.

    With the constant among them, beating a default that is worse than no model is no gain. First
    trials with settings of ours count only if no algorithm with a library default was chosen.
    """
    firsts = [trial for trial in trials if trial.is_default and trial.algorithm != BASELINE]
    defaults = [trial for trial in firsts if not trial.spec.preset]
    return defaults if any(trial.algorithm != CONSTANT for trial in defaults) else firsts


def baselines(trials: list[TrialResult]) -> list[TrialResult]:
    """Return the trial of the user's model as it was given or, without one, the defaults."""
    own = [trial for trial in trials if trial.is_default and trial.algorithm == BASELINE]
    return own or library_defaults(trials)


@dataclass(frozen=True, eq=False)
class ModelSelector:
    problem: CVProblem
    tested: int | None = None  # This fold scores the selection, and so has no part in it.

    def best(self, trials: list[TrialResult], postprocess: bool = True) -> SelectedModel | None:
        if (winner := next(iter(ranked(trials, self._folds, postprocess)), None)) is None:
            return None
        return self._postprocessed({winner: 1.0}) if postprocess else SelectedModel({winner: 1.0})

    def ensemble(self, trials: list[TrialResult]) -> SelectedModel | None:
        weights = self.ensemble_weights(trials)
        return self._postprocessed(weights) if weights else None

    def ensemble_weights(self, trials: list[TrialResult]) -> dict[CandidateModel, float]:
        taken: Counter[str] = Counter()
        shortlist = []
        for candidate in ranked(trials, self._folds):
            taken[candidate.algorithm] += 1
            if taken[candidate.algorithm] <= _ENSEMBLE_CANDIDATES:
                shortlist.append(candidate)
        if not shortlist:
            return {}
        problem = self.problem
        outputs = np.array([candidate.output(problem, self._folds) for candidate in shortlist])
        residuals = residuals_of(problem.dataset, problem.folds.rows_of(self._folds), outputs)
        megabytes = np.array([candidate.megabytes(problem) for candidate in shortlist])
        weights = ensemble_weights(residuals.reshape(len(shortlist), -1), megabytes)
        return {shortlist[at]: float(weights[at]) for at in np.flatnonzero(weights)}

    @property
    def _folds(self) -> tuple[int, ...]:
        return self.problem.folds.selecting(self.tested)

    def _postprocessed(self, weights: dict[CandidateModel, float]) -> SelectedModel:
        model, problem = SelectedModel(weights), self.problem
        if problem.postprocessor.step is None and model.algorithms != [CONSTANT]:
            return model
        rows, output = problem.folds.rows_of(self._folds), model.output(problem, self._folds)
        return SelectedModel(weights, problem.postprocessor.fit(model.algorithms, rows, output))
