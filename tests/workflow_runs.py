"""Drives the real workflow in a folder of its own."""

import csv
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest
import yaml

from fork_server import run_forked

ROOT = Path(__file__).resolve().parents[1]
PMLB = ROOT.parent / "shared" / "pmlb"
needs_pmlb = pytest.mark.skipif(not PMLB.is_dir(), reason="no copy of PMLB beside the checkout")


class Study:
    """A folder with a config, in which the workflow and the command run.

    They run in forks, which skip the imports (see fork_server.py), unless `fork` is false.
    """

    def __init__(self, folder, config, root=ROOT, fork=True):
        self.folder, self.config, self.root, self.fork = Path(folder), config, root, fork
        self.folder.mkdir(parents=True, exist_ok=True)

    @property
    def results(self):
        return self.folder / self.config.get("output_dir", "results")

    def save(self):
        (self.folder / "config.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))

    def command(self, *args, cores=2):
        """The command line that starts Snakemake on this study, in the ordinary way."""
        return [sys.executable, *self._snakemake_arguments(args, cores)]

    def _snakemake_arguments(self, args, cores):
        places = ["--snakefile", str(self.root / "Snakefile"), "--directory", str(self.folder)]
        return ["-m", "snakemake", *places, "--cores", str(cores), *map(str, args)]

    def run(self, *args, cores=2, check=True, save=True, env=os.environ):
        """Snakemake's finished process, with everything that it printed in `stdout`."""
        if save:
            self.save()
        done = self._python(self._snakemake_arguments(args, cores), env=env)
        assert done.returncode == 0 or not check, done.stdout[-4000:]
        return done

    def planned(self, *args, **options):
        """How many jobs of each rule a run would start."""
        return jobs_in(self.run("--dry-run", *args, **options))

    def tuneworth(self, *args, env=os.environ, code=0):
        """All that the command printed."""
        paths = os.pathsep.join([str(self.root / "scripts"), env.get("PYTHONPATH", "")])
        env = {**env, "PYTHONPATH": paths.rstrip(os.pathsep)}
        done = self._python(["-m", "tuneworth", *args], cwd=self.folder, env=env)
        assert done.returncode == code, done.stdout[-4000:]
        return done.stdout

    def _python(self, arguments, **options):
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        if self.fork:
            return run_forked(arguments, scripts=self.root / "scripts", **options)
        return subprocess.run([sys.executable, *arguments], **options)

    def rows(self, name="tuning/replicates.csv"):
        with (self.results / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def scores(self, name="tuning/replicates.csv"):
        """The rows without their timings, which no two runs share."""
        return [{k: v for k, v in row.items() if "seconds" not in k} for row in self.rows(name)]

    def records(self):
        """When each training record was written, by its path below the results."""
        files = self.results.glob("*/records/**/[!.]*.json")
        return {file.relative_to(self.results): file.stat().st_mtime_ns for file in files}


def jobs_in(run):
    """How many jobs of each rule Snakemake's finished process has listed."""
    return Counter(re.findall(r"^(?:local)?rule (\w+):", run.stdout, flags=re.MULTILINE))


REPLICATES = "results/tuning/replicates.csv"
TINY_NETWORK = {
    "datasets": ["sklearn/breast_cancer"],
    "searches": ["grid", "random"],
    "budget": 2,
    "repeats": 2,
    "epochs": 1,
    "baselines": False,
    "space": {
        "hidden_layers": [[8]],
        "optimizer": ["sgd"],
        "loss": ["binary_crossentropy"],
        "activation": ["relu", "tanh"],
        "dropout": [0.0, 0.2],
        "validation_split": [0.2],
    },
}
TINY_DECISION = {"datasets": ["sklearn/wine"], "trials": 2, "algorithms": ["Linear", "LightGBM"]}
PREDICTIONS = "decide/sklearn-wine/predictions.csv"


def tuning_only(datasets, algorithms, **tuning):
    small = {"replicates": 2, "trials": 3, "default_trials": 1, "folds": 2}
    chosen = {"datasets": datasets, "algorithms": algorithms}
    return {"tuning": small | chosen | tuning, "nn": {"datasets": []}}


def copy_workflow(folder):
    """The workflow's files, to edit. They keep their times, and so their bytecode."""
    for name in ("rules", "scripts", "envs", "profiles", "presets"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, folder)
    return folder


def faulty_study(folder, faults, **tuning):
    """A study with one algorithm for each fault of faulty.py, named after it."""
    entry = {"class": "faulty.Faulty", "task": "regression", "space": {"alpha": [0.1, 1, 10]}}
    algorithms = {str(fault): entry | {"fixed": {"fault": fault}} for fault in faults}
    config = tuning_only(["sklearn/diabetes"], list(algorithms), **tuning)
    study = Study(folder, config | {"algorithms": algorithms})
    shutil.copy(ROOT / "tests/faulty.py", folder)
    return study


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
