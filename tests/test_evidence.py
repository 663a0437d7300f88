"""The shipped evidence, against the plain libraries and against its own scores."""

import importlib
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler

from tuneworth.cli import main
from tuneworth.config.loading import read_config
from tuneworth.data.sources import public_datasets
from tuneworth.evidence import shipped
from tuneworth.evidence.sentences import account
from tuneworth.pipeline.plan import make_plan
from tuneworth.store.libraries import installed_version
from workflow import PMLB, ROOT, needs_pmlb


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
    if row.task == "regression":
        return model.fit(scaler.transform(X[train]), y[train]).score(
            scaler.transform(X[test]), y[test]
        )
    classes, codes = np.unique(y[train], return_inverse=True)
    predicted = model.fit(scaler.transform(X[train]), codes).predict(scaler.transform(X[test]))
    return np.mean(classes[predicted.ravel()] == y[test])


@needs_pmlb
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", shipped.NAMES)
def test_the_plain_libraries_give_a_sample_of_the_shipped_scores(name):
    study, rows = shipped.shipped_study(name), scores(name).query("status == 'ok'")
    if other := [k for k, version in study.libraries.items() if installed_version(k) != version]:
        pytest.skip(f"the study's version of {other[0]} is not installed")
    longest = rows.sort_values("n_train").tail(1)
    for row in pd.concat(
        [rows.groupby("algorithm").sample(1, random_state=0), longest]
    ).itertuples():
        for expression, score in [(row.default_estimator, row.default), (row.estimator, row.tuned)]:
            refitted = refit(row, expression, study.protocol.sample_rows)
            assert refitted == pytest.approx(score, abs=1e-6), (row.dataset, expression)


@pytest.mark.parametrize("name", [shipped.PAPER, shipped.PRACTICAL, shipped.CATBOOST])
def test_each_finding_follows_from_the_scores(name):
    rows, findings = scores(name).query("status == 'ok'"), shipped.shipped_study(name).findings
    assert {one.algorithm for one in findings} == set(rows["algorithm"])
    for finding in findings:
        own = rows[rows["algorithm"] == finding.algorithm]
        gains = (own["tuned"].clip(0) - own["default"].clip(0)).groupby(own["dataset"]).mean()
        gains = gains.groupby(lambda dataset: public_datasets()[dataset].family).mean()
        low, high = stats.ttest_1samp(gains, 0).confidence_interval()
        found = finding.gain
        assert [found.value, found.low, found.high] == pytest.approx(
            [gains.mean(), low, high], abs=1e-6
        )
        assert found.families == len(gains)
        assert finding.verdict == ("tune" if gains.mean() >= 0.01 else "keep defaults")
        exact = stats.ttest_1samp(gains, 0.01, alternative="less").pvalue
        assert finding.chance == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize("name", shipped.NAMES)
def test_a_preset_plans_exactly_what_is_shipped(name):
    preset = ROOT / f"presets/evidence-{name}.yaml"
    plan, study = make_plan(read_config(preset), [preset]).tuning, shipped.shipped_study(name)
    assert plan.replicates == {key: one.replicates for key, one in study.datasets.items()}
    assert all(getattr(plan.settings, key) == value for key, value in study.protocol)
    assert all(plan.algorithms[one.algorithm].space == one.space for one in study.findings)


def test_the_evidence_fits_in_five_megabytes():
    assert sum(file.stat().st_size for file in shipped.FOLDER.iterdir()) < 5e6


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
    offered = ["Learned on all" in " ".join(account(one)) for one in findings]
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
    assert ((table["chance"] > 0.5) == (table["verdict"] == "tune")).all()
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
