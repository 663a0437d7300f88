"""The study follows the task, the split and the weights of each dataset, through to its report."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import load_diabetes, load_wine

from network_runs import WORK, prepared_plan, report, run
from tuneworth.core.errors import UserError
from tuneworth.networks.sections.failures import list_failures
from tuneworth.networks.sections.paper_tables import comparison_rows
from tuneworth.networks.train.checks import check_networks
from tuneworth.networks.train.network import keras

pytestmark = pytest.mark.slow

SPACE = {
    "hidden_layers": [[8]],
    "optimizer": ["adam"],
    "loss": ["mse", "binary_crossentropy"],
    "activation": ["tanh"],
    "dropout": [0.0],
    "validation_split": [0.25],
    "learning_rate": [0.001, 0.02],
    "epochs": [4],
}
NN = {"searches": ["grid", "hyperband"], "budget": 2, "repeats": 2, "batch_size": 32}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Run the study on named classes with a test file, and on a weighted regression by time."""
    folder = tmp_path_factory.mktemp("tasks")
    wine = load_wine(as_frame=True).frame
    wine["target"] = np.array(["barolo", "grignolino", "barbera"])[wine["target"]]
    wine[wine.index % 3 > 0].to_csv(folder / "train.csv", index=False)
    wine[::3].to_csv(folder / "test.csv", index=False)
    diabetes = load_diabetes(as_frame=True, scaled=False).frame
    diabetes = diabetes.assign(day=np.arange(442) // 2, w=1 + np.arange(442) % 7 / 2)
    diabetes.to_csv(folder / "diabetes.csv", index=False)
    datasets = {
        "wine": {"path": str(folder / "train.csv"), "test_path": str(folder / "test.csv")},
        "diabetes": {"path": str(folder / "diabetes.csv"), "task": "regression"}
        | {"time": "day", "weight": "w"},
    }
    datasets = {name: entry | {"target": "target"} for name, entry in datasets.items()}
    nn = NN | {"datasets": list(datasets), "space": SPACE, "input_width": 16}
    plan = prepared_plan(folder / "results", nn, datasets=datasets)
    run(plan, *WORK)
    return plan, report(plan), {"wine": wine[::3], "diabetes": diabetes}


def saved(plan, dataset, frame):
    """Return the grid's row of runs.csv, its model's description, and that model's outputs."""
    (row,) = (
        pd.read_csv(plan.out / "nn/runs.csv")
        .query("search == 'grid' and dataset == @dataset")
        .itertuples()
    )
    path = plan.out / row.model
    description = json.loads(path.with_suffix(".json").read_text())
    X = frame[[column["column"] for column in description["inputs"]]].to_numpy(float)
    return row, description, keras.saving.load_model(path)(X).numpy()


def test_a_multiclass_network_is_scored_on_the_test_file(study):
    plan, _, frames = study
    row, description, probabilities = saved(plan, "wine", frames["wine"])
    y, classes = frames["wine"]["target"], np.array(description["labels"])[probabilities.argmax(1)]
    assert row.n_test == len(y) and row.accuracy > 0.8
    assert row.accuracy == pytest.approx(metrics.accuracy_score(y, classes))
    assert row.f1 == pytest.approx(metrics.f1_score(y, classes, average="macro"))
    assert row.auc == pytest.approx(metrics.roc_auc_score(y, probabilities, multi_class="ovr"))
    baselines = pd.read_csv(plan.out / "nn/baselines.csv")
    assert baselines.groupby(["dataset", "status"]).size().to_dict() == {("wine", "ok"): 18}
    assert baselines["auc"].min() > 0.85


def test_a_regression_is_scored_with_weights_on_the_latest_rows(study):
    plan, (_, results), frames = study
    latest = frames["diabetes"].tail(results.split.n_test)
    row, _, predictions = saved(plan, "diabetes", latest)
    r2 = metrics.r2_score(latest["target"], predictions, sample_weight=latest["w"])
    assert row.objective == "r2" and row.r2 == pytest.approx(r2, abs=1e-5) and r2 > 0.2
    assert row.evaluations == 2  # The cross-entropy is left out.
    grid, _, constant = comparison_rows(results)
    assert constant["r2"] <= 0 < grid["r2_low"] < r2 < grid["r2_high"]


def test_tables_and_figures_follow_the_task(study):
    out = study[0].out
    figures = {path.stem for path in out.glob("figures/*.png")}
    by_task = {
        name for name in figures if name.split("_")[1] in ("confusion", "roc", "predictions")
    }
    assert by_task == {"nn_confusion_wine", "nn_roc_wine", "nn_predictions_diabetes"}
    wine, diabetes = (out / "tables/nn_comparison.md").read_text().split("Table III")[1:]
    assert "macro" in wine and "RMSE" not in wine
    assert "RMSE" in diabetes and "Accuracy" not in diabetes
    assert "leaves out binary_crossentropy" in (
        out / "tables/nn_parameters.md"
    ).read_text().replace("\\", "")


def own_plan(folder, function, dataset="sklearn/wine", units=(4, 8), **settings):
    nn = NN | {"datasets": [dataset], "model": f"own_networks.{function}", "baselines": False}
    space = {"units": list(units), "epochs": [2]}
    return prepared_plan(folder, nn | {"searches": ["grid"], "space": space}, **settings)


@pytest.mark.parametrize(
    ("function", "dataset", "message"),
    [
        ("raises", "wine", "own_networks.raises fails on sklearn/wine .*no such layer"),
        ("returns_nothing", "wine", "returned None, and not a Keras model"),
        ("not_compiled", "wine", "not compiled"),
        ("one_output", "wine", "n_outputs units, which is 3 here"),
        ("other_arguments", "wine", "unexpected keyword argument 'units'"),
        ("regression", "wine", "not probabilities"),
        ("binary", "diabetes", "must have no activation"),
        ("sparse", "breast_cancer", "softmax is always 1"),
        ("logits", "breast_cancer", "softmax is always 1"),
        ("absent", "wine", "cannot import own_networks.absent"),
    ],
)
def test_a_faulty_function_is_named(tmp_path, function, dataset, message):
    with pytest.raises(UserError, match=message):
        check_networks(own_plan(tmp_path, function, f"sklearn/{dataset}").networks)


def test_a_function_that_fails_for_some_values_is_warned_of_and_its_failures_are_shown(tmp_path):
    plan = own_plan(tmp_path, "raises_if_narrow")
    (warning,) = check_networks(plan.networks).notes
    assert '"units":4' in warning
    run(plan, "train_networks", "search_networks")
    all_results = report(plan, rules=())
    (finding,) = list_failures(all_results).findings
    assert "1 of 2 networks failed (error: RuntimeError" in finding
    assert json.loads(all_results[0].median_run("grid")["params"])["units"] == 8


def test_a_model_with_its_own_layer_and_loss_is_saved_with_an_encoder(tmp_path):
    frame = load_diabetes(as_frame=True).frame.assign(sex=["f", "m"] * 221)
    frame.to_csv(tmp_path / "t.csv", index=False)
    entry = {"path": str(tmp_path / "t.csv"), "target": "target", "task": "regression"}
    plan = own_plan(
        tmp_path / "results", "with_own_layer_and_loss", "t", [4], datasets={"t": entry}
    )
    run(plan, *WORK)
    (results,) = report(plan, rules=())
    record = results.saved_models["grid"]
    from own_networks import Doubling

    model = keras.saving.load_model(plan.out / "nn/models/t/grid.raw.keras", {"Doubling": Doubling})
    rows = frame.drop(columns="target").iloc[record.test_rows]
    columns = {name: keras.ops.convert_to_tensor(cells.tolist()) for name, cells in rows.items()}
    assert model(columns).numpy()[:, 0] == pytest.approx(record.test_predictions, abs=0.01)


def test_a_model_that_keras_cannot_load_keeps_its_scores(tmp_path):
    plan = own_plan(tmp_path, "unloadable", "sklearn/diabetes", [4])
    run(plan, *WORK)
    all_results = report(plan, rules=["write_nn_tables"])
    row = all_results[0].median_run("grid")
    assert pd.isna(row["model"]) and np.isfinite(row["r2"])
    assert "could not save and load" in " ".join(list_failures(all_results).findings)
