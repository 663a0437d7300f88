"""The advice on searches is checked on results whose best search is known."""

import pytest

from synthetic import dataset, plant, tidy, write_results
from tuneworth.tuning.sections.searches import advise_searches


def test_a_better_search_is_found_and_an_exhausted_space_is_left_out(tmp_path):
    datasets = {f"d{index}": dataset() for index in range(12)}
    algorithms = {"LinearSVC": 0, "LogisticRegression": 0.2}
    planted = plant(tmp_path, datasets, algorithms, searches=["grid", "random", "genetic"])
    write_results(planted, search_bonus={"genetic": 0.03})
    section = advise_searches(planted.results)
    gains = tidy(section, "searches").set_index("search")["gain"].to_dict()
    assert gains == pytest.approx({"genetic": 0.03, "grid": 0, "random": 0}, abs=0.003)
    assert list(tidy(section, "search_pairs").query("differ")["first"]) == ["genetic"] * 2
    assert "genetic ranks above" in section.findings[0]
    assert "whole space: LogisticRegression" in section.blocks[0]


@pytest.mark.parametrize(("count", "needed"), [(2, 6), (3, 7), (4, 8)])
def test_searches_are_called_alike_only_in_a_sample_that_could_tell_them_apart(
    tmp_path, count, needed
):
    searches = ["grid", "random", "bayesian", "genetic"][:count]
    for families, expected in ((needed - 1, "too small"), (needed, "ranks above")):
        datasets = {f"d{index}": dataset() for index in range(families)}
        planted = plant(tmp_path, datasets, {"LinearSVC": 0}, searches=searches)
        write_results(planted, search_bonus={name: 0.05 * n for n, name in enumerate(searches)})
        assert expected in advise_searches(planted.results).findings[0]
