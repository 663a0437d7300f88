"""The fast engine: the reference's results, with work shared and per-call overhead removed."""

from functools import cache

import sklearn

from tuneworth.core.seeds import canonical
from tuneworth.core.status import Kind
from tuneworth.core.struct import Params
from tuneworth.metrics import fast
from tuneworth.models.estimators import Part, Predictor, estimator_call
from tuneworth.models.settings import Estimator
from tuneworth.models.shortcuts import Shortcut, find_shortcut, is_verified
from tuneworth.models.shortcuts.fold import Fold
from tuneworth.tuning.train.problem import TuningProblem
from tuneworth.tuning.train.reference import Evaluation, FitFunction, ReferenceTuningEngine

# Above this LightGBM bins a seeded sample of the rows, so "deterministic" no longer holds for all.
SEEDLESS_ROWS = 200_000
EvaluationsByMetric = dict[str, Evaluation]


class FastTuningEngine(ReferenceTuningEngine):
    def __init__(self, problem: TuningProblem, algorithm: Estimator, metrics: list[str]) -> None:
        super().__init__(problem, algorithm)
        self.metrics = sorted({*metrics, "r2"}) if "adjusted_r2" in metrics else metrics
        self._verified = is_verified("scikit-learn")
        is_weighted = problem.final.weights is not None
        if self._verified:
            self.scorers = fast.scorers(weighted=is_weighted, exact=True)
        # The quicker paths are exact only for a plain `fit` to finite numbers with no weights.
        self._fits_its_own_way = is_weighted or algorithm.native_categories
        self._seedless = algorithm.deterministic and len(problem.final.y) <= SEEDLESS_ROWS
        self._fold = cache(lambda part: Fold.of(part, bool(problem.classes)))
        self._results: dict[tuple[str, Part], EvaluationsByMetric] = {}
        self._plain_tests: dict[str, EvaluationsByMetric] = {}

    def evaluate(self, params: Params, seed: int, metric: str, parts: list[Part]) -> Evaluation:
        """One fit serves every metric, and a repeat gets the first answer, seconds included."""
        key = (canonical([params, None if self._seedless and not params else seed]), parts[0])
        if key not in self._results:
            self._results[key] = self._measure_quickly(params, seed, parts)
        return self._results[key][metric]

    def test_plainly(self, params: Params, seed: int, metric: str) -> Evaluation:
        key = canonical([params, seed])
        if key not in self._plain_tests:
            self._plain_tests[key] = self._measure_plainly(params, seed, [self.problem.final])
        return self._plain_tests[key][metric]

    def _measure_quickly(self, params: Params, seed: int, parts: list[Part]) -> EvaluationsByMetric:
        if self._fits_its_own_way:
            return self._measure_plainly(params, seed, parts)
        call = estimator_call(self.algorithm, params, seed, parts[0].y)
        if shortcut := find_shortcut(call):
            fit = self._shortcut_fit(shortcut, params, seed)
            scores = self.measure(fit, self.metrics, parts, shortcut.name)
        elif self._verified and call.path.startswith("sklearn."):
            # The data is finite by construction, and check_algorithms has seen the parameters.
            with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
                scores = self.measure(
                    self.plain_fit(params, seed), self.metrics, parts, "unchecked"
                )
        else:
            return self._measure_plainly(params, seed, parts)
        if any(evaluation.status.kind == Kind.ERROR for evaluation in scores.values()):
            return self._measure_plainly(params, seed, parts)  # it has the last word on a failure
        return scores

    def _measure_plainly(self, params: Params, seed: int, parts: list[Part]) -> EvaluationsByMetric:
        return self.measure(self.plain_fit(params, seed), self.metrics, parts)

    def _shortcut_fit(self, shortcut: Shortcut, params: Params, seed: int) -> FitFunction:
        def fit(part: Part) -> Predictor:
            fold, call = self._fold(part), estimator_call(self.algorithm, params, seed, part.y)
            predicted = shortcut.predict(fold, **call.kwargs)
            return lambda needs: fold.output(predicted, needs, self.problem.classes)

        return fit
