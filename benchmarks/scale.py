"""This benchmark measures the workflow at the size of Sipper's study.

It measures a dry run, gathering synthetic records, and the memory of a tuning job.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from tuneworth.config.loading import read_config
from tuneworth.core.extensions import SCRIPTS, WORKFLOW
from tuneworth.core.status import OK
from tuneworth.pipeline.plan import make_plan
from tuneworth.search.spaces import parse_space, sample
from tuneworth.store.records import numbered
from tuneworth.tuning.plan import Arm
from tuneworth.tuning.records import MetricResult, Replicate, TrialRecord
from tuneworth.tuning.settings import ReplicateSettings

PAPER = WORKFLOW / "presets/paper.yaml"
SNAKEMAKE = [
    sys.executable,
    "-m",
    "snakemake",
    "--snakefile",
    f"{WORKFLOW}/Snakefile",
    "--cores",
    "1",
]
# These replace the two datasets that were withdrawn from PMLB, so that there are
# 250 x 13 x 30 = 97,500 replicates.
REPLACEMENT_DATASETS = ["pmlb/magic", "pmlb/adult"]


def run_and_measure(*command: Any) -> str:
    """Run a command, and describe its CPU time and the peak memory of its largest process."""
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdout=quiet, env=os.environ | {"OMP_NUM_THREADS": "1"}
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command[:2]}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return f"{usage.ru_utime + usage.ru_stime:.1f} CPU s, {megabytes:.0f} MB"


def dry_run() -> None:
    """Measure a dry run of the tuning study with the paper's preset."""
    cost = run_and_measure(*SNAKEMAKE, "tuning", "--dry-run", "--configfile", PAPER)
    jobs = make_plan(read_config(PAPER)).jobs("tune", "evaluate_defaults")
    print(f"Dry run of {len(jobs):,} training jobs: {cost}")


def gather() -> None:
    """Measure gathering a full study of synthetic records, and again after ten arms change."""
    settings = read_config(PAPER)
    settings["tuning"]["datasets"] += REPLACEMENT_DATASETS
    plan = make_plan(settings)
    arms = [arm for comparison in plan.tuning.comparisons for arm in comparison.arms]
    size = sum(write_synthetic_records(arm, plan.config.tuning.replicates) for arm in arms)
    Path("plan.json").write_text(plan.text)
    command = sys.executable, SCRIPTS / "gather_tuning.py", "--plan", "plan.json"
    replicates = len(arms) // 2 * plan.config.tuning.replicates
    print(f"Gathering {replicates:,} replicates: {run_and_measure(*command)}")
    for arm in random.Random(0).sample(arms, 10):
        write_synthetic_records(arm, plan.config.tuning.replicates)
    print(f"Gathering them again, with ten arms new: {run_and_measure(*command)}")
    tables = sum(path.stat().st_size for path in plan.out.glob("tuning/*.csv"))
    print(f"Disk: {size / 1e9:.2f} GB of records, {tables / 1e6:.0f} MB of CSV")
    shutil.rmtree(plan.out)


def write_synthetic_records(arm: Arm, n_replicates: int) -> int:
    """Write the same random scores for every replicate of an arm, and return the bytes written."""
    rng = random.Random(str(arm.folder))
    results = {
        metric: synthetic_result(arm.settings, metric, rng) for metric in arm.settings.metrics
    }
    record = Replicate(status=OK, replicate=0, split_seed=1, n_train=700, n_test=300).but(
        metrics=results
    )
    text = arm.write(numbered(0), record).read_text()
    for replicate in range(1, n_replicates):
        replicate_text = text.replace('"replicate":0', f'"replicate":{replicate}')
        (arm.folder / numbered(replicate)).write_text(replicate_text)
    return n_replicates * len(text)


def synthetic_result(settings: ReplicateSettings, metric: str, rng: random.Random) -> MetricResult:
    """Return a search result with random scores, which is as large on disk as a real one."""
    space = parse_space(settings.algorithm.space)
    trials = []
    best = 0.0
    for _ in range(settings.trials):
        score = rng.random()
        trial = TrialRecord(params=sample(space, rng), score=score, seconds=0.123456)
        trials.append(trial.but(test=rng.random()) if score > best else trial)
        best = max(best, score)
    return MetricResult(
        status=OK,
        selected_by=metric,
        trials=trials,
        paths=["plain"],
        baseline=0.5,
        params=trial.params,
        seed=3,
        estimator=f"{settings.algorithm.class_path}(**{trial.params})",
        validation=best,
        test=rng.random(),
        refit_seconds=0.1,
        plain_seconds=0.2,
    )


def job_memory() -> None:
    """Measure the peak memory of tuning jobs with one trial of a large or a small ensemble."""
    for name in ("RandomForestClassifier", "XGBClassifier", "LGBMClassifier"):
        for trees, replicates in [(1000, 1), (20, 1), (20, 30)]:
            tuning = {"datasets": ["sklearn/breast_cancer"], "algorithms": [name], "trials": 1}
            plan = make_plan(
                {
                    "tuning": tuning | {"replicates": replicates, "folds": 5},
                    "algorithms": {name: {"space": {"n_estimators": [trees]}}},
                }
            )
            (job,) = plan.jobs("tune")
            data = plan.datasets[job.dataset].folder
            if not data.exists():
                subprocess.run([*SNAKEMAKE, f"{data}/summary.json", "--quiet", "all"], check=True)
            options = ["--job", job.argument, "--receipt", "receipt.json", "--time-limit", "600"]
            cost = run_and_measure(sys.executable, SCRIPTS / "tune.py", *options)
            print(f"{name}, {trees} trees, {replicates} replicates: {cost}")
    shutil.rmtree(plan.out)


def main() -> None:
    parts = {part.__name__: part for part in (dry_run, gather, job_memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True, help="scratch folder; needs 4 GB")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    os.chdir(args.output)
    for part in args.parts:
        parts[part]()


if __name__ == "__main__":
    main()
