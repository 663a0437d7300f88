"""All three studies through a real single-node SLURM, with one job killed on the way."""

import os
import re
import shutil
import subprocess
import sys
import tempfile

import pytest

from tuneworth.pipeline.cluster import SNAKEMAKE_MB
from workflow_runs import PREDICTIONS, REPLICATES, ROOT, TINY_DECISION, TINY_NETWORK, faulty_study

OPTIONS = [
    *("--profile", ROOT / "profiles/slurm", "--latency-wait", "5"),
    *("--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"),
    *("--seconds-between-status-checks", "2"),
    *("--set-threads", "decide_dataset=2"),  # all that the node has
]
# Once a job hangs in its second replicate, kill it as an operator would.
CANCEL_THEN_CURE = """
(until [ -s hanging ]; do sleep 0.2; done
 ls .snakemake/tuneworth/*/ > plans
 touch cured; scancel --signal KILL --full "$(cat hanging)") &
"$@"
"""


def run_on_slurm(study, script, *targets):
    assert os.geteuid() == 0, "this test starts SLURM's daemons, which needs root"
    assert shutil.which("slurmd"), "install slurmctld, slurmd, slurm-client, munge and iproute2"
    snakemake = [sys.executable, "-m", "snakemake", *targets, "--snakefile", ROOT / "Snakefile"]
    with tempfile.TemporaryDirectory() as state:  # short, since it holds a socket
        slurm = ["bash", ROOT / "tests/slurm.sh", state, "bash", "-c", script, "-"]
        command = [*slurm, *snakemake, *OPTIONS]
        done = subprocess.run(
            command, cwd=study.folder, capture_output=True, text=True, timeout=1800
        )
    assert done.returncode == 0, done.stderr[-5000:]
    return done


@pytest.mark.slurm
def test_a_first_lack_of_memory_is_retried_in_another_job_and_not_stored(tmp_path):
    study = faulty_study(tmp_path, ["killed_in_first_job"], replicates=1, trials=1)
    study.save()
    run_on_slurm(study, '"$@"', REPLICATES)
    assert (tmp_path / "first_job").exists()
    assert {row["status"] for row in study.rows()} == {"ok"}


@pytest.mark.slurm
def test_slurm_gives_the_local_scores_after_a_kill(tmp_path):
    local, cluster = (
        faulty_study(tmp_path / name, ["hang_later"]) for name in ("local", "cluster")
    )
    for study in (local, cluster):
        study.config |= {"nn": TINY_NETWORK, "decide": TINY_DECISION}
        study.save()
    (local.folder / "cured").touch()
    local.run()

    done = run_on_slurm(cluster, CANCEL_THEN_CURE)
    memory = re.findall(r"^rule tune:.*?mem_mb=(\d+)", done.stderr, flags=re.MULTILINE | re.DOTALL)
    first, retry = (int(megabytes) - SNAKEMAKE_MB for megabytes in dict.fromkeys(memory))
    assert retry == 2 * first
    assert "sklearn-diabetes.json" in (cluster.folder / "plans").read_text()
    assert (cluster.results / PREDICTIONS).with_name("model.joblib").exists()
    for table in ("tuning/replicates.csv", "nn/runs.csv", PREDICTIONS):
        assert cluster.scores(table) == local.scores(table)
