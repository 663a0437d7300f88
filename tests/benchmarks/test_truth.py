"""Test the tables of the benchmark of `decide`, and the plain search that it is compared with."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tuneworth.decisions.catalog import portfolio
from tuneworth.sources.catalog import public_datasets

sys.path.append(str(Path(__file__).parents[2] / "benchmarks/decide"))

from cuts import DEVELOPMENT_TABLES, EVALUATION_TABLES, BenchmarkTable, checksum_of
from plain_search import METRICS, metric_of, row_scores, standard_error
from truth import INCUMBENTS_FILE, SUMMARY_FILE, pack, search_table


def test_no_evaluation_family_is_learned_from():
    learned = {*portfolio().families, *(table.family for table in DEVELOPMENT_TABLES)}
    assert not learned & {table.family for table in EVALUATION_TABLES}
    for table in EVALUATION_TABLES:
        if table.source.startswith("pmlb/"):
            assert table.family == public_datasets()[table.source].family


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_row_scores_give_the_score_and_the_spread_of_a_gain(classes):
    rng, gains, errors = np.random.default_rng(0), [], []
    for _ in range(200):
        y = rng.binomial(classes - 1, 0.3, 400) if classes else rng.exponential(size=400)
        signal = np.eye(classes)[y] if classes > 2 else y
        outputs = [signal + rng.normal(0, noise, signal.shape) for noise in (0.5, 1)]
        if classes > 2:
            outputs = [
                np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True) for logits in outputs
            ]
        better, worse = (
            row_scores(y, output.round(1) if classes == 2 else output, classes)
            for output in outputs
        )
        gains.append((better - worse).mean())
        errors.append(standard_error(better - worse))
    last = outputs[1].round(1) if classes == 2 else outputs[1]  # Rounding makes ties.
    assert worse.mean() == pytest.approx(METRICS[metric_of(classes)](y, last))
    assert np.mean(errors) == pytest.approx(np.std(gains), rel=0.15)


@pytest.fixture
def table(tmp_path):
    """Return a table whose dataset has two rows for each person, and duplicates across people."""
    rng = np.random.default_rng(0)
    x = rng.integers(20_000, size=4000).repeat(2)
    frame = pd.DataFrame({"person": np.arange(4000).repeat(2), "x": x, "kind": "a"})
    frame["target"] = np.sin(x / 2000) + rng.normal(0, 0.3, 8000)
    (tmp_path / "toy").mkdir()
    frame.to_csv(tmp_path / "toy/toy.tsv.gz", sep="\t", index=False)
    table = BenchmarkTable("pmlb/toy", "toy", "regression", 60, "", one_row_per="person")
    texts = [part.to_csv(index=False, lineterminator="\n") for part in table.parts(tmp_path)]
    return replace(table, checksum=checksum_of(texts))


def test_a_table_shares_no_row_with_its_test_set_and_notices_a_changed_source(table, tmp_path):
    train, test = table.parts(tmp_path)
    assert list(train) == ["x", "kind", "target"]
    assert len(train) == 60
    assert not set(train["x"]) & set(test["x"])
    source = tmp_path / "toy/toy.tsv.gz"
    pd.read_csv(source, sep="\t")[2:].to_csv(source, sep="\t", index=False)
    with pytest.raises(ValueError, match="has the checksum"):
        table.write(tmp_path, tmp_path / "out")


@pytest.mark.filterwarnings("ignore")
def test_a_search_resumes_ignores_its_test_set_and_is_packed_once(table, tmp_path):
    whole, resumed = (table.write(tmp_path, tmp_path / name) for name in ("whole", "resumed"))
    test = pd.read_csv(resumed / "truth.csv")
    test.assign(target=-test["target"]).to_csv(resumed / "truth.csv", index=False)
    search_table(table, whole, trials=4)
    search_table(table, resumed, trials=2)
    search_table(table, resumed, trials=4)
    first, second = (pd.read_csv(folder / INCUMBENTS_FILE) for folder in (whole, resumed))
    chosen = ["trial", "algorithm", "validation", "params"]
    pd.testing.assert_frame_equal(first[chosen], second[chosen])
    assert first["truth"].max() > 0.5 > second["truth"].max()

    for output in ("whole", "resumed"):
        pack([table], tmp_path / output, tmp_path)
    for name in (SUMMARY_FILE, INCUMBENTS_FILE):
        assert (tmp_path / name).read_text() == (whole / name).read_text()
    with pytest.raises(SystemExit, match="scores of other rows"):
        pack([replace(table, checksum="other")], tmp_path / "whole", tmp_path)
