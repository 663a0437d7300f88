"""How often the 95% intervals under `time` cover the truth, on series whose process is known.

The target's level and one slope wander. The truth is the score over many continuations of the
series, each as long as one of `decide`'s windows.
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

from decided import NAME, decide_afresh
from tuneworth.data.splits import N_TEST_WINDOWS, split_replicate
from tuneworth.decisions.records import Step
from tuneworth.sources.arrays import load_dataset
from tuneworth.stats.intervals import over_splits

ROWS, HORIZON, CONTINUATIONS = 800, 100, 60
MEMORIES = [0, 20, 200]  # rows, after which the wandering terms' correlation is 1/e
FEATURES = ["x0", "x1", "x2"]
TEST_SIZE = 0.3


@dataclass(frozen=True)
class Series:
    past: pd.DataFrame
    future: pd.DataFrame


def draw_series(memory: int, seed: int) -> Series:
    rng = np.random.default_rng([memory, seed])
    kept = np.exp(-1 / memory) if memory else 0.0

    def stretch(start: int, rows: int, state: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
        shocks = np.sqrt(1 - kept**2) * rng.normal(size=(rows, 2))
        level, slope = lfilter([1], [1, -kept], shocks, axis=0, zi=kept * state[None])[0].T
        frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=FEATURES)
        signal = (1 + slope / 2) * frame["x0"] + np.sin(2 * frame["x1"]) + level / 2
        frame = frame.assign(t=start + np.arange(rows), target=signal + rng.normal(size=rows) / 2)
        return frame, np.array([level[-1], slope[-1]])

    past, state = stretch(0, ROWS, rng.normal(size=2))
    return Series(past, pd.concat(stretch(ROWS, HORIZON, state)[0] for _ in range(CONTINUATIONS)))


def errors(folder: Path, memory: int, seed: int) -> dict[str, float]:
    """In margins of each interval, so that one covers where its error is between -1 and 1."""
    series = draw_series(memory, seed)
    made = decide_afresh(
        series.past, folder, ["Linear", "LightGBM"], trials=3, task="regression", time="t"
    )
    true = {
        step: r2_score(series.future["target"], made.model(step).predict(series.future))
        for step in (Step.BASELINE, Step.TUNED, Step.BLEND)
    }
    steps = made.decision.steps
    estimates = {"score": (steps[Step.TUNED].score, true[Step.TUNED])} | {
        f"gain of {step}": (steps[step].gain, true[step] - true[Step.BASELINE])
        for step in (Step.TUNED, Step.BLEND)
    }
    found = {  # a step that changed nothing on any fold has no margin
        name: (one.value - truth) / (one.margin or 1e-9) for name, (one, truth) in estimates.items()
    }
    dataset = load_dataset(made.plan.datasets[NAME].folder)
    windows = [
        split_replicate(dataset, TEST_SIZE, seed, number) for number in range(N_TEST_WINDOWS)
    ]
    return {"memory": memory, **found, "tuning study": error_over_windows(series, windows)}


def error_over_windows(series: Series, windows: list[tuple[np.ndarray, np.ndarray]]) -> float:
    """The tuning study's splits and interval, for 15 neighbours against the default of 5."""

    def gain(fitted: pd.DataFrame, scored: pd.DataFrame) -> float:
        models = (KNeighborsRegressor(k).fit(fitted[FEATURES], fitted["target"]) for k in (5, 15))
        default, tuned = (model.score(scored[FEATURES], scored["target"]) for model in models)
        return float(tuned - default)

    gains = np.array([gain(series.past.iloc[a], series.past.iloc[b]) for a, b in windows])
    ratio = np.mean([len(b) for _, b in windows]) / np.mean([len(a) for a, _ in windows])
    found = over_splits(gains, float(ratio), 0.95, 0.0)
    mean = float(gains.mean())
    return (mean - gain(series.past, series.future)) / (found.ends[1] - mean)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--series", type=int, default=60, help="for each memory")
    parser.add_argument("--first-seed", type=int, default=1000, help="0 to 59 chose the widening")
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    tasks = (
        joblib.delayed(errors)(args.output / f"{memory}-{seed}", memory, seed)
        for memory in MEMORIES
        for seed in range(args.first_seed, args.first_seed + args.series)
    )
    results = pd.DataFrame(joblib.Parallel(args.cores)(tasks)).set_index("memory")
    results.to_csv(args.output / "errors.csv")
    print(results.abs().le(1).groupby("memory").mean().map("{:.0%}".format).to_string())


if __name__ == "__main__":
    main()
