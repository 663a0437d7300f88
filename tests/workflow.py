"""Drives the real workflow in a folder of its own."""

import csv
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[1]
PMLB = ROOT.parent / "shared" / "pmlb"
needs_pmlb = pytest.mark.skipif(not PMLB.is_dir(), reason="no copy of PMLB beside the checkout")


class Study:
    def __init__(self, folder, config, root=ROOT):
        self.folder, self.config, self.root = Path(folder), config, root
        self.folder.mkdir(parents=True, exist_ok=True)

    @property
    def results(self):
        return self.folder / self.config.get("output_dir", "results")

    def save(self):
        (self.folder / "config.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))

    def command(self, *args, cores=2):
        places = ["--snakefile", str(self.root / "Snakefile"), "--directory", str(self.folder)]
        return [sys.executable, "-m", "snakemake", *places, "--cores", str(cores), *map(str, args)]

    def run(self, *args, cores=2, check=True, save=True, env=None):
        """Snakemake's finished process, with everything that it printed in `stdout`."""
        if save:
            self.save()
        done = subprocess.run(
            self.command(*args, cores=cores),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=env,
        )
        assert done.returncode == 0 or not check, done.stdout[-4000:]
        return done

    def planned(self, *args, **options):
        """How many jobs of each rule a run would start."""
        listing = self.run("--dry-run", *args, **options).stdout
        return Counter(re.findall(r"^(?:local)?rule (\w+):", listing, flags=re.MULTILINE))

    def rows(self, name="tuning/replicates.csv"):
        with (self.results / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))
