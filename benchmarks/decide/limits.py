"""Test the limits of `decide`: an answer in a minute, large tables, and targets without signal."""

import argparse
import contextlib
import subprocess
import time
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import psutil

from decided import FinishedDecision, decide_command, write_to_fresh_folder
from tuneworth.decisions.records import Decision
from tuneworth.stats.verdict import Verdict

RANDOM_TABLES = 60


def time_command(frame: pd.DataFrame, folder: Path, minutes: float) -> None:
    """Print the command's time, and its processes' peak memory with shared pages counted once."""
    write_to_fresh_folder(frame, folder)
    started, peak = time.time(), 0
    with subprocess.Popen(decide_command(minutes=minutes, cores=2), cwd=folder) as command:
        while command.poll() is None:
            with contextlib.suppress(psutil.Error):
                processes = [
                    parent := psutil.Process(command.pid),
                    *parent.children(recursive=True),
                ]
                peak = max(peak, sum(process.memory_full_info().pss for process in processes))
            time.sleep(0.5)
    seconds = time.time() - started
    print(f"{frame.shape}: exit {command.returncode}, {seconds:.0f} s, {peak / 1e9:.2f} GB")


def large_table(rows: int, columns: int) -> pd.DataFrame:
    """Return a binary table with ten categorical columns, and missing values in one other."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, columns - 10)).round(4)).add_prefix("x")
    for column in range(10):
        frame[f"c{column}"] = rng.choice(list("abcdefghijkl"), len(frame))
    risk = frame["x0"] * frame["x1"] + np.sin(2 * frame["x2"]) + frame["c0"].isin(list("aek"))
    risk += frame.iloc[:, 3:30].sum(axis=1) / 5 + rng.normal(size=len(frame))
    frame.iloc[::20, 5] = np.nan
    return frame.assign(target=np.where(risk > 1.5, "yes", "no"))


def decide_on_noise(seed: int) -> Decision:
    """Decide on a random target. By its seed, it has two classes, three, or is a regression's."""
    rng, classes = np.random.default_rng(seed), (2, 3, 0)[seed % 3]
    frame = pd.DataFrame(rng.normal(size=(300, 6))).add_prefix("x")
    frame["target"] = rng.integers(0, classes, 300) if classes else rng.normal(size=300)
    task, algorithms = "classification" if classes else "regression", ["Linear", "LightGBM", "SVM"]
    return FinishedDecision.in_memory(frame, algorithms, trials=5, task=task).decision


def count_false_findings(cores: int) -> None:
    tasks = (joblib.delayed(decide_on_noise)(seed) for seed in range(RANDOM_TABLES))
    decisions = joblib.Parallel(cores)(tasks)
    tune = sum(
        any(step.verdict == Verdict.TUNE for step in decision.steps.values())
        for decision in decisions
    )
    beat_constant = sum(decision.beats_constant for decision in decisions)
    print(
        f"Of {RANDOM_TABLES} tables of noise, {tune} got `tune`, "
        f"and {beat_constant} beat a constant prediction."
    )


def main() -> None:
    parts = ["first", "large", "huge", "noise"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--cores", type=int, default=2, help="for the tables of noise")
    args = parser.parse_args()
    if "first" in args.parts:
        churn = pd.read_csv(args.pmlb_cache / "churn/churn.tsv.gz", sep="\t")
        time_command(churn, args.output / "first", minutes=1)
    if "large" in args.parts:
        time_command(large_table(100_000, 100), args.output / "large", minutes=3)
    if "huge" in args.parts:
        time_command(large_table(1_000_000, 50), args.output / "huge", minutes=6)
    if "noise" in args.parts:
        count_false_findings(args.cores)


if __name__ == "__main__":
    main()
