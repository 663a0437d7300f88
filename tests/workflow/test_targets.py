"""The tuning study end to end on real data, and the targets beyond `all`."""

import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
import yaml
from sklearn import datasets, metrics
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler

from steps import until_gathered, until_training
from workflow_runs import PMLB, REPLICATES, TINY_NETWORK, Study, needs_pmlb, tuning_only

pytestmark = pytest.mark.slow

SCORERS = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "f1_macro": lambda y, p: metrics.f1_score(y, p, average="macro"),
    "r2": metrics.r2_score,
    "adjusted_r2": lambda y, p: 1 - (1 - metrics.r2_score(y, p)) * (len(y) - 1) / (len(y) - 11),
    "complement_rmse": lambda y, p: 1 - metrics.root_mean_squared_error(y, p),
}
CONFIG = tuning_only(
    ["sklearn/wine", "sklearn/diabetes"],
    ["SGDClassifier", "DecisionTreeRegressor"],
    default_trials=3,
)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("two cores"), CONFIG, fork=False)
    study.run(REPLICATES, cores=2, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    return study


@pytest.mark.parametrize(
    "logs, used, unused",
    [
        ("tune/**/*.log", "optuna", "pandas pyarrow matplotlib xgboost lightgbm keras"),
        ("evaluate_defaults/**/*.log", "sklearn", "pandas optuna"),
        ("gather_tuning.log", "pydantic", "numpy"),
    ],
)
def test_a_job_imports_only_the_libraries_that_it_uses(study, logs, used, unused):
    text = "".join(log.read_text() for log in study.results.glob(f"logs/{logs}"))
    imported = set(re.findall(r"^import time:.*\| +(\w+)\.\w+$", text, re.MULTILINE))
    assert imported & {used, *unused.split()} == {used}


def refit(expression, X, y, split_seed):
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=0.3, random_state=int(split_seed)
    )
    scaler = MinMaxScaler().fit(X_train)
    model = eval(expression, {"sklearn": sklearn}).fit(scaler.transform(X_train), y_train)
    return y_test, model.predict(scaler.transform(X_test))


def test_plain_scikit_learn_reproduces_every_row(study):
    rows = study.rows()
    assert len(rows) == 2 * 2 * 3
    for row in rows:
        X, y = getattr(datasets, row["dataset"].replace("sklearn/", "load_"))(return_X_y=True)
        kind = row["estimator"].split("(")[0]
        scores = [
            SCORERS[row["metric"]](*refit(expression, X, y, row["split_seed"]))
            for expression in (row["estimator"], f"{kind}(random_state={row['default_seed']})")
        ]
        assert scores == pytest.approx([float(row["tuned"]), float(row["default"])], abs=1e-12)
        assert float(row["improvement_pct"]) == pytest.approx(
            100 * (scores[0] - scores[1]) / abs(scores[1])
        )


def test_cores_order_and_batching_change_no_score(study, tmp_path):
    changes = {"datasets": CONFIG["tuning"]["datasets"][::-1], "replicates_per_job": 1}
    other = Study(tmp_path / "elsewhere", {})
    (tmp_path / "named.yaml").write_text(
        yaml.safe_dump(CONFIG | {"tuning": CONFIG["tuning"] | changes})
    )
    shutil.copytree(study.results / "data", other.results / "data")
    other.run(REPLICATES, "--configfile", tmp_path / "named.yaml", cores=1, save=False)
    assert sorted(other.scores(), key=str) == sorted(study.scores(), key=str)


def test_the_forecast_trains_no_replicate_and_predicts_the_disk(study, tmp_path):
    fresh = until_training(Study(tmp_path, CONFIG))
    assert "CPU hours" in fresh.run("forecast").stdout
    assert not fresh.records()
    total = fresh.rows("tables/forecast.csv")[-1]
    assert int(total["jobs"]) == 4
    assert 0 < float(total["wall_hours"]) < float(total["cpu_hours"])
    used = sum(max((study.results / path).stat().st_size, 4096) for path in study.records())
    assert used < float(total["disk_mb"]) * 1e6 < 10 * used


@pytest.mark.parametrize(
    ("algorithm", "labels"),
    [("XGBClassifier", ["rare", "common"]), ("RandomForestClassifier", [0.5, 1.5])],
)
def test_the_saved_model_takes_raw_rows_and_loads_without_the_package(tmp_path, algorithm, labels):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"size": rng.normal(size=120) * 50, "colour": rng.choice(["red", "blue"], 120)}
    )
    table["kind"] = np.where((table["size"] > 0) & (table["colour"] == "red"), *labels)
    table.loc[3, "size"] = np.nan
    table.to_csv(tmp_path / "table.csv", index=False)
    config = tuning_only(["=my table"], [algorithm], spaces="practical", replicates=1)
    entry = {"path": "table.csv", "target": "kind", "task": "classification"}
    study = until_gathered(Study(tmp_path, config | {"datasets": {"=my table": entry}}))
    study.run("models")
    (model,) = study.results.glob("models/*.joblib")
    program = (
        "import sys, joblib, pandas; sys.modules['tuneworth'] = None\n"
        "print(*joblib.load(sys.argv[1]).predict(pandas.read_csv('table.csv')))"
    )
    predicted = subprocess.check_output(
        [sys.executable, "-c", program, model], cwd=tmp_path, text=True
    )
    assert (table["kind"].astype(str) == predicted.split()).mean() > 0.95
    assert f".{algorithm}(" in json.loads(model.with_suffix(".json").read_text())["estimator"]


@needs_pmlb
def test_learned_defaults_are_really_fitted_on_the_studys_splits(tmp_path):
    names = ["pmlb/210_cloud", "pmlb/229_pwLinear"]
    study = Study(
        tmp_path, tuning_only(names, ["KernelRidge"], trials=12) | {"pmlb_cache": str(PMLB)}
    )
    until_gathered(study).run("defaults")
    held_out = json.loads((study.results / "defaults/learned/KernelRidge.json").read_text())[
        "held_out"
    ]
    seeds = {(row["dataset"], row["replicate"]): row["split_seed"] for row in study.rows()}
    rows = study.rows("defaults/replicates.csv")
    assert len(rows) == 4
    for row in rows:
        name = row["dataset"].removeprefix("pmlb/")
        table = pd.read_csv(PMLB / name / f"{name}.tsv.gz", sep="\t")
        expression = f"sklearn.kernel_ridge.KernelRidge(**{held_out[row['dataset']]})"
        pair = refit(
            expression,
            table.drop(columns="target"),
            table["target"],
            seeds[row["dataset"], row["replicate"]],
        )
        assert float(row["learned"]) == pytest.approx(metrics.r2_score(*pair))
    gains = [max(float(row["learned"]), 0) - max(float(row["default"]), 0) for row in rows]
    assert float(study.rows("tables/learned_defaults.csv")[0]["default_gain"]) == pytest.approx(
        np.mean(gains)
    )
    exported = yaml.safe_load((study.results / "defaults/learned.yaml").read_text())
    assert exported["KernelRidge"].keys() == {"kernel", "alpha", "gamma"}


def test_an_optuna_sampler_is_a_search_in_both_studies_and_plain_keras_an_engine(tmp_path):
    (tmp_path / "samplers.py").write_text(
        "import optuna\nclass Mine(optuna.samplers.RandomSampler): pass\n"
    )
    searches = {
        "cma": {"sampler": "optuna.samplers.CmaEsSampler", "options": {"popsize": 4}},
        "my/own": {"sampler": "samplers.Mine"},
    }
    config = tuning_only(["sklearn/diabetes"], ["KernelRidge"], searches=list(searches), trials=6)
    network = TINY_NETWORK | {"searches": list(searches), "engine": "reference"}
    study = Study(tmp_path, config | {"searches": searches, "nn": network})
    until_training(study).run()
    assert list(study.results.glob("nn/models/**/*.keras"))
    for table in ("tuning/replicates.csv", "nn/runs.csv", "nn/trials.csv"):
        found = {(row["search"], row["status"]) for row in study.rows(table)}
        assert found == {("cma", "ok"), ("my/own", "ok")}
    assert "| cma | my/own |" in (study.results / "tables/nn_parameters.md").read_text()
    (tmp_path / "samplers.py").write_text("from optuna.samplers import TPESampler as Mine\n")
    assert "2 of 6 records exist but do not count: the code of your sampler" in study.tuneworth(
        "status"
    )
