"""The loaders return the shipped data, and the different files agree with each other."""

import doctest
import json
import re

import pandas as pd
import pytest

import tuneworth
from tuneworth.core.errors import UserError
from tuneworth.evidence import load_grid, load_scores, load_trials, long_rows, shipped
from tuneworth.evidence.long_searches import read_long_searches
from tuneworth.networks.analysis.shipped_results import load_shipped_grid
from tuneworth.tuning.analysis.rows import KEY_COLUMNS, REPLICATE_COLUMNS
from workflow_runs import ROOT


@pytest.mark.parametrize("study", [*shipped.NAMES, shipped.LONG])
def test_scores_have_the_columns_of_replicates_and_a_family(study):
    scores = tuneworth.evidence.load_scores(study)
    assert [name for name in scores if name != "space"] == [*REPLICATE_COLUMNS, "family"]
    assert scores["family"].notna().all() and not scores.duplicated(KEY_COLUMNS).any()
    assert scores.query("status == 'ok'")[["default", "tuned"]].notna().all(axis=None)


@pytest.mark.parametrize("study", [shipped.PAPER, shipped.LONG])
def test_the_last_tested_trial_of_a_search_is_its_tuned_model(study):
    trials = load_trials(study)
    searches = trials.groupby(KEY_COLUMNS)
    assert (trials["trial"] == searches.cumcount()).all() and trials["family"].notna().all()
    last = trials.dropna(subset="test").groupby(KEY_COLUMNS).last()
    both = last.merge(load_scores(study), on=KEY_COLUMNS, suffixes=("", "_chosen"))
    both = both.dropna(subset="tuned")
    assert len(both) > 0.99 * searches.ngroups
    assert list(both["test"]) == pytest.approx(list(both["tuned"]))
    assert list(both["validation"]) == pytest.approx(list(both["tuned_validation"]), rel=1e-4)
    for ours, chosen in both[["params", "params_chosen"]].to_numpy():
        for name, value in json.loads(chosen).items():
            expected = pytest.approx(value, rel=1e-4) if isinstance(value, float) else value
            assert json.loads(ours)[name] == expected


def test_a_long_search_without_a_score_is_kept_as_a_failure():
    search = read_long_searches()[0]
    failed = search.trials[0].but(fold_scores=None, test_score=None, error="ValueError: no")
    row = long_rows.score_row(search.but(trials=[failed]))
    assert (row["status"], row["failed_trials"]) == ("error: ValueError: no", 1)
    assert "tuned" not in row


def test_a_grid_has_the_scores_that_the_searches_replay_on():
    grid, networks = load_grid("wdbc"), load_shipped_grid("pmlb/wdbc")
    expected = pd.Series([network.test and network.test.accuracy for network in networks])
    pd.testing.assert_series_equal(grid["test_accuracy"], expected, check_names=False)
    assert len(grid) == 28_800 and grid["family"].notna().all()


@pytest.mark.parametrize(
    ("load", "name", "cause"),
    [
        (load_scores, "papers", "Did you mean 'paper'"),
        (load_trials, "practical", "not its trials"),
        (load_grid, "pmlb/iris", "unknown shipped grid"),
    ],
)
def test_what_is_not_shipped_is_refused(load, name, cause):
    with pytest.raises(UserError, match=cause):
        load(name)


@pytest.mark.parametrize("documented", [load_grid, load_scores, load_trials])
def test_the_examples_in_the_docstrings_run(documented):
    (example,) = doctest.DocTestFinder(recurse=False).find(documented, globs={})
    result = doctest.DocTestRunner().run(example)
    assert result.attempted and not result.failed


def test_the_example_in_the_docs_draws_curves_that_end_at_the_tuned_score(tmp_path, monkeypatch):
    (code,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/evidence.md").read_text("utf-8"), re.S
    )
    monkeypatch.chdir(tmp_path)
    exec(code, names := {})
    scores = names["scores"].query("algorithm == 'XGBClassifier'")
    final = (scores["tuned"] - scores["default"]).groupby(scores["family"]).mean().mean()
    assert names["curves"]["XGBClassifier"].iloc[-1] == pytest.approx(final)
    assert (tmp_path / "anytime.png").stat().st_size > 10_000
