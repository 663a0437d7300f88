"""The tables of the benchmark of `decide`, and the plain search that gives their truth."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tuneworth.decisions.catalog import portfolio
from tuneworth.sources.planning import public_datasets

sys.path.append(str(Path(__file__).parents[2] / "benchmarks/decide"))

from cuts import FOR_LEARNING, JUDGED, Cut, checksum_of
from plain_search import METRICS, metric_of, row_scores, standard_error
from truth import LEADERS, TABLES, find_truth, pack


def test_no_judged_family_is_learned_from():
    learned = {*portfolio().families, *(cut.family for cut in FOR_LEARNING)}
    assert not learned & {cut.family for cut in JUDGED}
    for cut in JUDGED:
        if cut.source.startswith("pmlb/"):
            assert cut.family == public_datasets()[cut.source].family


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_row_scores_give_the_score_and_the_spread_of_a_gain(classes):
    rng, gains, errors = np.random.default_rng(0), [], []
    for _ in range(200):
        y = rng.binomial(classes - 1, 0.3, 400) if classes else rng.exponential(size=400)
        signal = np.eye(classes)[y] if classes > 2 else y
        outputs = [signal + rng.normal(0, noise, signal.shape) for noise in (0.5, 1)]
        if classes > 2:
            outputs = [np.exp(one) / np.exp(one).sum(axis=1, keepdims=True) for one in outputs]
        better, worse = (
            row_scores(y, one.round(1) if classes == 2 else one, classes) for one in outputs
        )
        gains.append((better - worse).mean())
        errors.append(standard_error(better - worse))
    last = outputs[1].round(1) if classes == 2 else outputs[1]  # rounded, to have ties
    assert worse.mean() == pytest.approx(METRICS[metric_of(classes)](y, last))
    assert np.mean(errors) == pytest.approx(np.std(gains), rel=0.15)


@pytest.fixture
def cut(tmp_path):
    """Of a dataset in which each person has two rows, and some people's rows are alike."""
    rng = np.random.default_rng(0)
    x = rng.integers(20_000, size=4000).repeat(2)
    frame = pd.DataFrame({"person": np.arange(4000).repeat(2), "x": x, "kind": "a"})
    frame["target"] = np.sin(x / 2000) + rng.normal(0, 0.3, 8000)
    (tmp_path / "toy").mkdir()
    frame.to_csv(tmp_path / "toy/toy.tsv.gz", sep="\t", index=False)
    cut = Cut("pmlb/toy", "toy", "regression", 60, "", one_row_per="person")
    texts = [part.to_csv(index=False, lineterminator="\n") for part in cut.parts(tmp_path)]
    return replace(cut, checksum=checksum_of(texts))


def test_a_cut_shares_no_row_and_notices_other_rows(cut, tmp_path):
    table, truth = cut.parts(tmp_path)
    assert list(table) == ["x", "kind", "target"]
    assert len(table) == 60
    assert not set(table["x"]) & set(truth["x"])
    source = tmp_path / "toy/toy.tsv.gz"
    pd.read_csv(source, sep="\t")[2:].to_csv(source, sep="\t", index=False)
    with pytest.raises(ValueError, match="has the checksum"):
        cut.write(tmp_path, tmp_path / "out")


@pytest.mark.filterwarnings("ignore")
def test_a_search_resumes_ignores_its_truth_and_is_packed_once(cut, tmp_path):
    whole, resumed = (cut.write(tmp_path, tmp_path / name) for name in ("whole", "resumed"))
    truth = pd.read_csv(resumed / "truth.csv")
    truth.assign(target=-truth["target"]).to_csv(resumed / "truth.csv", index=False)
    find_truth(cut, whole, trials=4)
    find_truth(cut, resumed, trials=2)
    find_truth(cut, resumed, trials=4)
    first, second = (pd.read_csv(folder / LEADERS) for folder in (whole, resumed))
    chosen = ["trial", "algorithm", "validation", "params"]
    pd.testing.assert_frame_equal(first[chosen], second[chosen])
    assert first["truth"].max() > 0.5 > second["truth"].max()

    for output in ("whole", "resumed"):
        pack([cut], tmp_path / output, tmp_path)
    for name in (TABLES, LEADERS):
        assert (tmp_path / name).read_text() == (whole / name).read_text()
    with pytest.raises(SystemExit, match="scores of other rows"):
        pack([replace(cut, checksum="other")], tmp_path / "whole", tmp_path)
