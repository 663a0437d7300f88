"""What a job on a cluster plans, and the memory that it asks for. test_slurm.py runs one."""

import pickle
from pathlib import Path

import pytest
from sklearn.datasets import make_friedman1
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

from tuneworth.pipeline import cluster
from tuneworth.pipeline.plan import Plan, make_plan
from tuneworth.store.records import read_record
from tuneworth.tuning import costs
from tuneworth.tuning.jobs import MANY_DATASETS
from workflow_runs import TINY_NETWORK, tuning_only


def plan_of(config):
    return make_plan(config, [Path("unread.yaml")])


@pytest.mark.parametrize("most_rows, is_many", [(50, False), (500, True)])
def test_a_datasets_own_plan_has_its_jobs_and_no_others(tmp_path, most_rows, is_many):
    algorithms = ["RidgeClassifier", "AdaBoostClassifier", "SGDRegressor", "AdaBoostRegressor"]
    config = tuning_only(["pmlb/paper", "sklearn/breast_cancer"], algorithms, max_rows=most_rows)
    config["tuning"] |= {"replicates": 30, "trials": 50}
    plan, whole = plan_of(config | {"nn": TINY_NETWORK}), tmp_path / "plan.json"
    assert (len(plan.tuning.datasets) >= MANY_DATASETS) == is_many
    cluster.write_plans_by_dataset(plan, whole)
    for job in plan.jobs()[::37] + plan.jobs()[-4:]:
        file = cluster.plan_for_jobs([(job.rule, {"job": f"{job.key}~2"})], whole)
        expected = [(one.rule, one.key) for one in plan.jobs() if one.dataset == job.dataset]
        assert [(one.rule, one.key) for one in read_record(file, Plan).jobs()] == expected


def test_jobs_that_need_the_saved_plan_or_span_datasets_read_the_whole(tmp_path):
    plan = plan_of(tuning_only(["sklearn/wine", "sklearn/iris"], ["RidgeClassifier"]))
    cluster.write_plans_by_dataset(plan, whole := tmp_path / "plan.json")
    wine, iris = ({"dataset": f"sklearn-{name}"} for name in ("wine", "iris"))
    assert cluster.plan_for_jobs([("prepare_dataset", wine)], whole) != whole
    both = [("prepare_dataset", wine), ("prepare_dataset", iris)]
    for jobs in ([], [("gather_tuning", {})], [("fit_model", wine)], both):
        assert cluster.plan_for_jobs(jobs, whole) == whole
    cluster.remove_plans_by_dataset(whole)
    assert cluster.plan_for_jobs([("prepare_dataset", wine)], whole) == whole


def test_a_forests_job_asks_for_the_size_of_the_fitted_forest():
    plan = plan_of(tuning_only(["pmlb/564_fried"], ["RandomForestRegressor", "SGDRegressor"]))
    dataset, settings = plan.datasets["pmlb/564_fried"], plan.tuning.settings
    with_forest, without = (
        costs.memory_mb(algorithm, dataset, False, settings)
        for algorithm in plan.tuning.algorithms.values()
    )
    X, y = make_friedman1(round(0.7 * dataset.rows), 5, noise=1, random_state=0)
    one_of_100_trees = RandomForestRegressor(1, random_state=0).fit(X, y)
    megabytes = 100 * len(pickle.dumps(one_of_100_trees)) / 1e6
    assert with_forest - without == pytest.approx(megabytes, rel=0.05)


def test_a_decisions_job_asks_for_its_forest():
    table = {"datasets": [name := "pmlb/564_fried"], "trials": 1}
    asked = {
        algorithm: plan_of({"decide": table | {"algorithms": algorithm}}).decide.memory_mb(name)
        for algorithm in ("ExtraTrees", "Linear")
    }
    X, y = make_friedman1(40_768, 5, noise=1, random_state=0)
    megabytes = 100 * len(pickle.dumps(ExtraTreesRegressor(1, random_state=0).fit(X, y))) / 1e6
    assert asked["ExtraTrees"] - asked["Linear"] == pytest.approx(megabytes, rel=0.05)


def test_cheap_algorithms_share_no_more_than_a_command_line_holds():
    ridge = {"class": "sklearn.linear_model.Ridge", "task": "regression", "space": {"alpha": [1]}}
    own = {f"Ridge{number}": ridge for number in range(60)}
    config = tuning_only(["sklearn/diabetes"], list(own), searches=["grid", "random"], trials=1)
    jobs = plan_of(config | {"algorithms": own, "keep_outdated": True}).jobs("evaluate_defaults")
    sizes = [len(job.argument) for job in jobs]
    assert max(sizes) < 2**17 < sum(sizes)


@pytest.mark.parametrize("wrong", ["many", None])
@pytest.mark.parametrize("where", ["fixed", "space"])
def test_a_wrong_number_of_trees_is_left_for_the_check_that_names_it(where, wrong):
    entry = {"class": "sklearn.ensemble.ExtraTreesRegressor", "task": "regression"}
    entry |= {"space": {"max_depth": [2, 3]}, "fixed": {}}
    config = tuning_only(["sklearn/diabetes"], ["Mine"]) | {"algorithms": {"Mine": entry}}
    usual = [job.memory_mb for job in plan_of(config).jobs()]
    entry[where]["n_estimators"] = wrong if where == "fixed" else [wrong, 100]
    assert [job.memory_mb for job in plan_of(config).jobs()] == usual
