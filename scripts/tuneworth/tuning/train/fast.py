"""The fast engine gives the same scores as the reference engine, in less time.

It scores one fit on all metrics, caches repeated configurations, and skips the libraries' input
checks. Where `tuneworth.models.shortcuts` has a faster way to fit an estimator, it uses that.
"""

from functools import cache

import sklearn

from tuneworth.core.seeds import canonical
from tuneworth.core.status import StatusKind
from tuneworth.core.struct import Params
from tuneworth.metrics import fast
from tuneworth.models.estimators import Predictor, TrainTestData, estimator_call
from tuneworth.models.settings import AlgorithmSettings
from tuneworth.models.shortcuts import Shortcut, find_shortcut, is_verified
from tuneworth.models.shortcuts.fold import ShortcutFold
from tuneworth.tuning.train.problem import TuningProblem
from tuneworth.tuning.train.reference import Evaluation, FitFunction, ReferenceTuningEngine

# With more rows than this, LightGBM builds its bins from a random sample of the rows. Even an
# algorithm that is marked as deterministic may then depend on its seed.
MAX_SEED_INDEPENDENT_ROWS = 200_000
EvaluationsByMetric = dict[str, Evaluation]


class FastTuningEngine(ReferenceTuningEngine):
    """A FastTuningEngine evaluates configurations on one replicate, and caches the results."""

    def __init__(
        self, problem: TuningProblem, algorithm: AlgorithmSettings, metrics: list[str]
    ) -> None:
        super().__init__(problem, algorithm)
        # On small folds, trials for adjusted R² are selected by R², so that is computed too.
        self.metrics = sorted({*metrics, "r2"}) if "adjusted_r2" in metrics else metrics
        self._is_sklearn_verified = is_verified("scikit-learn")
        is_weighted = problem.final.weights is not None
        if self._is_sklearn_verified:
            self.scorers = fast.scorers(weighted=is_weighted, exact=True)
        # The faster ways of fitting are exact only without sample weights and native categories.
        self._needs_public_api = is_weighted or algorithm.native_categories
        self._default_ignores_seed = (
            algorithm.deterministic and len(problem.final.y) <= MAX_SEED_INDEPENDENT_ROWS
        )
        self._fold = cache(lambda part: ShortcutFold.of(part, bool(problem.classes)))
        self._results: dict[tuple[str, TrainTestData], EvaluationsByMetric] = {}
        self._public_api_results: dict[str, EvaluationsByMetric] = {}

    def evaluate(
        self, params: Params, seed: int, metric: str, parts: list[TrainTestData]
    ) -> Evaluation:
        """Return the mean score over `parts`, fitting the configuration only the first time.

        A repeated call returns the cached result, including the time that the first call took.
        """
        ignores_seed = self._default_ignores_seed and not params
        key = (canonical([params, None if ignores_seed else seed]), parts[0])
        if key not in self._results:
            self._results[key] = self._measure_fast(params, seed, parts)
        return self._results[key][metric]

    def test_with_public_api(self, params: Params, seed: int, metric: str) -> Evaluation:
        key = canonical([params, seed])
        if key not in self._public_api_results:
            self._public_api_results[key] = self._measure_with_public_api(
                params, seed, [self.problem.final]
            )
        return self._public_api_results[key][metric]

    def _measure_fast(
        self, params: Params, seed: int, parts: list[TrainTestData]
    ) -> EvaluationsByMetric:
        """Score the configuration on all metrics, by the fastest way that gives exact results."""
        if self._needs_public_api:
            return self._measure_with_public_api(params, seed, parts)
        call = estimator_call(self.algorithm, params, seed, parts[0].y)
        if shortcut := find_shortcut(call):
            fit = self._shortcut_fit(shortcut, params, seed)
            scores = self.measure(fit, self.metrics, parts, shortcut.name)
        elif self._is_sklearn_verified and call.path.startswith("sklearn."):
            # Preprocessing has made the data finite, and the parameters were checked before
            # training.
            with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
                scores = self.measure(
                    self.plain_fit(params, seed), self.metrics, parts, "unchecked"
                )
        else:
            return self._measure_with_public_api(params, seed, parts)
        if any(evaluation.status.kind == StatusKind.ERROR for evaluation in scores.values()):
            # Only the library's public API decides whether a trial has failed.
            return self._measure_with_public_api(params, seed, parts)
        return scores

    def _measure_with_public_api(
        self, params: Params, seed: int, parts: list[TrainTestData]
    ) -> EvaluationsByMetric:
        return self.measure(self.plain_fit(params, seed), self.metrics, parts)

    def _shortcut_fit(self, shortcut: Shortcut, params: Params, seed: int) -> FitFunction:
        """Return a function that fits the configuration to one split with the shortcut."""

        def fit(part: TrainTestData) -> Predictor:
            fold = self._fold(part)
            call = estimator_call(self.algorithm, params, seed, part.y)
            predicted = shortcut.predict(fold, **call.kwargs)
            return lambda needs: fold.output(predicted, needs, self.problem.classes)

        return fit
