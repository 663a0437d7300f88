"""Measure how much time `decide` spends on other things than trials, from Python and as a command.

The runs are timed, so keep the machine otherwise idle. Each figure is the median of a few repeats.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import tuneworth
from decided import NAME, decide_command, stored_decision, write_to_fresh_folder
from tuneworth.decisions.records import Step

CORES = 2
ONE_TRIAL: dict[str, Any] = {"trials": 1, "algorithms": ["Linear"], "cores": CORES}
ONE_TRIAL_DATASET = "saheart"
TIMED_DATASETS = ["letter", "churn"]  # These have 26 classes and two.
TIMED_ROWS = 4000
# This program makes the first call in a new process, which has to import the libraries and start
# the workers within its budget. It prints the seconds of the trials.
FIRST_CALL = f"""
import sys, pandas, tuneworth
options = dict(task="classification", minutes=float(sys.argv[1]), cores={CORES}, verbose=False)
answer = tuneworth.decide(pandas.read_csv("{NAME}.csv"), "target", **options)
print(answer.table.set_index("step").loc["{Step.TUNED}", "seconds"])
"""


class Timing(NamedTuple):
    wall_seconds: float
    trial_seconds: float  # This is the CPU time that the answer reports for its trials.


def read_pmlb(name: str, cache: Path) -> pd.DataFrame:
    return pd.read_csv(cache / name / f"{name}.tsv.gz", sep="\t")


def time_call(frame: pd.DataFrame, **options: Any) -> Timing:
    """Time a call in this process, which takes over the workers of any recent call."""
    started = time.perf_counter()
    answer = tuneworth.decide(frame, "target", task="classification", verbose=False, **options)
    seconds = time.perf_counter() - started
    return Timing(seconds, answer.table.set_index("step").loc[Step.TUNED, "seconds"])


def time_first_call(frame: pd.DataFrame, folder: Path, minutes: float) -> Timing:
    """Time a new Python process that makes one call."""
    seconds, printed = run_process([sys.executable, "-c", FIRST_CALL, str(minutes)], frame, folder)
    return Timing(seconds, float(printed))


def time_command(frame: pd.DataFrame, folder: Path, **options: Any) -> Timing:
    seconds, _ = run_process(decide_command(task="classification", **options), frame, folder)
    return Timing(seconds, stored_decision(folder).steps[Step.TUNED].seconds)


def run_process(command: list[str], frame: pd.DataFrame, folder: Path) -> tuple[float, str]:
    """Run a command in a folder that has only the table, and return its wall time and output."""
    write_to_fresh_folder(frame, folder)
    started = time.perf_counter()
    process = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if process.returncode:
        sys.exit(process.stderr)
    return time.perf_counter() - started, process.stdout


def cases(args: argparse.Namespace) -> Iterator[tuple[str, str, Callable[[], Timing]]]:
    """Yield each measurement's description, how `decide` is started, and a function to time it."""
    folder = args.output / "decision"
    if "one-trial" in args.parts:
        frame = read_pmlb(ONE_TRIAL_DATASET, args.pmlb_cache)
        label = f"One linear trial on {ONE_TRIAL_DATASET}, {len(frame):,} rows"
        time_call(frame, **ONE_TRIAL)  # The first call imports the libraries and starts a worker.
        yield label, "Python, a later call", partial(time_call, frame, **ONE_TRIAL)
        yield label, "The command", partial(time_command, frame, folder, **ONE_TRIAL)
    for name in args.datasets if "timed" in args.parts else []:
        frame = read_pmlb(name, args.pmlb_cache).sample(TIMED_ROWS, random_state=0)
        minutes = args.minutes
        label = (
            f"{minutes:g} minutes ({60 * minutes * CORES:g} CPU s) on {name}, {len(frame):,} rows"
        )
        yield label, "Python, a first call", partial(time_first_call, frame, folder, minutes)
        yield (
            label,
            "The command",
            partial(time_command, frame, folder, minutes=minutes, cores=CORES),
        )


def main() -> None:
    parts = ["one-trial", "timed"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True, help="a scratch folder")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--datasets", nargs="+", default=TIMED_DATASETS, help="for the timed part")
    parser.add_argument("--minutes", type=float, default=0.35, help="for the timed part")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    # As in an ordinary installation, the commands may keep bytecode and the digests of our code.
    # An untimed first command writes those.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    time_command(read_pmlb(ONE_TRIAL_DATASET, args.pmlb_cache), args.output / "first", **ONE_TRIAL)
    print("| Decision | Started from | Wall time, s | CPU time in trials, s |\n|---|---|--:|--:|")
    for label, caller, measure in cases(args):
        timings = [measure() for _ in range(args.repeats)]
        wall_seconds = statistics.median(timing.wall_seconds for timing in timings)
        trial_seconds = statistics.median(timing.trial_seconds for timing in timings)
        print(f"| {label} | {caller} | {wall_seconds:.2f} | {trial_seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
