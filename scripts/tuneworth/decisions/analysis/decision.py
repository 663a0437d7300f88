"""Assemble the decision: each step's score, gain and verdict, each algorithm's, and the curve."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.decisions.analysis.comparison import StepComparison
from tuneworth.decisions.analysis.cv_results import CVResults
from tuneworth.decisions.analysis.jackknife import Jackknife, OutOfFoldPredictions
from tuneworth.decisions.analysis.model_specs import spec_of
from tuneworth.decisions.analysis.procedures import ablation_of, best_among, best_default
from tuneworth.decisions.analysis.user_model import user_model_result
from tuneworth.decisions.forecast import SearchForecast
from tuneworth.decisions.inputs import DecisionInputs
from tuneworth.decisions.records import (
    UNCHANGED,
    AlgorithmResult,
    ClassCounts,
    CurvePoint,
    Decision,
    Step,
    StepResult,
)
from tuneworth.decisions.scoring import Scoring
from tuneworth.decisions.selection import SelectedModel, TrialResult
from tuneworth.decisions.settings import BASELINE, CONSTANT
from tuneworth.decisions.targets import outlier_rows
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.verdict import Judgement, Verdict, judge, reaches_min_gain, rows_to_settle

_CURVE_SHARES = [1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1]
_STEPS_WITH_VERDICTS = (Step.BASELINE_TUNED, Step.TUNED, Step.BLEND)
_BETTER_KNOWN = {"classification": ["accuracy", "roc_auc"], "regression": ["r2", "mae"]}
_NO_VERDICT = Judgement(Verdict.UNDECIDED, None)


@dataclass(frozen=True, eq=False)
class DecisionAnalysis:
    inputs: DecisionInputs
    results: CVResults

    def decision(self) -> Decision:
        results, comparison, recommended = self.results, self.comparison, self._recommended
        predicted, simplest = comparison.predicted[recommended], self._simplest()
        search = replace(self, results=results.sample) if results.sample else self
        without_text = ablation_of(best_default, lambda spec: spec.without_text)
        has_half = Step.HALF_ROWS in comparison.predicted
        algorithms = dict.fromkeys(trial.algorithm for trial in search.results.trials)
        return Decision(
            dataset=self.inputs.name,
            objective=comparison.jackknife.objective,
            min_gain=comparison.min_gain,
            has_own_baseline=BASELINE in results.learners,
            positive=results.problem.dataset.positive,
            design=results.problem.config,
            testing=results.protocol(),
            has_given_folds=results.problem.folds.are_given,
            steps=self._steps,
            recommended=recommended,
            is_postprocessing_worse=comparison.postprocessed_step
            not in (None, comparison.reference),
            simplest=simplest,
            simplest_behind=self._on_validation.gain(simplest, recommended).value,
            beats_constant=comparison.beats_constant,
            unrewarded_auc=self._unrewarded_auc(),
            tuned_any=results.count_tuned() > 0,
            unscored_defaults=results.unscored_defaults(),
            more_tuning=self._more_tuning,
            has_few_trials=not self._forecast.has_enough_trials(),
            untuned=self._forecast.untuned_algorithms(),
            rows_to_settle=self._rows_to_settle(),
            doubling=comparison.reported_gain(Step.HALF_ROWS, Step.BASELINE) if has_half else None,
            other_scores=self._other_scores(predicted),
            constant_scores=self._constant_scores(),
            missed_classes=self._missed_classes(predicted),
            class_counts=self._class_counts(predicted),
            ruling_rows=self._outlier_row_numbers(),
            own=user_model_result(self.inputs, comparison, self._steps, self._on_validation.best),
            blending=comparison.reported_gain(Step.TUNED, Step.BLEND),
            text=comparison.gain_between(without_text, best_default),
            algorithms=[search._algorithm(name) for name in algorithms if name != CONSTANT],
            curve=list(filter(None, map(search._curve_point, _CURVE_SHARES))),
            failures=results.failures(),
            unweighted=results.unweighted(),
        )

    @cached_property
    def comparison(self) -> StepComparison:
        return self._compare(self.results)

    @property
    def final_fit_seconds(self) -> float:
        """An estimate of the longest single fit that the final model and the importances need."""
        problem, models = self.results.problem, map(self._final_model, self.comparison.steps[:-1])
        rows = self._steps[self._recommended].recipe.rows
        fits = (fit for trial in self.results.trials for fit in trial.record.fits)
        features = max((fit.feature_seconds for fit in fits), default=0)
        slowest = max(model.seconds_to_fit(problem, rows, len(model.weights)) for model in models)
        return 3 * (slowest + features * rows / problem.folds.mean_training_rows)

    @cached_property
    def _on_validation(self) -> StepComparison:
        """The comparison that decides which model is saved, since a test set selects nothing."""
        if self.results.problem.folds.test is None:
            return self.comparison
        return self._compare(self.results.without_test_set())

    def _compare(self, results: CVResults) -> StepComparison:
        comparison = StepComparison(results, self.inputs.analysis)
        if not comparison.predicted.keys() >= set(comparison.steps) - {Step.HALF_ROWS}:
            cause = "too few rows or only one class"
            if not results.problem.dataset.labels:
                cause = "too few rows, or targets or predictions that it cannot take"
            raise UserError(
                f"{comparison.jackknife.objective.name} is undefined on some folds of "
                f"{self.inputs.name!r}, which have {cause}. Choose another metric, or add rows."
            )
        return comparison

    @cached_property
    def _recommended(self) -> Step:
        step = self._on_validation.recommended(self.inputs.options.simple)
        if self.results.has_frozen_baseline:  # Only the test set can compare it with our best.
            gain = self.comparison.gain(Step.BASELINE, step).value
            step = step if reaches_min_gain(gain, self.comparison.min_gain) else Step.BASELINE
        return self._first_step_with_same_model(step)

    def _simplest(self) -> Step:
        """Return the simplest single model near the best or else the best single model."""
        if self.results.has_frozen_baseline and self._recommended == Step.BASELINE:
            return Step.BASELINE
        step = self._on_validation.simplest_near_the_best()
        return self._first_step_with_same_model(Step.TUNED if step == Step.BLEND else step)

    def _first_step_with_same_model(self, step: Step) -> Step:
        """Return the simplest step with this step's model, since tuning may end with a default."""
        spec = self._steps[step].recipe
        return next(other for other, result in self._steps.items() if result.recipe == spec)

    @cached_property
    def _steps(self) -> dict[Step, StepResult]:
        return {step: self._step(step) for step in self.comparison.predicted}

    @cached_property
    def _final_models(self) -> dict[Step, SelectedModel | None]:
        steps = (step for step in self.comparison.steps if step != Step.HALF_ROWS)
        return {step: self.results.final_model(self.results.procedure_of(step)) for step in steps}

    def _final_model(self, step: Step) -> SelectedModel:
        model = self._final_models[Step.BASELINE if step == Step.HALF_ROWS else step]
        assert model  # It is selected on more folds than any fold's model, and those exist.
        return model

    def _step(self, step: Step) -> StepResult:
        comparison, model = self.comparison, self._final_model(step)
        has_verdict = step in _STEPS_WITH_VERDICTS
        result = StepResult(
            recipe=spec_of(model, self.results, self.inputs.options.seconds),
            score=comparison.jackknife.score(comparison.scores[step]),
            gain=comparison.reported_gain(
                comparison.reference if has_verdict else Step.BASELINE, step
            ),
            optimism=None if step == Step.HALF_ROWS else self._optimism(step, model),
            verdict=None,
            seconds=_seconds(
                [trial for trial in self.results.every_trial if _is_cost_of(step, trial)]
            ),
        )
        if not has_verdict:
            return result
        if self.results.unscored_defaults():
            return result.but(verdict=Verdict.UNDECIDED)
        expected = self._expected_gain(step)
        was_tried = step == Step.BLEND or self.results.count_tuned() > 0
        verdict, chance = self._judge(expected) if was_tried else _NO_VERDICT
        return result.but(verdict=verdict, chance=chance, expected=expected.value)

    def _optimism(self, step: Step, model: SelectedModel) -> float | None:
        """Return by how much the final model's score on its own selection folds is too good."""
        as_selected = self.results.evaluate_as_selected(model)
        if as_selected is None or self.results.problem.folds.test is not None:
            return None
        excess = (
            self.comparison.jackknife.overall(as_selected) - self.comparison.scores[step].overall
        )
        return excess if np.isfinite(excess) else None

    def _expected_gain(self, step: Step) -> Estimate:
        """An ensemble is judged as it is, and tuning by what a thorough search would gain."""
        gain = self.comparison.gain(self.comparison.reference, step)
        if step == Step.BLEND or not self.results.count_tuned():
            return gain
        return self._after_longer_search(gain, BASELINE if step == Step.BASELINE_TUNED else None)

    def _after_longer_search(self, gain: Estimate, algorithm: str | None) -> Estimate:
        """Return the gain plus the forecast. One algorithm's forecast is at most that for all."""
        forecasts = filter(None, (self._more_tuning, self._forecast.more_tuning(algorithm)))
        more = min(forecasts, key=lambda forecast: forecast.value, default=UNCHANGED)
        low, high = more.ends
        margin = math.inf if gain.margin is None else math.hypot(gain.margin, (high - low) / 2)
        return Estimate.around(gain.value + more.value, margin)

    def _judge(self, expected: Estimate) -> Judgement:
        comparison, confidence = self.comparison, self.inputs.analysis.confidence
        return judge(expected, comparison.min_gain, confidence, comparison.beats_constant)

    @cached_property
    def _forecast(self) -> SearchForecast:
        search = self.results.sample or self.results
        is_frozen = (
            search.has_frozen_baseline
        )  # Its validation scores may be of rows that it knows.
        trials = [
            trial for trial in search.trials if not (is_frozen and trial.algorithm == BASELINE)
        ]
        return SearchForecast(trials, search.learners.values(), search.problem.scoring.objective)

    @cached_property
    def _more_tuning(self) -> Estimate | None:
        return self._forecast.more_tuning() if self.results.count_tuned() else None

    def _rows_to_settle(self) -> int | None:
        """Return the rows that would give a verdict, if only their noise withholds one."""
        tuned, comparison = self._steps[Step.TUNED], self.comparison
        if (
            tuned.verdict != Verdict.UNDECIDED
            or tuned.chance is None
            or not comparison.beats_constant
        ):
            return None
        measured = comparison.gain(comparison.reference, Step.TUNED)
        if self._judge(measured).verdict != Verdict.UNDECIDED:
            return None  # It is the short search that withholds the verdict.
        problem, gain = self.results.problem, self._expected_gain(Step.TUNED)
        rows = problem.dataset.test_rows or len(problem.rows)
        return rows_to_settle(gain, comparison.min_gain, self.inputs.analysis.confidence, rows)

    def _other_scores(self, predicted: OutOfFoldPredictions) -> dict[str, float]:
        problem, jackknife = self.results.problem, self.comparison.jackknife
        scores = {
            name: jackknife.overall(predicted, Scoring.by_name(name, problem.dataset))
            for name in _BETTER_KNOWN[problem.dataset.task]
            if name != problem.scoring.objective.name
        }
        return {metric: score for metric, score in scores.items() if np.isfinite(score)}

    def _unrewarded_auc(self) -> float | None:
        """Return a model's ROC AUC if that is good, although no model beats a constant."""
        problem, comparison = self.results.problem, self.comparison
        is_on_labels = problem.dataset.labels and problem.scoring.objective.needs == "labels"
        if comparison.beats_constant or not is_on_labels:
            return None
        by_auc = replace(problem, scoring=Scoring.by_name("roc_auc", problem.dataset))
        jackknife = Jackknife(by_auc, self.inputs.analysis.confidence)
        # Under this metric the best default may be the constant, so the ensemble counts too.
        steps = (comparison.predicted[step] for step in (Step.BASELINE, Step.BLEND))
        scores = (jackknife.score(jackknife.scores(predicted)) for predicted in steps)
        return max((auc.value for auc in scores if (auc.low or 0) > 0.5), default=None)

    def _constant_scores(self) -> dict[str, float]:
        """Return the commonest class's scores. The step `constant` may predict another class."""
        constant = best_among(lambda trial: trial.algorithm == CONSTANT, postprocess=False)
        predicted = self.results.evaluate(constant)
        return self._other_scores(predicted) if predicted else {}

    def _missed_classes(self, predicted: OutOfFoldPredictions) -> list[int]:
        dataset = self.results.problem.dataset
        truth = dataset.y[self.comparison.jackknife.rows]
        right = truth[truth == predicted.predictions]
        return np.setdiff1d(truth, right).tolist() if dataset.labels else []

    def _class_counts(self, predicted: OutOfFoldPredictions) -> list[ClassCounts]:
        """Count the rows of each class. Where folds test a row again, its first test counts."""
        dataset = self.results.problem.dataset
        rows, first_tests = np.unique(self.comparison.jackknife.rows, return_index=True)
        truth, predictions = dataset.y[rows], predicted.predictions[first_tests]
        return [
            ClassCounts(
                rows=np.sum(truth == position),
                found=np.sum((truth == position) & (predictions == position)),
                predicted=np.sum(predictions == position),
            )
            for position in range(len(dataset.labels))
        ]

    def _outlier_row_numbers(self) -> list[int]:
        table = self.inputs.table
        numbers = np.arange(len(table.y)) + 1 if table.row_numbers is None else table.row_numbers
        return list(numbers[outlier_rows(table)].tolist())

    def _algorithm(self, name: str) -> AlgorithmResult:
        results, jackknife = self.results, self.comparison.jackknife
        postprocess = self.comparison.postprocessed_step is not None
        default = results.evaluate(
            best_among(lambda t: t.algorithm == name and t.is_default, postprocess)
        )
        was_tuned = results.count_tuned(name) > 0
        tuned = (
            results.evaluate(best_among(lambda t: t.algorithm == name, postprocess))
            if was_tuned
            else None
        )
        result = AlgorithmResult(
            algorithm=name,
            configurations=len(results.configurations(name)),
            seconds=_seconds([trial for trial in results.trials if trial.algorithm == name]),
            default=jackknife.overall(default) if default else None,
            tuned=jackknife.overall(tuned) if tuned else None,
        )
        if not (default and tuned):
            return result
        gain = jackknife.gain(jackknife.scores(default), jackknife.scores(tuned))
        verdict, chance = self._judge(self._after_longer_search(gain, name))
        return result.but(
            gain=UNCHANGED if tuned.equals(default) else gain, verdict=verdict, chance=chance
        )

    def _curve_point(self, share: float) -> CurvePoint | None:
        """Return what the steps would have scored after this share of the trials."""
        early = self.results.earliest(share)
        if not early.configurations():
            return None
        tuned, blend = (
            early.evaluate(early.procedure_of(step)) for step in (Step.TUNED, Step.BLEND)
        )
        if not (tuned and blend):
            return None
        overall, seconds = self.comparison.jackknife.overall, _seconds(early.trials)
        return CurvePoint(share=share, seconds=seconds, tuned=overall(tuned), blend=overall(blend))


def _is_cost_of(step: Step, trial: TrialResult) -> bool:
    match step:
        case Step.CONSTANT:
            return trial.algorithm == CONSTANT and trial.is_default
        case Step.BASELINE | Step.THRESHOLD | Step.ADJUSTED:
            return trial.is_default
        case Step.BASELINE_TUNED:
            return trial.algorithm == BASELINE and not trial.spec.is_ablation
        case _:
            return trial.spec.half_rows == (step == Step.HALF_ROWS)


def _seconds(trials: list[TrialResult]) -> float:
    return round(sum(trial.record.seconds for trial in trials), 3)
