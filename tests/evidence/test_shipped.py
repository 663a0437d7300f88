"""The shipped evidence, against the plain libraries and against its own scores."""

import importlib
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler

from tuneworth.cli import main
from tuneworth.evidence import shipped
from tuneworth.evidence.sentences import describe_finding
from tuneworth.networks.analysis.shipped_results import load_shipped_grid
from tuneworth.networks.replays import shipped_replays
from tuneworth.networks.settings import NetworkParams
from tuneworth.networks.train.cache import NetworkCache
from tuneworth.pipeline.plan import make_plan
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.catalog import public_datasets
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


@pytest.mark.parametrize("name", [shipped.PAPER, shipped.PRACTICAL, shipped.CATBOOST])
def test_each_finding_follows_from_the_scores(name):
    rows, findings = scores(name).query("status == 'ok'"), shipped.shipped_study(name).findings
    assert {one.algorithm for one in findings} == set(rows["algorithm"])
    for finding in findings:
        own = rows[(rows["algorithm"] == finding.algorithm) & (rows["metric"] == finding.metric)]
        gains = (own["tuned"].clip(0) - own["default"].clip(0)).groupby(own["dataset"]).mean()
        gains = gains.groupby(lambda dataset: public_datasets()[dataset].family).mean()
        low, high = stats.ttest_1samp(gains, 0).confidence_interval()
        found = finding.gain
        assert [found.value, found.low, found.high] == pytest.approx(
            [gains.mean(), low, high], abs=1e-6
        )
        assert found.families == len(gains)
        assert finding.verdict in ("tune" if gains.mean() >= 0.01 else "keep defaults", "undecided")
        exact = stats.ttest_1samp(gains, 0.01, alternative="less").pvalue
        assert finding.chance == pytest.approx(exact, abs=0.01)


def test_the_evidence_fits_in_fifteen_megabytes():
    assert sum(file.stat().st_size for file in shipped.FOLDER.rglob("*.*")) < 15e6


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


def test_the_command_answers_for_a_class_or_a_library_and_imports_no_numeric_library():
    code = "import sys; from tuneworth.cli import main; main(sys.argv[1:]); print([*sys.modules])"

    def said(name):
        command = [sys.executable, "-c", code, "evidence", name]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout

    one, both = said("xgbclassifier"), said("XGBoost")
    assert "XGBRegressor" in both and "XGBRegressor" not in one and "'numpy'" not in one
    for evidence in shipped.evidence_on("XGBClassifier"):
        assert f"gained {evidence.finding.gain.value:+.3f}".replace("-", "−") in one
    assert all(words in one for words in ("rows:", "below the default", "learned default"))


def test_only_a_learned_default_that_gained_is_offered():
    findings = [one.finding for one in shipped.all_evidence()]
    offered = ["Learned on all" in " ".join(describe_finding(one)) for one in findings]
    assert offered == [one.learned_gain.value > 0 for one in findings]
    assert set(offered) == {True, False}


def test_the_verdicts_go_to_a_file_but_never_over_another(tmp_path):
    out = tmp_path / "a b.csv"
    for _ in range(2):
        assert main(["evidence", "--output", str(out)]) == 0
    table = pd.read_csv(out)
    assert ",".join(table.columns[:10]) == (
        "task,algorithm,spaces,metric,gain,low,high,verdict,families,seconds"
    )
    assert table.columns[-1] == "chance"
    decided = table[table["verdict"] != "undecided"]
    assert ((decided["chance"] > 0.5) == (decided["verdict"] == "tune")).all()
    assert table["spaces"].value_counts().to_dict() == {"paper": 26, "practical": 8}
    assert (table["low"] <= table["gain"]).all() and (table["gain"] <= table["high"]).all()
    out.write_text("my,own\n")
    for arguments, cause in [
        (["--output", str(out)], "exists"),
        (["--output", str(tmp_path)], "is a folder"),
        (["XGBClasifier"], "Did you mean 'XGBClassifier'"),
    ]:
        with pytest.raises(SystemExit, match=cause):
            main(["evidence", *arguments])
    assert out.read_text() == "my,own\n"
