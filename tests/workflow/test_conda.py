"""The conda envs hold the lock's versions, and give the plain run's scores."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from workflow_runs import PREDICTIONS, ROOT, TINY_DECISION, TINY_NETWORK, Study, tuning_only

LOCK = set((ROOT / "requirements.lock").read_text().splitlines())
# Kept between runs, since building the envs takes minutes.
CACHE = Path(os.environ.get("TUNEWORTH_CONDA_CACHE", ROOT / ".snakemake/test-conda"))


def pins(env):
    return set(yaml.safe_load((ROOT / f"envs/{env}.yaml").read_text())["dependencies"][-1]["pip"])


@pytest.mark.parametrize("env", sorted(path.stem for path in (ROOT / "envs").glob("*.yaml")))
def test_an_env_pins_the_versions_of_the_lock(env):
    assert pins(env) <= LOCK
    assert any(pin.startswith("numpy==") for pin in pins(env))


def test_only_the_network_env_has_tensorflow():
    envs = [path.stem for path in (ROOT / "envs").glob("*.yaml")]
    assert [env for env in envs if "tensorflow" in str(pins(env))] == ["nn"]


def test_a_decisions_env_can_read_the_table_for_the_users_own_model():
    assert {pin.partition("==")[0] for pin in pins("data") - pins("tuning")} == {"pmlb"}


def bare_snakemake():
    """The Python of an environment that has Snakemake and no numeric library."""
    python = CACHE / "snakemake/bin/python"
    subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
    snakemake = next(line for line in LOCK if line.startswith("snakemake=="))
    subprocess.run([python, "-m", "pip", "install", "--quiet", snakemake], check=True)
    assert subprocess.run([python, "-c", "import sklearn"], capture_output=True).returncode
    return python


def path_with_conda():
    if shutil.which("conda"):
        return os.environ["PATH"]
    assert shutil.which("micromamba"), "this test needs conda or micromamba on PATH"
    if not (CACHE / "conda").exists():
        create = [
            "micromamba",
            "create",
            "-qy",
            "-p",
            CACHE / "conda",
            "-c",
            "conda-forge",
            "conda",
        ]
        subprocess.run(create, check=True)
    return os.pathsep.join([str(CACHE / "conda/condabin"), os.environ["PATH"]])


@pytest.mark.conda
def test_all_three_studies_in_conda_envs_give_the_plain_scores(tmp_path):
    searches = {"searches": ["bayesian", "genetic"]}
    config = tuning_only(["sklearn/wine", "sklearn/diabetes"], "all", replicates=1, **searches)
    config |= {"nn": TINY_NETWORK | {"baselines": True}}
    config |= {"decide": TINY_DECISION | {"algorithms": "all"}}
    plain, in_conda = Study(tmp_path / "plain", config), Study(tmp_path / "conda", config)
    in_conda.save()
    command = in_conda.command("--sdm", "conda", "--conda-prefix", CACHE / "envs")
    env = os.environ | {"PATH": path_with_conda()}
    subprocess.run([bare_snakemake(), *command[1:]], env=env, check=True)
    plain.run()
    assert (in_conda.results / "report.html").exists()
    for table in ("tuning/replicates.csv", "nn/runs.csv", PREDICTIONS):
        assert in_conda.scores(table) == plain.scores(table)
