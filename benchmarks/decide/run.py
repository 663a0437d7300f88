"""Run `tuneworth decide` and its peers on the benchmark's tables, and judge them on the truth.

Each stage skips the tables that it has finished, so a stopped run resumes. `decide` needs the
machine to itself, since its budget is wall time.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.metrics import d2_brier_score, r2_score, roc_auc_score

from decided import Decided
from summary import summarise
from tables import TABLES, Table
from tuneworth.data.sources import public_datasets
from tuneworth.decisions.catalog import portfolio
from tuneworth.decisions.records import Decision, Step
from tuneworth.pipeline.plan import make_plan
from tuneworth.store.records import read_record

CORES = 2
# What `decide` takes of two cores in two minutes: its start and its end use only one.
PEER_SECONDS = 215
PEERS = {
    "flaml": ["flaml[automl]==2.8.0"],
    "autogluon": ["autogluon.tabular[lightgbm,catboost,xgboost]==1.6.3"],
}
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def run_decide(table: Table, folder: Path, minutes: float) -> None:
    if (folder / "decide.json").exists():
        return
    if (folder / "results").exists():
        sys.exit(f"Delete {folder / 'results'}: a run that builds on it would get extra time.")
    options = f"--target target --task {table.task} --minutes {minutes} --cores {CORES}"
    command = [sys.executable, "-m", "tuneworth", "decide", "table.csv", *options.split()]
    started, cpu = time.time(), sum(os.times()[2:4])
    with (folder / "decide.log").open("w") as log:
        subprocess.run(command, cwd=folder, stdout=log, stderr=log, check=True)
    times = {"seconds": time.time() - started, "cpu_seconds": sum(os.times()[2:4]) - cpu}
    (folder / "decide.json").write_text(json.dumps(times))
    print(f"{table.name}: {times['seconds']:.0f} s", flush=True)


def run_peer(peer: str, table: Table, folder: Path, python: Path) -> None:
    if not (folder / f"{peer}.json").exists():
        script = Path(__file__).with_name("peer.py")
        command = [python, script, peer, folder, table.task, PEER_SECONDS]
        subprocess.run(list(map(str, command)), env=os.environ | ONE_THREAD, check=True)


def peer_python(peer: str, output: Path) -> Path:
    """Each peer pins libraries of its own."""
    if not (ready := output / f"{peer}-env/.ready").exists():
        subprocess.run([sys.executable, "-m", "venv", ready.parent], check=True)
        subprocess.run([ready.parent / "bin/pip", "install", "--quiet", *PEERS[peer]], check=True)
        ready.touch()
    return ready.parent / "bin/python"


def true_score(truth: pd.Series, predicted: pd.DataFrame) -> float:
    """By plain scikit-learn. The columns are the classes, or `prediction`."""
    if "prediction" in predicted:
        return float(r2_score(truth, predicted["prediction"]))
    chances = predicted.rename(columns=float).sort_index(axis=1)
    if chances.shape[1] == 2:
        return float(roc_auc_score(truth, chances.iloc[:, 1]))
    chances = chances.div(chances.sum(axis=1), axis=0)
    return float(d2_brier_score(truth, chances, labels=chances.columns))


def score_steps(folder: Path) -> None:
    """The saved model as it is, and each other step's final choice, fitted on the whole table."""
    if (folder / "truth.json").exists() or not (folder / "decide.json").exists():
        return
    with contextlib.chdir(folder):
        rows, plan = pd.read_csv("truth.csv"), make_plan({}, []).decide
        decision = read_record(plan.folder("table") / "decision.json", Decision)
        scores = {}
        for step in (Step.CONSTANT, Step.BASELINE, Step.TUNED, Step.BLEND):
            if step == decision.recommended:
                model = joblib.load(plan.folder("table") / "model.joblib")
            else:
                model = Decided(plan, decision).model(step)
            if hasattr(model, "predict_proba"):
                predicted = pd.DataFrame(model.predict_proba(rows), columns=model.classes_)
            else:
                predicted = pd.DataFrame({"prediction": model.predict(rows)})
            scores[step] = true_score(rows["target"], predicted)
        Path("truth.json").write_text(json.dumps(scores))


def results_of(table: Table, folder: Path) -> dict[str, object]:
    decision = read_record(folder / "results/decide/table/decision.json", Decision)
    true = json.loads((folder / "truth.json").read_text())
    row: dict[str, object] = {"dataset": table.dataset, "rows": table.rows}
    row |= {"folds": decision.design.folds, "repeats": decision.testing.repeats}
    row |= {"configurations": sum(one.configurations for one in decision.algorithms)}
    row |= {"recommended": decision.recommended, "true_score": true[decision.recommended]}
    row |= {"blend_true_score": true[Step.BLEND]}
    for step in (Step.TUNED, Step.BLEND, Step.CONSTANT):
        gain = decision.steps[step].gain
        row |= {f"{step}_{key}": value for key, value in gain.as_json().items()}
        row |= {f"{step}_true": true[step] - true[Step.BASELINE]}
    row |= {f"{step}_verdict": decision.steps[step].verdict for step in (Step.TUNED, Step.BLEND)}
    row |= time_estimate(decision) | json.loads((folder / "decide.json").read_text())
    for peer in PEERS:
        if (folder / f"{peer}.json").exists():
            truth = pd.read_csv(folder / "truth.csv")["target"]
            row[peer] = true_score(truth, pd.read_csv(folder / f"{peer}.csv"))
            row[f"{peer}_cpu_seconds"] = json.loads((folder / f"{peer}.json").read_text())[
                "cpu_seconds"
            ]
    return row


def time_estimate(decision: Decision) -> dict[str, float]:
    """What eight times the time added to the blend, beside the trend at an eighth of the time."""
    scores = {point.share: point.blend for point in decision.curve}
    if not scores.keys() >= {1 / 16, 1 / 8, 1}:
        return {}
    trend = np.log2(8) * max(scores[1 / 8] - scores[1 / 16], 0)
    return {"more_time_estimated": float(trend), "more_time_true": scores[1] - scores[1 / 8]}


def main() -> None:
    stages = ["decide", "truth", *PEERS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--stages", nargs="*", choices=stages, default=stages)
    parser.add_argument("--tables", nargs="+", help="such as adult-1000; by default all")
    parser.add_argument("--minutes", type=float, default=2)
    args = parser.parse_args()
    families = {public_datasets()[f"pmlb/{table.dataset}"].family for table in TABLES}
    if shared := families & set(portfolio().families):
        sys.exit(f"The portfolio was learned on {shared}, so they cannot judge it.")
    output = args.output.resolve()
    chosen = [table for table in TABLES if not args.tables or table.name in args.tables]
    folders = {table: table.write(args.pmlb_cache, output) for table in chosen}
    for table, folder in folders.items() if "decide" in args.stages else []:
        run_decide(table, folder, args.minutes)
    if "truth" in args.stages:
        joblib.Parallel(CORES)(map(joblib.delayed(score_steps), folders.values()))
    for peer in (stage for stage in args.stages if stage in PEERS):
        python = peer_python(peer, output)
        with ThreadPoolExecutor(CORES) as pool:
            for done in [pool.submit(run_peer, peer, *item, python) for item in folders.items()]:
                done.result()
    rows = [results_of(*item) for item in folders.items() if (item[1] / "truth.json").exists()]
    if rows:
        (results := pd.DataFrame(rows).round(5)).to_csv(output / "results.csv", index=False)
        print(summarise(results))


if __name__ == "__main__":
    main()
