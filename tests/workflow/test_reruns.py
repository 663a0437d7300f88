"""What each kind of change recomputes, counted on the real workflow.

Most changes act through the plan and the jobs. Each is tried alone on those, in this process, and
then several at once under Snakemake.
"""

import copy
import os
import shutil
import zipfile

import numpy as np
import pytest
import yaml

from steps import plan_of, until_gathered
from tuneworth.store.libraries import installed_version
from workflow_runs import REPLICATES, ROOT, TINY_NETWORK, Study, copy_workflow, jobs_in, tuning_only

pytestmark = pytest.mark.slow

TUNING_RULES = {"tune", "evaluate_defaults"}
NETWORK_RULES = {"train_networks", "search_networks", "save_networks"}
OWN_ESTIMATOR = """
from sklearn.linear_model import Ridge

class Mine(Ridge):
    pass
"""


def write_table(path, seed):
    rows = np.random.default_rng(seed).normal(size=(60, 3))
    np.savetxt(path, rows, delimiter=",", header="a,b,y", comments="")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Both studies, with every job in a new interpreter, as a user runs them."""
    config = tuning_only(["table"], ["LGBMRegressor", "Mine"]) | {
        "datasets": {"table": {"path": "table.csv", "target": "y", "task": "regression"}},
        "algorithms": {
            "Mine": {"class": "mine.Mine", "task": "regression", "space": {"alpha": [1, 2]}}
        },
        "nn": TINY_NETWORK,
    }
    study = Study(tmp_path_factory.mktemp("finished"), config, fork=False)
    write_table(study.folder / "table.csv", 0)
    (study.folder / "mine.py").write_text(OWN_ESTIMATOR)
    study.run()
    return Study(study.folder, config)


@pytest.fixture
def study(finished, tmp_path):
    """The finished study, moved to another folder."""
    shutil.copytree(finished.folder, tmp_path / "moved")
    return Study(tmp_path / "moved", copy.deepcopy(finished.config))


def written_since(before, study):
    """For each record written: dataset, algorithm, arm, replicate."""
    written = [path for path, _ in study.records().items() - before.items()]
    return {(*path.parts[2:5], int(path.stem)) for path in written}


def recomputed(study, *args, **options):
    """By Snakemake, on its way to replicates.csv."""
    before = study.records()
    study.run(REPLICATES, *args, **options)
    return written_since(before, study)


def recomputed_here(study):
    before = study.records()
    return written_since(before, until_gathered(study))


def records(
    datasets="table", algorithms="LGBMRegressor Mine", arms="default bayesian", replicates=(0, 1)
):
    return {
        (dataset, algorithm, arm, replicate)
        for dataset in datasets.split()
        for algorithm in algorithms.split()
        for arm in arms.split()
        for replicate in replicates
    }


def edit(study, tmp_path, file, addition):
    study.root = copy_workflow(tmp_path / "my edited clone")
    with (study.root / "scripts/tuneworth" / file).open("a") as source:
        source.write(addition)


def test_a_second_run_does_nothing(finished):
    assert "Nothing to be done" in finished.run().stdout


def test_a_move_a_touch_a_comment_reordered_keys_and_a_reinstall_change_nothing(study, tmp_path):
    edit(study, tmp_path, "tuning/train/objective.py", "\n# a comment\n")
    for file in [study.folder / "table.csv", *study.root.rglob("*")]:
        file.touch()
    (study.folder / "mine.py").write_text(f'"""A docstring."""\n{OWN_ESTIMATOR}  # a comment\n')
    reordered = yaml.safe_dump(study.config, sort_keys=True)
    (study.folder / "config.yaml").write_text(f"# a comment\n{reordered}")
    assert "Nothing to be done" in study.run(save=False).stdout


def test_more_replicates_compute_only_the_new_ones(study):
    before = study.scores()
    study.config["tuning"]["replicates"] = 3
    assert recomputed_here(study) == records(replicates=[2])
    assert [row for row in study.scores() if row["replicate"] != "2"] == before


def test_another_dataset_or_algorithm_or_search_computes_only_its_own(study):
    def tuning_jobs():
        with plan_of(study) as plan:
            return sum(not job.receipt(plan.out).exists() for job in plan.jobs("tune"))

    study.config["tuning"]["algorithms"] = ["Mine", "KernelRidge"]
    study.config["tuning"]["searches"] = ["bayesian", "random"]
    assert tuning_jobs() == 3
    new = records(algorithms="KernelRidge", arms="default bayesian random")
    assert recomputed_here(study) == new | records(algorithms="Mine", arms="random")
    study.config["tuning"] |= {"datasets": ["table", "sklearn/diabetes"], "searches": ["random"]}
    assert tuning_jobs() == 2
    new = records("sklearn-diabetes", "Mine KernelRidge", "default random")
    assert recomputed_here(study) == new


def test_a_space_recomputes_its_tuning_and_not_its_defaults(study):
    study.config["algorithms"]["Mine"]["space"]["alpha"] = [1, 3]
    assert recomputed_here(study) == records(algorithms="Mine", arms="bayesian")


def test_an_own_estimators_file_recomputes_that_algorithm(study):
    with plan_of(study) as plan:
        earlier = [arm.folder for arm in plan.tuning.comparisons[-1].arms]
    (study.folder / "mine.py").write_text(OWN_ESTIMATOR.replace("pass", "edited = True"))
    assert recomputed_here(study) == records(algorithms="Mine")

    # With the new tuned arm unfinished, a report sets the earlier one beside its own defaults.
    with plan_of(study, keep_outdated=True) as plan:
        comparison = plan.tuning.comparisons[-1]
        (comparison.arms[-1].folder / "001.json").unlink()
        assert [path.parent for path in comparison.find(1, unfinished=True)] == earlier
        present = [arm.folder for arm in comparison.arms]
        assert [path.parent for path in comparison.find(0)] == present


def test_snakemake_starts_only_the_jobs_that_several_changes_call_for(study):
    """An algorithm is removed too: it leaves the tables, and keeps its records."""
    before = study.records()
    study.config["tuning"] |= {"algorithms": ["Mine", "KernelRidge"], "replicates": 3}
    study.config["algorithms"]["Mine"]["space"]["alpha"] = [1, 3]
    started = jobs_in(study.run("results/tables/table2.csv"))
    assert (started["tune"], started["evaluate_defaults"], started["prepare_dataset"]) == (2, 2, 0)
    assert written_since(before, study) == (
        records(algorithms="KernelRidge", replicates=range(3))
        | records(algorithms="Mine", arms="bayesian", replicates=range(3))
        | records(algorithms="Mine", arms="default", replicates=[2])
    )
    assert {row["algorithm"] for row in study.rows("tables/table2.csv")} == {"Mine", "KernelRidge"}
    assert before.keys() <= study.records().keys()


def test_a_datasets_bytes_recompute_that_dataset(study):
    write_table(study.folder / "table.csv", 1)
    planned = study.planned()
    assert (planned["prepare_dataset"], planned["tune"], planned["evaluate_defaults"]) == (1, 2, 2)
    assert not planned.keys() & NETWORK_RULES
    assert recomputed_here(study) == records()


@pytest.mark.parametrize("change", ["code", "setting"])
def test_reporting_code_and_analysis_settings_train_nothing(study, tmp_path, change):
    if change == "code":
        edit(study, tmp_path, "tuning/sections/paper_tables.py", "\nEDITED = True\n")
    else:
        study.config["analysis"] = {"min_gain": 0.05}
    planned = study.planned()
    assert {"write_tuning_tables", "build_report"} <= planned.keys()
    assert ("gather_tuning" in planned) == (change == "setting")
    assert not planned.keys() & (TUNING_RULES | NETWORK_RULES)


def with_another_lightgbm(folder):
    metadata = folder / "site/lightgbm-99.0.dist-info/METADATA"
    metadata.parent.mkdir(parents=True)
    metadata.write_text("Name: lightgbm\nVersion: 99.0\n")
    return os.environ | {"PYTHONPATH": str(folder / "site")}


def test_outdated_records_are_counted_with_their_cause_and_one_flag_keeps_them(study, tmp_path):
    env, before = with_another_lightgbm(tmp_path), study.records()
    cause = f"lightgbm {installed_version('lightgbm')} became 99.0"
    for command in (["status"], ["run", "--dry-run"]):
        said = study.tuneworth(*command, env=env)
        assert f"4 of 8 records exist but do not count: {cause}" in said
    study.config["tuning"] |= {"algorithms": ["LGBMRegressor"], "replicates": 3}
    study.config["nn"] = {"datasets": []}
    study.save()
    study.tuneworth("run", "--keep-outdated", env=env)
    assert written_since(before, study) == records(algorithms="LGBMRegressor", replicates=[2])
    kept = "4 of 6 records are kept from an earlier version of the code or its libraries"
    for name in ("report.html", "tables/table2.md"):
        assert f"{kept}: {cause}" in (study.results / name).read_text()

    # No outdated record is kept beside a newer one that it is compared with.
    study.config["keep_outdated"] = True
    next(study.results.glob("tuning/records/table/LGBMRegressor/bayesian/*/001.json")).unlink()
    assert recomputed(study, env=env) == records(algorithms="LGBMRegressor", replicates=[1])


def test_a_search_that_looked_up_outdated_networks_is_outdated_too(study, tmp_path):
    edit(study, tmp_path, "networks/train/training.py", "\nEDITED = True\n")
    study.config["nn"]["repeats"] = 3
    study.save()
    study.tuneworth("run", "results/nn/runs.csv", "--keep-outdated")
    assert {row["status"] for row in study.rows("nn/runs.csv")} == {"ok"}
    counts = list(map(str.split, study.tuneworth("status").splitlines()))
    assert ["network", "searches", "0", "0", "4"] in counts and [
        "saved",
        "networks",
        "0",
        "0",
        "2",
    ] in counts


def test_status_names_the_setting_for_which_records_do_not_count(study):
    study.config["tuning"]["trials"] = 4
    study.save()
    assert "4 of 8 records exist but do not count: trials 3 became 4." in study.tuneworth("status")


def test_a_new_reader_recomputes_only_where_the_values_change(study, tmp_path):
    edit(study, tmp_path, "data/tables.py", "\nEDITED = True\n")
    study.config["tuning"]["algorithms"] = ["Mine"]
    study.save()
    assert "4 of 4 records count only if the next run reads" in study.tuneworth("status")
    assert recomputed(study) == set()
    reader = study.root / "scripts/tuneworth/data/tables.py"
    reader.write_text(reader.read_text().replace("(columns)] = values", "(columns)] = -values"))
    before = study.records()
    said = study.tuneworth("run", REPLICATES)
    assert "do not count: the dataset's values are now read differently" in said
    assert len(study.records().keys() - before.keys()) == 4


def test_a_librarys_version_recomputes_the_algorithms_that_use_it(study, tmp_path, monkeypatch):
    env = with_another_lightgbm(tmp_path)
    planned = study.planned(env=env)
    assert (planned["tune"], planned["evaluate_defaults"]) == (1, 1)
    assert not planned.keys() & NETWORK_RULES
    monkeypatch.syspath_prepend(env["PYTHONPATH"])
    installed_version.cache_clear()
    try:
        assert recomputed_here(study) == records(algorithms="LGBMRegressor")
    finally:
        installed_version.cache_clear()


@pytest.mark.parametrize(
    ("file", "rules"),
    [
        ("tuning/train/objective.py", TUNING_RULES),
        ("networks/train/initialization.py", NETWORK_RULES),
    ],
)
def test_training_code_recomputes_its_own_study_alone(study, tmp_path, file, rules):
    edit(study, tmp_path, file, "\nEDITED = True\n")
    assert study.planned().keys() & (TUNING_RULES | NETWORK_RULES) == rules


def test_forcing_a_rule_really_recomputes_and_rebatching_does_not(study):
    before = study.scores()
    assert recomputed(study, "--forcerun", "tune") == records(arms="bayesian")
    study.config["tuning"]["replicates_per_job"] = 1
    assert study.planned()["tune"] == 4
    assert recomputed_here(study) == set()
    assert study.scores() == before


def test_a_rule_is_forced_even_while_the_plan_changes(study):
    study.config["analysis"] = {"min_gain": 0.05}
    assert recomputed(study, "--forcerun", "evaluate_defaults") == records(arms="default")


def test_without_snakemakes_metadata_no_stale_record_is_gathered(study):
    before = study.scores()
    shutil.rmtree(study.folder / ".snakemake")
    study.config["tuning"]["trials"] = 4
    assert recomputed(study) == records(arms="bayesian")
    assert {row["trials"] for row in study.rows()} == {"4"}
    shutil.rmtree(study.folder / ".snakemake")
    study.config["tuning"]["trials"] = 3
    assert recomputed(study) == set()
    assert study.scores() == before


def test_a_removed_algorithm_recomputes_nothing(study):
    before = study.records()
    study.config["tuning"]["algorithms"] = ["Mine"]
    assert {row["algorithm"] for row in until_gathered(study).rows()} == {"Mine"}
    assert study.records() == before


def test_damaged_files_are_named_and_rebuilt(study):
    before, folder = study.scores(), study.results / "tuning/records/table"
    cut, renamed, replaced = (
        next(folder.glob(f"{arm}/*/001.json"))
        for arm in ("Mine/bayesian", "Mine/default", "LGBM*/default")
    )
    cut.write_text(cut.read_text()[:100])
    renamed.write_text(renamed.read_text().replace('"validation"', '"valid"'))
    shutil.copy(replaced.with_name("000.json"), replaced)
    arrays = next(study.results.glob("data/table/*/arrays.npz"))
    arrays.write_bytes(arrays.read_bytes()[:500])
    said = study.tuneworth("status")
    for record in (cut, renamed, replaced):
        assert f"{record.relative_to(study.folder)} is damaged" in said
    assert "Delete it and run the workflow again" in study.tuneworth("report", code=1)
    assert recomputed(study) == records(algorithms="Mine", replicates=[1]) | {
        ("table", "LGBMRegressor", "default", 1)
    }
    assert study.scores() == before


def test_a_lost_network_is_saved_again_and_a_damaged_search_repeated(study):
    before = study.scores("nn/runs.csv")
    next(study.results.glob("nn/records/*/winners/grid/*/model.keras")).write_text("cut")
    search = next(study.results.glob("nn/records/*/searches/random/*/001.json"))
    shutil.copy(search.with_name("000.json"), search)
    study.run("results/nn/runs.csv")
    assert study.scores("nn/runs.csv") == before
    assert all(map(zipfile.is_zipfile, study.results.glob("nn/models/*/*.keras")))


def test_neither_a_dry_run_nor_a_touch_loses_anything(study):
    next(study.results.glob("tuning/records/table/Mine/default/*/000.json")).unlink()

    def contents():
        return {file: file.read_bytes() for file in study.results.rglob("*") if file.is_file()}

    before, written = contents(), study.records()
    study.run("--dry-run")
    study.run("--dry-run", "--forceall")
    assert contents() == before
    study.run("--touch", "--forceall")
    assert study.records() == written
    planned = study.planned("tuning")
    assert (planned["evaluate_defaults"], planned["tune"]) == (1, 0)
    assert recomputed_here(study) == {("table", "Mine", "default", 0)}


def test_a_forced_job_that_fails_leaves_the_old_records(study):
    before = study.records()
    env = os.environ | {"PYTHONPATH": str(study.folder / "broken")}
    (study.folder / "broken").mkdir()
    (study.folder / "broken/optuna.py").write_text("raise ImportError")
    study.fork = False  # A fork would already have the real Optuna.
    assert study.run(REPLICATES, "--forcerun", "tune", env=env, check=False).returncode
    assert study.records() == before


def test_a_model_that_is_older_than_the_settings_says_so(study):
    study.tuneworth("run", "models")
    note = study.results / "models/table.joblib.OUTDATED.txt"
    assert not note.exists()
    study.config["tuning"]["algorithms"] = ["Mine"]
    study.save()
    assert "table.joblib is older than the present settings" in study.tuneworth("run", REPLICATES)
    assert note.exists()
    assert "is older" not in study.tuneworth("run", "models") and not note.exists()


def test_a_deleted_record_is_recomputed(study):
    next(study.results.glob("tuning/records/table/Mine/default/*/000.json")).unlink()
    planned = study.planned()
    assert (planned["evaluate_defaults"], planned["tune"]) == (1, 0)


def test_status_and_report_of_an_unfinished_run_of_earlier_code(study, tmp_path):
    before, scores, networks = study.records(), study.scores(), study.scores("nn/runs.csv")
    study.config["tuning"]["replicates"] = 3
    study.save()
    assert ["tuned", "replicates", "4", "0", "2"] in map(
        str.split, study.tuneworth("status").splitlines()
    )
    edit(study, tmp_path, "core/seeds.py", "\nEDITED = True\n")
    said, page = study.tuneworth("report"), (study.results / "report.html").read_text()
    assert all("unfinished" in text and "earlier version" in text for text in (said, page))
    assert "unfinished" in (study.results / "tables/table2.md").read_text()
    assert {row["status"][:7] for row in study.rows() if row["replicate"] == "2"} == {"pending"}
    assert [row for row in study.scores() if row["replicate"] != "2"] == scores
    assert (study.records(), study.scores("nn/runs.csv")) == (before, networks)
    # Back at the finished settings and code, the workflow does not take those tables for its own.
    study.config["tuning"]["replicates"], study.root = 2, ROOT
    assert study.planned().keys() & {"gather_tuning", *TUNING_RULES} == {"gather_tuning"}
