"""The plan of the long searches, and the runner that resumes and packs them."""

import json
import lzma
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_regression
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

sys.path.extend(
    str(Path(__file__).parents[2] / "benchmarks" / folder) for folder in ("decide", "long")
)

from cuts import EVALUATION_TABLES, BenchmarkTable, checksum_of
from long_plan import MOST_ROWS, PlannedSearch, plan
from long_searches import PACKED, pack, run


def test_the_plan_is_balanced_and_uses_no_judged_family():
    searches = plan()
    names = {search.name for search in searches}
    families = {search.table.family for search in searches}
    assert len(names) == len(searches) >= 160
    assert len(families) >= 40
    assert not families & {cut.family for cut in EVALUATION_TABLES}
    assert {path.name.removesuffix(".json.xz") for path in PACKED.glob("*.xz")} <= names
    for length in range(16, len(searches) + 1):
        assert {search.algorithm for search in searches[:length]} == set(MOST_ROWS)
        designs = Counter((search.sampler, search.space) for search in searches[:length])
        assert len(designs) == 4
        assert max(designs.values()) - min(designs.values()) <= 4


def read_without_times(path):
    def drop_time(fields):
        return {name: value for name, value in fields.items() if name != "cpu_seconds"}

    return json.loads(lzma.decompress(path.read_bytes()), object_hook=drop_time)


def test_searches_resume_and_their_packed_scores_are_those_of_scikit_learn(tmp_path):
    X, y = make_regression(3060, 20, noise=80, random_state=0)
    (tmp_path / "toy").mkdir()
    frame = pd.DataFrame(X).assign(target=y).round(3)
    frame.to_csv(tmp_path / "toy/toy.tsv.gz", sep="\t", index=False)
    cut = BenchmarkTable("pmlb/toy", "toy", "regression", 60, checksum="")
    table, test = cut.parts(tmp_path)
    texts = [part.to_csv(index=False, lineterminator="\n") for part in (table, test)]
    cut = replace(cut, checksum=checksum_of(texts))
    first = PlannedSearch(cut, "Linear", "tpe", "narrow", "neg_root_mean_squared_error", 12, 3)
    searches = [first, replace(first, sampler="random", trials=2)]
    files = [f"{search.name}.json.xz" for search in searches]
    packed = tmp_path / "packed"

    run([first], tmp_path / "early", tmp_path, packed, "a processor")
    pack(searches, tmp_path / "early", packed)
    run(searches, tmp_path / "late", tmp_path, packed, "a processor")
    assert [path.name for path in (tmp_path / "late").glob("*.xz")] == files[1:]
    pack(searches, tmp_path / "late", packed)
    assert {path.name for path in packed.iterdir()} == set(files)

    run([first], tmp_path / "again", tmp_path, tmp_path / "nothing packed", "a processor")
    record = read_without_times(packed / files[0])
    assert record == read_without_times(tmp_path / "again" / files[0])
    assert len(record["trials"]) == 12
    assert tmp_path.name not in json.dumps(record)

    y, y_test, best = table.pop("target"), test.pop("target"), np.inf
    folds = KFold(3, shuffle=True, random_state=record["seed"])
    for result in [*record["trials"], record["default"]]:
        model = make_pipeline(StandardScaler(), Ridge(**result["params"]))
        losses = -cross_val_score(model, table, y, cv=folds, scoring=first.scoring)
        assert result["fold_scores"] == pytest.approx(losses, rel=1e-5)
        test_loss = root_mean_squared_error(y_test, model.fit(table, y).predict(test))
        is_tested = losses.mean() < best or result is record["default"]
        assert result["test_score"] == (pytest.approx(test_loss, rel=1e-5) if is_tested else None)
        best = min(best, losses.mean())
