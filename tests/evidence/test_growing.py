"""Shipped scores count as done, and packing only adds to them."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest

from tuneworth.cli.config_paths import plan_as_run
from tuneworth.config.loading import merge_layers, read_config
from tuneworth.core.errors import UserError
from tuneworth.evidence import shipped
from tuneworth.networks.replays import shipped_replays
from tuneworth.pipeline.plan import make_plan
from tuneworth.store.libraries import Environment, installed_version
from tuneworth.tuning.analysis.gather import gather_tuning
from tuneworth.tuning.finished import read_study
from tuneworth.tuning.records import Replicate
from workflow_runs import PMLB, ROOT, Study, copy_workflow, jobs_in, needs_pmlb

STUDIES = "scripts/tuneworth/evidence/studies"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        any(installed_version(k) != v for k, v in shipped.shipped_study("paper").libraries.items()),
        reason="other library versions made the shipped scores",
    ),
]


def preset(name, **changes):
    return merge_layers(read_config(ROOT / f"presets/{name}.yaml"), changes)


def planned(name, libraries=None, **changes):
    return make_plan(preset(name, **changes), over_local=False, libraries=libraries)


def trained(plan):
    return {(job.dataset, n) for job in plan.jobs("tune") for w in job.spec.work for n in w.numbers}


@pytest.mark.parametrize("name", shipped.NAMES)
def test_a_preset_plans_just_what_is_shipped_and_trains_none_of_it(name):
    study = shipped.shipped_study(name)
    plan = planned(f"evidence-{name}", study.libraries)
    assert plan.tuning.replicates == {key: one.replicates for key, one in study.datasets.items()}
    assert all(getattr(plan.tuning.settings, key) == value for key, value in study.protocol)
    findings = [one for one in shipped.shipped_findings().algorithms if one.study == name]
    assert all(plan.tuning.algorithms[one.algorithm].space == one.space for one in findings)
    assert not plan.jobs() and not any(counts.remaining for counts in plan.progress().values())


def test_only_the_same_settings_and_libraries_count():
    one = {"datasets": ["pmlb/parity5"], "algorithms": ["LGBMClassifier"], "replicates": 2}
    first, second = ("pmlb/parity5", 0), ("pmlb/parity5", 1)
    assert trained(planned("evidence-paper", tuning=one)) == {second}
    for changes in ({"seed": 1}, {"use_shipped": False}, {"tuning": one | {"trials": 49}}):
        assert trained(planned("evidence-paper", **{"tuning": one} | changes)) == {first, second}
    upgraded = planned("evidence-paper", {"lightgbm": "99"}, tuning=one)
    assert trained(upgraded) == {first, second}
    assert "pass --keep-outdated" in upgraded.notes_on_earlier_records()[0]
    kept = planned("evidence-paper", {"lightgbm": "99"}, tuning=one, keep_outdated=True)
    assert trained(kept) == {second} and "other versions" in kept.tuning.caveats()[-1].text


def test_a_replicate_that_was_begun_here_stays_the_runs_own(tmp_path):
    changes = {"output_dir": str(tmp_path), "tuning": {"datasets": ["pmlb/parity5"]}}
    arm = planned("evidence-paper", **changes).tuning.comparisons[0].arms[1]
    arm.write("000.json", Replicate(status="timeout: slow", replicate=0, timed_out_at=1))
    (job,) = planned("evidence-paper", **changes).jobs("tune")
    assert [work.arm.folder for work in job.spec.work] == [arm.folder]


def test_a_report_takes_no_shipped_scores_that_the_run_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Environment, "version", lambda self, name: "99")
    files = [ROOT / "presets/evidence-paper.yaml"]
    assert not plan_as_run(files, for_report=True).tuning.takes_shipped
    assert plan_as_run(files, keep_outdated=True).tuning.takes_shipped


def test_gathered_shipped_rows_are_the_files_and_can_be_compared_with(tmp_path):
    plan = planned("evidence-searches", output_dir=str(tmp_path))
    plan.save(tmp_path / "config.yaml")
    gather_tuning(plan.tuning)
    keys = ["dataset", "algorithm", "search", "replicate", "metric"]
    gathered, theirs = (
        pd.read_csv(file).sort_values(keys, ignore_index=True)
        for file in (tmp_path / "tuning/replicates.csv", shipped.scores_file("searches"))
    )
    pd.testing.assert_frame_equal(gathered, theirs[gathered.columns])
    assert gathered["machine"].notna().all()
    assert read_study(tmp_path, "mine").datasets == shipped.shipped_study("searches").datasets


@needs_pmlb
def test_a_fresh_clone_adds_a_dataset_by_training_only_that_one(tmp_path):
    clone, new = copy_workflow(tmp_path), "pmlb/analcatdata_boxing2"
    known = list(shipped.shipped_study("searches").datasets)
    assert new not in known
    config = preset("evidence-searches", pmlb_cache=str(PMLB))
    config["tuning"] |= {"datasets": [*known, new], "hours": None, "replicates": 1}
    study = Study(clone, config, clone)
    (clone / "mine.yaml").write_text(json.dumps(config))
    run = study.run(
        f"{config['output_dir']}/tuning/replicates.csv",
        "--configfile",
        clone / "mine.yaml",
        save=False,
    )
    assert jobs_in(run)["prepare_dataset"] == 1
    assert {path.parts[2] for path in study.records()} == {"pmlb-analcatdata_boxing2"}
    assert {row["dataset"] for row in study.rows()} == {*known, new}

    def pack(code=0):
        command = [sys.executable, ROOT / "benchmarks/evidence/pack.py", "results", "--machine=M"]
        env = os.environ | {"PYTHONPATH": str(clone / "scripts")}
        assert subprocess.run(command, cwd=clone, env=env).returncode == code
        return {file: file.read_bytes() for file in (clone / STUDIES).rglob("*.*")}

    scores, before = clone / STUDIES / "searches.csv", shipped.scores_file("searches").read_bytes()
    packed = pack()
    assert packed[scores].startswith(before) and pack() == packed
    added = pd.read_csv(scores).query("machine == 'M'")
    assert set(added["dataset"]) == {new} and len(added) == 9
    assert packed[clone / STUDIES / "paper.csv"] == shipped.scores_file("paper").read_bytes()
    config["output_dir"] = "elsewhere"
    (clone / "mine.yaml").write_text(json.dumps(config))
    forced = study.run("-n", "--forcerun=tune", "--configfile", clone / "mine.yaml", save=False)
    assert "tune" not in jobs_in(forced) and "`use_shipped: false`" in forced.stdout
    own = clone / "presets/evidence-searches.yaml"
    own.write_text(own.read_text().replace("trials: 50", "trials: 51"))
    assert pack(code=1) == packed


@needs_pmlb
def test_a_search_replays_on_a_shipped_grid_and_takes_the_shipped_course(tmp_path):
    (replays,) = (one for one in shipped_replays() if one.dataset == "pmlb/wdbc")
    own = {"mine": {"sampler": "optuna.samplers.RandomSampler"}}
    nn = {"datasets": ["pmlb/wdbc"], "searches": ["genetic", "mine"], "repeats": 1}
    nn |= {"budget": {"Genetic": 500, "mine": 7}, "baselines": False}
    study = Study(tmp_path, preset("networks", nn=nn, searches=own, pmlb_cache=str(PMLB)))
    assert "train_networks" not in jobs_in(study.run("nn", "--until", "search_networks"))
    assert not list(study.results.glob("nn/records/*/networks/*/*.json"))
    found = {
        path.parts[-3]: json.loads(path.read_text())
        for path in study.results.glob("nn/records/*/searches/*/*/000.json")
    }
    assert {name: len(one["trials"]) for name, one in found.items()} == {"genetic": 500, "mine": 7}
    seeds = pd.read_csv(shipped.FOLDER / "networks/pmlb-wdbc.csv.xz")["seed"]
    visited = [trial["seed"] for trial in found["genetic"]["trials"]]
    assert visited == list(seeds[replays.searches["genetic"][0].visits])


def test_a_replay_takes_a_grid_of_other_libraries_but_never_mixes_with_it():
    def part(space=None, **changes):
        nn = {"datasets": ["pmlb/wdbc"], "space": space or {}}
        plan = planned("networks", {"tensorflow": "99"}, nn=nn, **changes)
        return bool(plan.jobs("train_networks")), plan.networks.parts[0]

    trains, replayed = part()
    assert not trains
    trains, own = part(use_shipped=False)
    assert (
        trains and own.exports["random"].search.folder != replayed.exports["random"].search.folder
    )
    trains, wider = part({"dropout": [0.0, 0.5]})
    assert trains and wider.has_unused_grid


def test_the_papers_preset_has_the_papers_budgets():
    plan = planned("paper", tuning={"datasets": []}).networks
    assert [plan.settings.evaluations(name) for name in ("grid", "bayesian", "genetic")] == [
        28800,
        28000,
        20000,
    ]


@pytest.mark.parametrize(
    ("budget", "cause"),
    [
        ({"bayesian": 5}, "no number for genetic and random"),
        ({"baysian": 5}, "Did you mean 'bayesian'"),
        ({"bayesian": 0}, "nn.budget.bayesian: 0 is less than"),
        ({"grid": 5}, "the grid takes all"),
        ("many", "nn.budget: 'many' is not"),
    ],
)
def test_a_budget_that_cannot_be_followed_is_refused(budget, cause):
    with pytest.raises(UserError, match=cause):
        make_plan({"nn": {"budget": budget}}, over_local=False)
