"""Very small datasets are reported apart, where the others are enough for a verdict."""

import pytest

from synthetic import dataset, plant, tidy, with_replicates
from tuneworth.tuning.sections.best_models import advise_best_models
from tuneworth.tuning.sections.sizes import advise_by_size
from tuneworth.tuning.sections.worth_tuning import advise_which_to_tune


def results_with(tmp_path, n_large):
    """Tuning gains 0.2 on six tables of 50 rows, and nothing on those of 1,000."""
    names = [f"tiny{n}" for n in range(6)] + [f"large{n}" for n in range(n_large)]
    planted = plant(tmp_path, {name: dataset() for name in names}, {"LinearSVC": 0})

    def change(rows):
        is_tiny = rows["dataset"].str.startswith("tiny")
        rows.loc[is_tiny, ["n_train", "n_test"]] = 35, 15
        return rows.assign(tuned=rows["default"] + 0.2 * is_tiny)

    return with_replicates(planted, change)


def test_the_headlines_leave_out_gains_that_only_tiny_tables_have(tmp_path):
    results = results_with(tmp_path, n_large=5)
    (advice,) = advise_which_to_tune(results).instructions
    assert advice.heading.endswith("on 5 classification datasets of 300 rows or more?")
    assert advice.text == "Keep the defaults of LinearSVC."
    (best,) = advise_best_models(results).instructions
    assert best.text.startswith("Not by 0.01 or more.") and "LinearSVC with its" in best.answers[-1]
    section = advise_by_size(results)
    by_size = tidy(section, "verdict_by_size").query("metric == 'accuracy'")
    assert list(by_size["verdict"]) == ["tune", "keep defaults"]
    assert list(by_size["gain"]) == pytest.approx([0.2, 0])
    assert "leave out 6 classification datasets of under 300 rows" in section.findings[0]


def test_with_too_few_larger_tables_the_headlines_cover_all(tmp_path):
    results = results_with(tmp_path, n_large=4)
    assert set(results.verdicts["datasets"]) == {10} and not advise_by_size(results).findings
    assert list(results.verdicts["share_paid"].unique()) == pytest.approx([0.6])
