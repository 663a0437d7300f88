"""Learn the coefficients of the forecast and of the expected score from the long searches."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from replays import Replay, read_replays
from tuneworth.stats.forecast import (
    COEFFICIENTS_FILE,
    CONFIDENCE,
    Floats,
    ForecastModel,
    GainCurve,
    ScoreGaps,
    score_gaps,
)
from tuneworth.stats.optimism import OptimismModel, leave_one_fold_out_bias

CHECKPOINTS = (5, 7, 10, 14, 20, 28, 40, 55, 75, 100, 140)  # A search is seen after so many trials.
# A weight is positive, and a gain grows with the number of further trials, at most like its log.
_BOUNDS = [(-9, 3)] * len(ScoreGaps._fields) + [(-1, 1), (0.25, 1)]
_SMALLEST_GAIN = 1e-5

Loss = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True, eq=False)
class Examples:
    """Each example is a search after some trials, with the amount that a curve should predict."""

    gaps: Floats
    trials: Floats
    more_trials: Floats
    targets: Floats

    @classmethod
    def of(cls, rows: list[tuple[Replay, int, float, float]]) -> Self:
        gaps = [score_gaps(replay.scores[:trials]) for replay, trials, *_ in rows]
        numbers = np.array([row[1:] for row, found in zip(rows, gaps, strict=True) if found])
        return cls(np.array([found for found in gaps if found]), *numbers.T)

    def fit(self, loss: Loss, sign: int = 1) -> GainCurve:
        """Return the curve with the least loss, among those whose values have this sign."""

        def curve(numbers: Floats) -> GainCurve:
            *log_weights, trials_exponent, growth_exponent = map(float, numbers)
            return GainCurve(
                (sign * np.exp(log_weights)).tolist(), trials_exponent, growth_exponent
            )

        def total(numbers: Floats) -> float:
            predicted = curve(numbers).at(self.gaps, self.trials, self.more_trials)
            return float(loss(predicted, self.targets).sum())

        start = [-2.0] * len(ScoreGaps._fields) + [0, 0.5]
        return curve(minimize(total, start, method="L-BFGS-B", bounds=_BOUNDS).x)


def poisson_loss(predicted: Floats, actual: Floats) -> Floats:
    """Its minimum predicts the mean, and unlike squared error it does not ignore small gains."""
    return np.asarray(predicted - actual * np.log(predicted + _SMALLEST_GAIN))


def pinball_loss(quantile: float) -> Loss:
    return lambda predicted, actual: (actual - predicted) * (quantile - (actual < predicted))


def learn_forecast(replays: list[Replay]) -> ForecastModel:
    """Fit the test gain from each checkpoint to twice and four times its trials, and to the end."""
    examples = Examples.of(
        [
            (replay, trials, end - trials, replay.test_gain(trials, end))
            for replay in replays
            for trials in CHECKPOINTS
            for end in (min(2 * trials, len(replay)), min(4 * trials, len(replay)), len(replay))
        ]
    )
    tail = (1 - CONFIDENCE) / 2
    return ForecastModel(
        value=examples.fit(poisson_loss),
        low=examples.fit(pinball_loss(tail), sign=-1),
        high=examples.fit(pinball_loss(1 - tail)),
    )


def learn_optimism(replays: list[Replay]) -> OptimismModel:
    """Fit the bias that the fold scores show, which is far less noisy than the test scores'."""
    no_growth = np.e - 1  # With so many more trials for each trial, the growth term is 1.
    rows = [
        (replay, trials, no_growth * trials, leave_one_fold_out_bias(replay.folds[:trials]))
        for replay in replays
        for trials in (*CHECKPOINTS, len(replay))
    ]
    curve = Examples.of(rows).fit(poisson_loss)
    model = OptimismModel(curve.weights, curve.trials_exponent, margin=1, widening=1)
    return model._replace(
        margin=_factor_that_covers(model, replays, with_folds=False),
        widening=_factor_that_covers(model, replays, with_folds=True),
    )


def _factor_that_covers(model: OptimismModel, replays: list[Replay], with_folds: bool) -> float:
    """Return the factor by which the model's intervals must grow to reach their coverage."""
    factors = []
    for replay in replays:
        estimate = model.expected_score(replay.scores, replay.folds if with_folds else None)
        # The test score has noise of its own, which an interval for the true score need not hold.
        with_test_noise = np.sqrt(1 + replay.search.table.rows / replay.search.test_rows)
        margin = max(estimate.margin or 0, _SMALLEST_GAIN) * with_test_noise
        factors.append(abs(estimate.value - replay.test_scores[-1]) / margin)
    return float(np.quantile(factors, CONFIDENCE))


def main() -> None:
    replays = read_replays()
    curves = learn_forecast(replays)._asdict()
    learned = {
        "searches": len(replays),
        "forecast": {name: curve._asdict() for name, curve in curves.items()},
        "optimism": learn_optimism(replays)._asdict(),
    }
    rounded = json.loads(json.dumps(learned), parse_float=lambda text: round(float(text), 4))
    COEFFICIENTS_FILE.write_text(json.dumps(rounded, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
