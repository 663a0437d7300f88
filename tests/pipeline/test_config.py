"""The config: forgiving of spelling that cannot mislead, and plain about the rest."""

import pytest
import yaml

from samples import ALGORITHMS
from tuneworth.config.loading import DEFAULTS, read_config
from tuneworth.core.errors import UserError
from tuneworth.models.checks import check_algorithm
from tuneworth.models.settings import Algorithm
from tuneworth.pipeline.config import Config, load_config
from tuneworth.pipeline.plan import make_plan
from workflow_runs import ROOT, Study

RIDGE = {"class": "sklearn.linear_model.Ridge", "task": "regression", "space": {"alpha": [1.0]}}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def own(**changes):
    return {"algorithms": {"Mine": RIDGE | changes}}


def test_every_setting_has_a_default():
    defaults, fields = read_config(DEFAULTS), Config.model_fields
    assert defaults.keys() == fields.keys()
    for section in ("tuning", "nn", "genetic", "analysis"):
        assert defaults[section].keys() == fields[section].annotation.model_fields.keys()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tunning": {}}, "Did you mean 'tuning'"),
        ({"tuning": {"replicate": 3}}, "'tuning.replicate'. Did you mean 'replicates'"),
        ({"tuning": {"algorithms": ["XGBoostClassifier"]}}, "Did you mean 'XGBClassifier'"),
        ({"tuning": {"metrics": {"regression": ["r_2"]}}}, "Did you mean 'r2'"),
        ({"tuning": {"datasets": ["pmlb/sonarr"]}}, "Did you mean 'pmlb/sonar'"),
        ({"tuning": {"searches": ["baysian"]}}, "Did you mean 'bayesian'"),
        ({"tuning": {"trials": 0}}, "tuning.trials: 0 is less than"),
        ({"tuning": {"test_size": "0,3"}}, "tuning.test_size: '0,3' is not of type 'number'"),
        ({"tuning": {"test_size": float("nan")}}, "not a finite number"),
        ({"tuning": {"datasets": ["sklearn/iris"], "algorithms": ["LinearSVR"]}}, "no classif"),
        ({"tuning": {"spaces": "practical", "algorithms": ["LinearSVC"]}}, "no practical space"),
        ({"tuning": {"datasets": []}, "nn": {"datasets": []}}, "nothing to do"),
        (own(space={"alpha": {"float": [10, 1]}}), "reversed"),
        (own(space={"alpha": {"float": [0, 1], "log": True}}), "must start above 0"),
        (own(space={"alpha": {"flaot": [0, 1]}}), "Did you mean 'float'"),
        (own(space={"alpha": {"log": True}}), "needs either"),
        (own(fixed={"class_weight": {0: 1, 1: 5}}), "text keys"),
        (own(**{"class": "Ridge()"}), "import path"),
        ({"tuning": {"trials": True}}, "tuning.trials: True is not of type 'integer'"),
        ({"tuning": {"scaler": "robus"}}, "tuning.scaler: .*Did you mean 'robust'"),
        ({"tuning": {"replicates_per_job": 0}}, "tuning.replicates_per_job: 0 is less than"),
        ({"tuning": {"searches": ["grid", "Grid"]}}, "twice"),
        ({"tuning": 3}, "tuning: 3 is no mapping"),
        ({"nn": {"space": {"loss": ["hubber"]}}}, "nn.space.loss.0: .*Did you mean 'huber'"),
        ({"datasets": {"t": {"source": "sklearn/iris", "grup": "a"}}}, "Did you mean 'group'"),
        (
            {"searches": {"mine": {"options": {}}}},
            "searches.mine: it needs a `sampler`, a `pruner`",
        ),
        ({"searches": {"mine": {"sampler": "optuna.pruners.MedianPruner"}}}, "under `pruner`"),
        ({"searches": {"mine": {"pruner": "optuna.samplers.TPESampler"}}}, "under `sampler`"),
        ({"searches": {"mine": {"pruner": "a.B", "options": {"c": 1}}}}, "`pruner_options`"),
        ({"tuning": {"searches": ["hyperband"]}}, "tuning.searches: hyperband has a pruner"),
        ({"nn": {"model": "mine.build"}}, "nn.space: list the values of each argument"),
        (
            {"nn": {"model": "mine.build", "space": {"rate": {"float": [0.1, 1]}}}},
            "nn.space.rate: the network study searches a grid",
        ),
        ({"nn": {"model": "mine.build", "space": {"epochs": [0]}}}, "nn.space.epochs.0: 0 is less"),
        ({"searches": {"Grid": {"sampler": "optuna.samplers.GridSampler"}}}, "built in"),
        ({"algorithms": {"Mine": {"space": {"alpha": [1]}}}}, "needs a `class`"),
    ],
)
def test_a_fault_is_named(settings, message):
    with pytest.raises(UserError, match=message):
        make_plan(settings)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"class": "sklearn.linear_model.Rigde"}, "cannot import"),
        ({"class": "pathlib.Path"}, "fit and predict"),
        ({"space": {"alpah": [1]}}, "Did you mean 'alpha'"),
        ({"space": {"alpha": {"float": [-1, 1]}}}, "'alpha' parameter"),
        ({"task": "classification"}, "is a regressor"),
        (
            ALGORITHMS["LogisticRegression"].as_json() | {"space": {"penalty": [None]}},
            "use a large C",
        ),
        ({"class": "xgboost.XGBRegressor", "space": {"max_dept": [1]}}, "'max_depth'"),
        ({"class": "lightgbm.LGBMRegressor", "space": {"lambda_l3": [1]}}, "no parameter"),
    ],
)
def test_a_faulty_estimator_is_named_before_training(changes, message):
    with pytest.raises(UserError, match=message):
        check_algorithm(Algorithm(**RIDGE | changes | {"name": "Mine"}))


def test_spellings_that_cannot_mislead_give_the_same_plan():
    clean = """
        tuning: {datasets: [sklearn/diabetes], algorithms: [SGDRegressor], trials: 5,
                 scaler: robust, metrics: {regression: [mae]}}
        algorithms: {SGDRegressor: {space: {alpha: {float: [0.0001, 1.0]}, penalty: [l2, null]}}}
    """
    typed = """
        algorithms: {sgdregressor: {space: {penalty: [l2, None], alpha: {float: [1e-4, 1]}}}}
        genetic:
        tuning: {scaler: Robust, trials: "5", algorithms: sgdregressor, datasets: sklearn/Diabetes,
                 metrics: {regression: MAE}}
    """
    first, second = (
        [job.key for job in make_plan(yaml.safe_load(text)).jobs()] for text in (clean, typed)
    )
    assert first == second


def test_an_entry_with_a_built_ins_name_replaces_its_space_and_keeps_its_translation():
    plan = make_plan({"algorithms": {"BayesianRidge": {"space": {"n_iter": [5, 50]}}}})
    assert len(plan.tuning.algorithms) == 26
    assert plan.tuning.algorithms["BayesianRidge"].space == {"n_iter": [5, 50]}
    check_algorithm(plan.tuning.algorithms["BayesianRidge"])


def replicates_in(job):
    return sum(len(piece.numbers) for piece in job.spec.work)


def test_the_paper_preset_is_the_papers_protocol():
    plan = make_plan(read_config(ROOT / "presets/paper.yaml") | {"use_shipped": False})
    tuning = plan.config.tuning.as_json()
    assert [tuning[key] for key in ("replicates", "trials", "default_trials", "folds")] == [
        30,
        50,
        50,
        5,
    ]
    assert sum(replicates_in(job) for job in plan.jobs("tune")) == 248 * 13 * 30
    assert len(plan.jobs()) < 20_000  # cheap replicates are batched
    assert {replicates_in(job) for job in plan.jobs("tune")} > {1, 30}


def test_cheap_algorithms_share_a_job_unless_their_libraries_differ():
    def jobs(**changes):
        algorithms = ["MultinomialNB", "LGBMClassifier", "LinearSVC", "KNeighborsClassifier"]
        tuning = {"datasets": ["sklearn/wine"], "algorithms": algorithms} | changes
        return [
            sorted(piece.arm.settings.algorithm.name for piece in job.spec.work)
            for job in make_plan({"tuning": tuning}).jobs("tune")
        ]

    shared = ["KNeighborsClassifier", "LinearSVC", "MultinomialNB"]
    assert sorted(jobs()) == [shared, ["LGBMClassifier"]]
    assert list(map(len, jobs(replicates_per_job=3))) == [1] * 4
    assert set(map(len, jobs(trials=2000))) == {1}


@pytest.mark.parametrize(
    "preset", sorted((ROOT / "presets").glob("*.yaml")), ids=lambda path: path.stem
)
def test_presets_are_valid(preset):
    assert load_config(read_config(preset)).output_dir.startswith("results")


def test_snakemake_shows_a_fault_as_one_short_message(tmp_path):
    done = Study(tmp_path, {"tuning": {"trails": 5}}).run(check=False)
    assert done.returncode
    assert "unknown setting 'tuning.trails'. Did you mean 'trials'?" in done.stdout
    assert "Traceback" not in done.stdout
    assert len(done.stdout.splitlines()) < 8
