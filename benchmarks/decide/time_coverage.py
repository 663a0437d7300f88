"""Measure how often the 95% intervals under `time` cover the true value, on simulated series.

The target's level and one slope drift as autoregressive processes. The true score is that over many
continuations of the series, each as long as one of the time windows of `decide`.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsRegressor

from decided import FinishedDecision
from tuneworth.data.splits import N_TEST_WINDOWS, split_replicate
from tuneworth.decisions.records import Step
from tuneworth.stats.intervals import over_splits

ROWS, HORIZON, CONTINUATIONS = 800, 100, 60
MEMORIES = [0, 20, 200]  # After this many rows, the drift's autocorrelation is 1/e.
FEATURES = ["x0", "x1", "x2"]
TEST_SIZE = 0.3


@dataclass(frozen=True)
class Series:
    past: pd.DataFrame
    future: pd.DataFrame


def draw_series(memory: int, seed: int) -> Series:
    rng = np.random.default_rng([memory, seed])
    autocorrelation = np.exp(-1 / memory) if memory else 0.0

    def window(start: int, rows: int, state: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
        shocks = np.sqrt(1 - autocorrelation**2) * rng.normal(size=(rows, 2))
        level, slope = lfilter(
            [1], [1, -autocorrelation], shocks, axis=0, zi=autocorrelation * state[None]
        )[0].T
        frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=FEATURES)
        signal = (1 + slope / 2) * frame["x0"] + np.sin(2 * frame["x1"]) + level / 2
        frame = frame.assign(t=start + np.arange(rows), target=signal + rng.normal(size=rows) / 2)
        return frame, np.array([level[-1], slope[-1]])

    past, state = window(0, ROWS, rng.normal(size=2))
    return Series(past, pd.concat(window(ROWS, HORIZON, state)[0] for _ in range(CONTINUATIONS)))


def errors(memory: int, seed: int) -> dict[str, float]:
    """Return each estimate's error divided by its margin. An interval covers if that is in ±1."""
    series = draw_series(memory, seed)
    finished = FinishedDecision.in_memory(
        series.past, ["Linear", "LightGBM"], trials=3, task="regression", time="t"
    )
    true = {
        step: r2_score(series.future["target"], finished.fit_model(step).predict(series.future))
        for step in (Step.BASELINE, Step.TUNED, Step.BLEND)
    }
    steps = finished.decision.steps
    estimates = {"score": (steps[Step.TUNED].score, true[Step.TUNED])} | {
        f"gain of {step}": (steps[step].gain, true[step] - true[Step.BASELINE])
        for step in (Step.TUNED, Step.BLEND)
    }
    scaled = {  # A step that changed nothing on any fold has no margin.
        name: (estimate.value - true_value) / (estimate.margin or 1e-9)
        for name, (estimate, true_value) in estimates.items()
    }
    dataset = finished.inputs.dataset
    windows = [
        split_replicate(dataset, TEST_SIZE, seed, number) for number in range(N_TEST_WINDOWS)
    ]
    return {"memory": memory, **scaled, "tuning study": error_over_windows(series, windows)}


def error_over_windows(series: Series, windows: list[tuple[np.ndarray, np.ndarray]]) -> float:
    """Return that error for the tuning study's interval of the gain of 15 neighbours over 5."""

    def gain(train: pd.DataFrame, test: pd.DataFrame) -> float:
        models = (KNeighborsRegressor(k).fit(train[FEATURES], train["target"]) for k in (5, 15))
        default, tuned = (model.score(test[FEATURES], test["target"]) for model in models)
        return float(tuned - default)

    gains = np.array(
        [gain(series.past.iloc[train], series.past.iloc[test]) for train, test in windows]
    )
    ratio = np.mean([len(test) for _, test in windows]) / np.mean(
        [len(train) for train, _ in windows]
    )
    interval = over_splits(gains, float(ratio), 0.95, 0.0)
    mean = float(gains.mean())
    return (mean - gain(series.past, series.future)) / (interval.ends[1] - mean)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--series", type=int, default=60, help="for each memory")
    parser.add_argument(
        "--first-seed",
        type=int,
        default=1000,
        help="seeds 0 to 59 were used to choose the intervals' widening",
    )
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    tasks = (
        joblib.delayed(errors)(memory, seed)
        for memory in MEMORIES
        for seed in range(args.first_seed, args.first_seed + args.series)
    )
    results = pd.DataFrame(joblib.Parallel(args.cores)(tasks)).set_index("memory")
    args.output.mkdir(parents=True, exist_ok=True)
    results.to_csv(args.output / "errors.csv")
    print(results.abs().le(1).groupby("memory").mean().map("{:.0%}".format).to_string())


if __name__ == "__main__":
    main()
