"""CPU time of the same work in this checkout and in a release.

The two run at once, on a core each, so that both meet the same load. The one that takes longer
has the machine to itself at its end, which understates the difference.
"""

import argparse
import compileall
import csv
import json
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from tuneworth.core.extensions import WORKFLOW

SMALL_STUDY = {
    "tuning": {
        "datasets": ["sklearn/wine", "sklearn/breast_cancer"],
        "algorithms": ["RidgeClassifier", "DecisionTreeClassifier", "KNeighborsClassifier"],
        "trials": 5,
    },
    "nn": {"datasets": []},
}
GRID_OF_96: dict[str, Any] = {
    "datasets": {"rows": {"path": "../rows.csv", "target": "y", "task": "classification"}},
    "tuning": {"datasets": []},
    "nn": {
        **{"datasets": ["rows"], "searches": ["grid"], "baselines": False},
        "space": {"optimizer": ["adam"], "loss": ["mean_squared_error", "binary_crossentropy"]}
        | {"activation": ["relu", "sigmoid", "tanh"], "dropout": [0.0, 0.1, 0.2, 0.3]},
    },
}
ENGINE: dict[str, Any] = {
    "tuning": {"datasets": ["pmlb/biomed", "pmlb/229_pwLinear"], "replicates": 1, "trials": 15},
    "nn": {"datasets": []},
}
PRACTICAL = ENGINE | {
    "tuning": ENGINE["tuning"]
    | {"spaces": "practical", "metrics": {"classification": ["roc_auc"], "regression": ["r2"]}}
}
REPLICATES = "results/tuning/replicates.csv"
SCORES = ["tuning/replicates.csv", "nn/trials.csv"]


@dataclass(frozen=True)
class Side:
    name: str
    checkout: Path
    folder: Path

    def run(self, *arguments: Any) -> tuple[float, str]:
        """The CPU seconds of a Python command, and what it printed."""
        self.folder.mkdir(exist_ok=True)
        env = os.environ | {"PYTHONPATH": str(self.checkout / "scripts"), "OMP_NUM_THREADS": "1"}
        command, log = [sys.executable, *map(str, arguments)], self.folder / "log.txt"
        with log.open("w") as file:
            process = subprocess.Popen(command, cwd=self.folder, env=env, stdout=file, stderr=file)
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{self.name} failed: see {log}")
        return usage.ru_utime + usage.ru_stime, log.read_text()

    def study(self, config: dict[str, Any], *targets: str) -> tuple[float, str]:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config))
        seconds, _ = self.run("-m", "tuneworth", "run", *targets, "--cores", "1")
        records = (self.folder / "results").glob("tuning/records/**/*.json")
        in_engine = sum(json.loads(path.read_text())["seconds"] for path in records)
        return seconds, f"Of these, in the tuning engine: {in_engine:.1f}"

    def benchmark(self, script: str, *arguments: Any) -> tuple[float, str]:
        """Each side runs its own copy, which knows its own package."""
        shutil.rmtree(self.folder, ignore_errors=True)
        return self.run(self.checkout / "benchmarks" / script, "--output", "out", *arguments)

    def rows(self, table: str) -> list[dict[str, str]]:
        path = self.folder / "results" / table
        return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def parts(cache: Path) -> dict[str, Callable[[Side], tuple[float, str]]]:
    return {
        "small": lambda side: side.study(SMALL_STUDY),
        "demo": lambda side: side.study({"seed": 0}),
        "grid": lambda side: side.study(GRID_OF_96, "results/nn/trials.csv"),
        "dry_run": lambda side: side.benchmark("scale.py", "--parts", "dry_run"),
        "gather": lambda side: side.benchmark("scale.py", "--parts", "gather"),
        "engine": lambda side: side.study(ENGINE | {"pmlb_cache": str(cache)}, REPLICATES),
        "practical": lambda side: side.study(PRACTICAL | {"pmlb_cache": str(cache)}, REPLICATES),
        "networks": lambda side: side.benchmark("nn.py", "--pmlb-cache", cache),
    }


def compare_scores(release: Side, present: Side) -> None:
    for table in SCORES:
        before, after = release.rows(table), present.rows(table)
        if before:
            columns = [name for name in before[0] if "seconds" not in name]
            differing = {
                name
                for old, new in zip(before, after, strict=True)
                for name in columns
                if old[name] != new[name]
            }
            print(f"{table}, {len(before):,} rows. Columns that differ: {sorted(differing)}")


def unpack(commit: str, folder: Path) -> Path:
    archive = folder.with_suffix(".tar")
    subprocess.run(["git", "-C", WORKFLOW, "archive", "--output", archive, commit], check=True)
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    return folder


def write_rows(path: Path) -> None:
    X = np.random.default_rng(0).normal(size=(1000, 20))
    header = ",".join([*(f"x{n}" for n in range(20)), "y"])
    np.savetxt(path, np.c_[X, X[:, :5].sum(axis=1) > 0], "%g", ",", header=header, comments="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True, help="scratch folder; needs 8 GB")
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--release", default="ba6ad01", help="a commit")
    parser.add_argument("--parts", nargs="+", choices=parts(Path()), default=list(parts(Path())))
    args = parser.parse_args()
    (output := args.output.resolve()).mkdir(parents=True, exist_ok=True)
    write_rows(output / "rows.csv")
    sides = [
        Side("release", unpack(args.release, output / args.release), output / "release"),
        Side("present", WORKFLOW, output / "present"),
    ]
    for side in sides:
        compileall.compile_dir(side.checkout / "scripts", quiet=1)
    for name in args.parts:
        with ThreadPoolExecutor(2) as pool:
            measured = list(pool.map(parts(args.pmlb_cache.resolve())[name], sides))
        print(f"\n## {name}")
        for side, (seconds, printed) in zip(sides, measured, strict=True):
            print(f"{side.name}: {seconds:.1f} CPU s in all\n{printed}".rstrip(), flush=True)
        compare_scores(*sides)


if __name__ == "__main__":
    main()
