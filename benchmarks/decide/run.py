"""Run `tuneworth decide` on each table of cuts.yaml, and score its models on the table's truth.

The runs are timed, so leave the machine to them. A table that has been scored is not run again.
"""

import argparse
import contextlib
import resource
import subprocess
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from cuts import JUDGED, Cut
from decided import NAME, Decided
from plain_search import METRICS, metric_of, row_scores, standard_error
from summary import summarise
from tuneworth.decisions.records import Step

PACKED = Path(__file__).parents[2] / "docs/results/decide/results.csv"
Row = dict[str, Any]


class Truth:
    """The rows that no decision has seen."""

    def __init__(self, cut: Cut) -> None:
        self.rows = pd.read_csv("truth.csv")
        self.y, self.labels = self.rows["target"].to_numpy(), np.array([])
        if cut.task == "classification":
            self.labels, self.y = np.unique(self.y, return_inverse=True)

    def output(self, model: Any) -> np.ndarray:
        if not len(self.labels):
            return np.asarray(model.predict(self.rows))
        assert list(map(str, model.classes_)) == list(map(str, self.labels))
        chances = np.asarray(model.predict_proba(self.rows))
        return chances[:, 1] if len(self.labels) == 2 else chances

    def score(self, output: np.ndarray) -> float:
        return float(METRICS[metric_of(len(self.labels))](self.y, output))

    def gain(self, name: str, before: np.ndarray, after: np.ndarray) -> Row:
        """With the standard error that these rows leave in it."""
        first, second = (row_scores(self.y, one, len(self.labels)) for one in (before, after))
        true = self.score(after) - self.score(before)
        return {f"{name}_true": true, f"{name}_noise": standard_error(second - first)}


def decide(cut: Cut, minutes: float) -> Row:
    """The truth is cut at random, and so must the folds be."""
    options = f"--target target --task {cut.task} --minutes {minutes} --cores 2"
    options += " --metric r2" * (cut.task == "regression")  # whatever its outliers
    command = [sys.executable, "-m", "tuneworth", "decide", f"{NAME}.csv", *options.split()]
    started, before = time.time(), resource.getrusage(resource.RUSAGE_CHILDREN)
    with Path("answer.txt").open("w") as answer:
        command += ["--group", "none", "--time", "none", "--keep", "target"]
        subprocess.run(command, stdout=answer, stderr=answer, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return {"minutes": minutes, "seconds": time.time() - started, "cpu_seconds": cpu_seconds}


def score(cut: Cut) -> Row:
    decided, truth = Decided.read(Path()), Truth(cut)
    decision, saved = decided.decision, truth.output(joblib.load(decided.plan.model(NAME)))
    outputs = {
        step: saved if step == decision.recommended else truth.output(decided.model(step))
        for step in (Step.BASELINE, Step.TUNED, Step.BLEND)
    }
    row: Row = {
        "configurations": sum(one.configurations for one in decision.algorithms),
        "recommended": decision.recommended,
        "true_score": truth.score(saved),
        **truth.gain("saved", outputs[Step.BASELINE], saved),
    }
    for step in (Step.TUNED, Step.BLEND):
        result = decision.steps[step]
        claimed = {**result.gain.as_json(), "expected": result.expected, "chance": result.chance}
        row |= {f"{step}_{key}": value for key, value in claimed.items()}
        row |= {f"{step}_verdict": result.verdict}
        row |= truth.gain(step, outputs[Step.BASELINE], outputs[step])
    return row | forecast_of_a_tenth(decided, truth, saved)


def forecast_of_a_tenth(decided: Decided, truth: Truth, saved: np.ndarray) -> Row:
    """What a tenth of the search would have foretold of the whole, and what that added."""
    early = decided.with_first_configurations(0.1)
    if (forecast := early.decision.more_tuning) is None:
        return {}
    before = truth.output(early.model(early.decision.recommended))
    return {"more_value": forecast.value, "more_high": forecast.high} | truth.gain(
        "more", before, saved
    )


def scored(cut: Cut, folder: Path) -> pd.DataFrame:
    with contextlib.chdir(folder), warnings.catch_warnings(action="ignore"):
        if not Path("scores.csv").exists():
            pd.DataFrame([score(cut)]).to_csv("scores.csv", index=False)
        about = pd.DataFrame([{"table": cut.name, "family": cut.family, "rows": cut.rows}])
        return about.join([pd.read_csv(f"{name}.csv") for name in ("timing", "scores")])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=1)
    args = parser.parse_args()
    folders = {cut.name: cut.write(args.pmlb_cache, args.output).resolve() for cut in JUDGED}
    for cut in JUDGED:
        with contextlib.chdir(folders[cut.name]):
            if not Path("timing.csv").exists():
                pd.DataFrame([decide(cut, args.minutes)]).to_csv("timing.csv", index=False)
    rows = joblib.Parallel(-1)(joblib.delayed(scored)(cut, folders[cut.name]) for cut in JUDGED)
    pd.concat(rows).to_csv(PACKED, index=False, float_format="%.6g")
    print(summarise(pd.read_csv(PACKED)))


if __name__ == "__main__":
    main()
