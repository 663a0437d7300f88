"""The shipped evidence, against the plain libraries."""

import importlib
import random

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler

from tuneworth.evidence import shipped
from tuneworth.evidence.locations import FOLDER
from tuneworth.networks.analysis.shipped_results import load_shipped_grid
from tuneworth.networks.replays import shipped_replays
from tuneworth.networks.settings import NetworkParams
from tuneworth.networks.train.cache import NetworkCache
from tuneworth.pipeline.plan import make_plan
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.preparation import prepare
from tuneworth.store.libraries import installed_version
from workflow_runs import PMLB, needs_pmlb


def scores(name):
    return pd.read_csv(shipped.scores_file(name))


def refit(row, expression, most_rows):
    """As docs/evidence.md tells a reader to."""
    name = row.dataset.removeprefix("pmlb/")
    frame = pd.read_csv(PMLB / name / f"{name}.tsv.gz", sep="\t").dropna()
    y, X = frame.pop("target").to_numpy(), frame.to_numpy(float)
    parts = train_test_split(np.arange(len(y)), test_size=0.3, random_state=row.split_seed)
    if most_rows and len(y) > most_rows:
        rng, sizes = np.random.default_rng(row.split_seed), (row.n_train, row.n_test)
        parts = [
            rows[np.sort(rng.choice(len(rows), size, replace=False))]
            for rows, size in zip(parts, sizes, strict=True)
        ]
    train, test = parts
    library = expression.partition(".")[0]
    model = eval(expression, {library: importlib.import_module(library)})
    scaler = MinMaxScaler().fit(X[train])
    fitted, new = scaler.transform(X[train]), scaler.transform(X[test])
    if row.task == "regression":
        return score(row.metric, y[test], model.fit(fitted, y[train]).predict(new), X.shape[1])
    classes, codes = np.unique(y[train], return_inverse=True)
    return score(row.metric, y[test], classes[model.fit(fitted, codes).predict(new).ravel()], 0)


def score(metric, truth, predicted, features):
    if metric == "adjusted_r2":
        rows = len(truth)
        return 1 - (1 - metrics.r2_score(truth, predicted)) * (rows - 1) / (rows - features - 1)
    if metric == "complement_rmse":
        return 1 - metrics.root_mean_squared_error(truth, predicted)
    if metric == "f1_macro":
        return metrics.f1_score(truth, predicted, average="macro")
    return getattr(metrics, f"{metric}_score")(truth, predicted)


@needs_pmlb
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", shipped.NAMES)
def test_the_plain_libraries_give_a_sample_of_the_shipped_scores(name):
    study, rows = shipped.shipped_study(name), scores(name).query("status == 'ok'")
    if other := [k for k, version in study.libraries.items() if installed_version(k) != version]:
        pytest.skip(f"the study's version of {other[0]} is not installed")
    longest = rows.sort_values("n_train").tail(1)
    sample = [rows.groupby(key).sample(1, random_state=0) for key in ("algorithm", "metric")]
    for row in pd.concat([*sample, longest]).itertuples():
        for expression, expected in [
            (row.default_estimator, row.default),
            (row.estimator, row.tuned),
        ]:
            refitted = refit(row, expression, study.protocol.sample_rows)
            assert refitted == pytest.approx(expected, rel=1e-6, abs=1e-6), (
                row.dataset,
                expression,
            )


def test_the_evidence_fits_in_fifteen_megabytes():
    assert sum(file.stat().st_size for file in FOLDER.rglob("*.*")) < 15e6


@needs_pmlb
@pytest.mark.parametrize("replays", shipped_replays(), ids=lambda one: one.dataset)
def test_plain_keras_gives_a_sample_of_a_shipped_grid(replays, tmp_path):
    """Without dropout, which the engines draw differently, and by SGD, which does not drift."""
    config = {"output_dir": str(tmp_path), "pmlb_cache": str(PMLB), "tuning": {"datasets": []}}
    config["nn"] = replays.settings.as_json() | {"engine": "reference"}
    (part,) = make_plan(config, over_local=False).networks.parts
    dataset, notes = prepare(part.dataset)
    save_dataset(dataset, part.dataset.folder, notes)
    stable = [
        one
        for one in load_shipped_grid(replays.dataset)
        if {"dropout": 0, "optimizer": "sgd", "loss": "binary_crossentropy"}.items()
        <= one.params.items()
        and one.params["activation"] != "exponential"
    ]
    trainer = NetworkCache(part.training).trainer
    for network in random.Random(0).sample(stable, 2):
        again = trainer.train(NetworkParams(**network.params))
        assert again.seed == network.seed
        assert again.test.mse == pytest.approx(network.test.mse, abs=1e-4)
        assert again.validation.auc == pytest.approx(network.validation.auc, abs=1e-3)
