"""Each use of Snakemake's internals, on a toy workflow. A failure here means that they changed."""

import json
import re
import sys

import pytest
from snakemake_interface_executor_plugins.utils import TargetSpec, encode_target_jobs_cli_args

from fork_server import run_forked
from tuneworth.pipeline import snakemake_internals as internals

pytestmark = pytest.mark.slow

SNAKEFILE = """
import json
from tuneworth.pipeline import snakemake_internals as internals


def facts():
    internals.drop_default_rate_limit(workflow)
    return {
        "conda": internals.uses_conda(workflow),
        "files": [path.name for path in internals.config_files(workflow)],
        "main": internals.is_main_process(workflow),
        "submits": internals.submits_jobs(workflow),
        "jobs": internals.jobs_of_this_process(),
        "cores": internals.available_cores(workflow),
        "forced": sorted(str(job[1]) for job in internals.planned_outputs(workflow) if job[2]),
        "named": internals.is_forced_by_name(workflow, "first"),
        "outputs": [internals.is_output(workflow, name) for name in ("first", "a.yaml")],
        "retries": internals.retries(workflow),
        "limited": workflow.scheduler.job_rate_limiter is not None,
    }

onstart:
    print(json.dumps(facts()))

rule last:
    input: "first"
    output: "last"
    shell: "date +%N > {output}"

rule first:
    output: "first"
    shell: "date +%N > {output}"
"""
DRIVER = """
import sys
from tuneworth.cli import progress
progress.WORKFLOW = progress.Path.cwd()
sys.exit(progress.run_workflow(sys.argv[1:], progress.RunLog()))
"""


def test_what_we_ask_of_snakemake_still_has_these_answers(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    (tmp_path / "a.yaml").write_text("a: 1")

    def run(*arguments):
        command = ["-c", DRIVER, "--cores=2", *arguments]
        done = run_forked(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return json.loads(done.stdout or "{}"), done.stderr

    facts, log = run("--retries=2", "--configfile", "a.yaml")
    expected = {
        "conda": False,
        "files": ["a.yaml"],
        "main": True,
        "submits": False,
        "jobs": [],
        "cores": 2,
        "outputs": [True, False],
        "retries": 2,
    }
    assert facts == expected | {"forced": [], "named": False, "limited": False}
    assert re.fullmatch(r"Steps to run: 2\n\[1/2\] \S+  first\n\[2/2\] \S+  last\n", log)
    assert run() == ({}, "Everything is up to date.\n")
    facts, _ = run("--forcerun", "first", "--max-jobs-per-timespan", "5/1s")
    assert (facts["forced"], facts["named"], facts["limited"]) == (["first"], True, True)
    assert run("--forceall")[0]["forced"] == ["first", "last"]
    assert run("--forceall", "--touch")[0]["forced"] == []


def test_a_job_on_a_cluster_is_named_as_snakemakes_executors_name_it(monkeypatch):
    wildcards = {"job": "wine/SVC/grid/0-2+1.abc~2"}
    named = encode_target_jobs_cli_args([TargetSpec("tune", wildcards)])
    monkeypatch.setattr(sys, "argv", ["snakemake", "--target-jobs", *named, "--cores", "all"])
    assert internals.jobs_of_this_process() == [("tune", wildcards)]
