"""The workflow at full size: planning it, gathering synthetic records, and a job's memory."""

import argparse
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from tuneworth.core.records import DEFAULT_ARM, FORMAT, OK, Record, fingerprint, result_path
from tuneworth.core.seeds import canonical
from tuneworth.core.spaces import parse_space, sample
from tuneworth.plan.config import read_config
from tuneworth.plan.software import SCRIPTS, WORKFLOW
from tuneworth.plan.study import Plan, write_plan
from tuneworth.plan.tuning import Series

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
# In place of the two withdrawn datasets, so that there are 250 x 13 x 30 = 97,500 replicates.
STAND_INS = ["pmlb/magic", "pmlb/adult"]


def measured(*command: Any) -> str:
    """The CPU time of a command, and the peak memory of its largest process."""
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
    cost = measured(*SNAKEMAKE, "tuning", "--dry-run", "--configfile", PAPER)
    jobs = Plan(read_config(PAPER)).jobs("tune", "evaluate_defaults")
    print(f"Dry run of {len(jobs):,} training jobs: {cost}")


def gather() -> None:
    settings = read_config(PAPER)
    settings["tuning"]["datasets"] += STAND_INS
    plan = Plan(settings)
    size = sum(map(write_synthetic_records, plan.series))
    for replicates in (6, 30):
        series = [one | {"replicates": replicates} for one in plan.description["series"]]
        write_plan(Path("plan.json"), plan.description | {"series": series})
        cost = measured(sys.executable, SCRIPTS / "gather_tuning.py", "--plan", "plan.json")
        print(f"Gathering {len(series) // 2 * replicates:,} replicates: {cost}")
    tables = sum(path.stat().st_size for path in plan.output_dir.glob("tuning/*.csv"))
    print(f"Disk: {size / 1e9:.2f} GB of records, {tables / 1e6:.0f} MB of CSV")
    shutil.rmtree(plan.output_dir)


def write_synthetic_records(series: Series) -> int:
    """The same made-up record for every replicate of a series. Returns the bytes written."""
    rng, settings = random.Random(series.label), series.work["settings"]
    record = series.work | {
        **{"format": FORMAT, "fingerprint": fingerprint(series.work), "status": OK, "seconds": 1.0},
        **{"split_seed": 1, "fold_seed": 2, "n_train": 700, "n_test": 300},
        "metrics": {
            metric: synthetic_result(series, metric, rng) for metric in settings["metrics"]
        },
    }
    text, count = canonical(record), series.config["tuning"]["replicates"]
    series.folder.mkdir(parents=True, exist_ok=True)
    for replicate in range(count):
        result_path(series.folder, replicate).write_text(text)
    return int(count) * len(text)


def synthetic_result(series: Series, metric: str, rng: random.Random) -> Record:
    space = {} if series.arm == DEFAULT_ARM else parse_space(series.algorithm["space"])
    trials: list[Record] = []
    best: Record = {"score": -1.0}
    for _ in range(series.work["settings"]["trials"]):
        trial: Record = {"params": sample(space, rng), "score": rng.random(), "seconds": 0.123456}
        if trial["score"] > best["score"]:
            best = trial = trial | {"test": rng.random()}
        trials.append(trial)
    return {
        **{"status": OK, "selected_by": metric, "trials": trials, "seed": 3, "baseline": 0.5},
        **{"params": best["params"], "validation": best["score"], "test": best["test"]},
        **{"refit_seconds": 0.1, "plain_seconds": 0.2},
        "estimator": f"{series.algorithm['class']}(**{best['params']})",
    }


def job_memory() -> None:
    """Few trials of the largest models in their spaces, since the peak lies there."""
    for name in ("RandomForestClassifier", "XGBClassifier", "LGBMClassifier"):
        for trees, replicates in [(1000, 1), (20, 1), (20, 30)]:
            tuning = {"datasets": ["sklearn/breast_cancer"], "algorithms": [name], "trials": 1}
            plan = Plan(
                {
                    "tuning": tuning | {"replicates": replicates, "folds": 5},
                    "algorithms": {name: {"space": {"n_estimators": [trees]}}},
                }
            )
            (job,) = plan.jobs("tune")
            if not Path(job.spec["data"]).exists():
                subprocess.run(
                    [*SNAKEMAKE, f"{job.spec['data']}/summary.json", "--quiet", "all"], check=True
                )
            options = ["--job", job.argument, "--receipt", "receipt.json", "--time-limit", "600"]
            cost = measured(sys.executable, SCRIPTS / "tune.py", *options)
            print(f"{name}, {trees} trees, {replicates} replicates: {cost}")
    shutil.rmtree(plan.output_dir)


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
