"""The advice on models is checked on results whose best model is known."""

from synthetic import dataset, plant, tidy, write_results
from tuneworth.tuning.sections.models import advise_models
from tuneworth.tuning.sections.verdicts import advise_verdicts


def test_ranks_across_datasets_leave_out_and_name_an_algorithm_without_results(tmp_path):
    datasets = {f"d{index}": dataset(family=f"f{index // 2}") for index in range(20)}
    planted = plant(tmp_path, datasets, {"LinearSVC": 0.15, "Flat": 0, "Broken": 0})
    write_results(planted, lambda key: "error: no" if key["algorithm"] == "Broken" else "ok")
    section = advise_models(planted.results)
    ranks = tidy(section, "ranks")
    assert list(ranks.iloc[0][["model", "mean_rank", "families"]]) == ["LinearSVC (tuned)", 1, 10]
    assert list(ranks["differs_from_first"]) == [False, True, True, True]
    assert "lack of results: Broken" in section.blocks[1].caption


def test_rivals_with_one_split_or_none_are_neither_worse_nor_close_calls(tmp_path):
    planted = plant(
        tmp_path, {"d": dataset()}, {"LinearSVC": 0.1, "Once": 0, "Never": 0}, replicates=5
    )

    def status(key):
        return (
            "ok"
            if key["replicate"] < {"LinearSVC": 5, "Once": 1, "Never": 0}[key["algorithm"]]
            else "error: no"
        )

    write_results(planted, status)
    finding = advise_models(planted.results).findings[0]
    assert (
        "worse" not in finding and "Too few splits have a score to compare it with Once" in finding
    )
    section = advise_verdicts(planted.results)
    assert set(tidy(section, "verdict").query("algorithm == 'Never'")["verdict"]) == {"no result"}
    assert "No replicate has a score for Never" in section.findings[0]
