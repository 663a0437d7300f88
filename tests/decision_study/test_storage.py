"""Stored trials are taken up by a later run."""

import pytest

from decision_problems import NEIGHBOURS
from decision_runs import PlannedDecision, features

pytestmark = pytest.mark.slow


def test_a_lost_record_is_made_again_and_no_other(tmp_path):
    X, rng = features(100)
    own = {"Near": NEIGHBOURS | {"space": {"n_neighbors": {"int": [1, 40]}}}}
    arguments = (tmp_path, X.assign(y=X["x0"] + rng.normal(size=100)), "regression", ["Near"], own)
    first = PlannedDecision(*arguments, trials=4)
    before, lines = (
        {p: p.stat().st_mtime_ns for p in tmp_path.rglob("100x5.*")},
        first.predictions("blend"),
    )
    (lost := next(path for path in before if ".002." in path.name)).unlink()
    assert PlannedDecision(*arguments, trials=4).predictions("blend").equals(lines)
    assert [p for p in tmp_path.rglob("100x5.*") if p.stat().st_mtime_ns != before[p]] == [lost]
