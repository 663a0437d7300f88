"""Advice on models, budgets and searches, from results whose answer is known."""

import numpy as np
import pandas as pd
import pytest

from synthetic import dataset, plant, tidy, write_results
from tuneworth.store.records import write_record
from tuneworth.tuning.analysis.budget import budget_curves, summarise_budget
from tuneworth.tuning.analysis.models import rank_models
from tuneworth.tuning.analysis.tunability import write_tunability
from tuneworth.tuning.records import AlgorithmFacts
from tuneworth.tuning.sections.models import advise_models
from tuneworth.tuning.sections.parameters import advise_parameters
from tuneworth.tuning.sections.searches import advise_searches
from tuneworth.tuning.sections.verdicts import advise_verdicts

SHARED = {"task": "regression", "dataset": "d", "n_test": 300, "n_train": 700, "baseline": 0}


def model_rows(metric, **algorithms):
    """Each algorithm is (default validation, tuned validation, test score of both, replicates)."""
    rng = np.random.default_rng(0)
    luck = rng.normal(0, 0.05, 10)  # of a split: only a paired comparison sees through it
    return pd.DataFrame(
        SHARED
        | {"metric": metric, "algorithm": name, "replicate": replicate}
        | {"default_validation": default, "tuned_validation": tuned}
        | dict.fromkeys(("default", "tuned"), test + luck[replicate] + rng.normal(0, 0.003))
        for name, (default, tuned, test, count) in algorithms.items()
        for replicate in range(count)
    )


def ranked_models(rows, worth_tuning=("twin", "lucky", "small", "large")):
    verdicts = rows.drop_duplicates("algorithm")
    verdicts = verdicts.assign(gain=0.02 * verdicts["algorithm"].isin(worth_tuning))
    return rank_models(rows, verdicts, 0.01, 0.95)


def test_validation_ranks_the_models_and_paired_test_scores_tell_them_apart():
    rows = model_rows(
        "r2",
        lucky=(0.6, 0.7, 0.9, 10),
        untuned=(0.8, 0.75, 0.7, 10),
        twin=(0.6, 0.78, 0.7, 10),
        behind=(0.6, 0.6, 0.67, 10),
        patchy=(0.9, 0.99, 0.7, 3),
    )
    ranked = ranked_models(rows).set_index("algorithm")
    assert list(ranked.index) == ["untuned", "twin", "lucky", "behind", "patchy"]
    assert list(ranked["arm"][:4]) == ["default", "tuned", "tuned", "default"]
    assert list(ranked.index[ranked["standing"] == "worse"]) == ["behind"]


def test_one_missing_split_does_not_cost_the_better_model_its_lead():
    rows = model_rows("r2", poor=(0.6, 0.6, 0.6, 5), good=(0.9, 0.9, 0.9, 4))
    ranked = ranked_models(rows)[["algorithm", "standing"]].to_numpy().tolist()
    assert ranked == [["good", "recommended"], ["poor", "worse"]]


def test_the_lowest_error_wins():
    rows = model_rows("rmse", large=(3, 2, 2, 10), small=(1.5, 1, 1, 10)).assign(baseline=4)
    ranked = ranked_models(rows)[["algorithm", "arm", "standing"]].to_numpy().tolist()
    assert ranked == [["small", "tuned", "recommended"], ["large", "tuned", "worse"]]


def test_the_budget_curve_follows_the_validation_leader_even_downhill():
    key = {"algorithm": "a", "metric": "r2", "dataset": "d"}
    run = SHARED | key | {"default": 0.5, "default_validation": 0.5, "gain": 0.1, "trials": 8}
    runs = pd.DataFrame([run | {"replicate": r, "tuned_plain_seconds": 16} for r in (0, 1)])
    leads = [
        (0, 1, 0.5, 0.6),
        (0, 3, 0.6, 0.3),
        (0, 5, 0.8, 0.6),
        (1, 1, 0.5, 0.5),
        (1, 7, 0.8, 0.6),
    ]
    leaders = pd.DataFrame(leads, columns=["replicate", "trial", "validation", "test"]).assign(
        **key
    )
    leaders["plain_seconds"] = 2 * leaders["trial"]
    curves = budget_curves(runs, leaders, {"d": "d"}, 0.95)
    assert list(curves["test_gain"]) == pytest.approx(
        [0.05, 0.05, -0.1, -0.1, 0.05, 0.05, 0.1, 0.1]
    )
    row = summarise_budget(curves).iloc[0]
    assert list(row[["break_even_trials", "break_even_seconds", "trials_to_90"]]) == [5, 10, 7]
    assert row["not_carried_over"] == pytest.approx(0.2)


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


def test_ranks_across_datasets_leave_out_and_name_an_algorithm_without_results(tmp_path):
    datasets = {f"d{index}": dataset(family=f"f{index // 2}") for index in range(20)}
    planted = plant(tmp_path, datasets, {"LinearSVC": 0.15, "Flat": 0, "Broken": 0})
    write_results(planted, lambda key: "error: no" if key["algorithm"] == "Broken" else "ok")
    section = advise_models(planted.results)
    ranks = tidy(section, "ranks")
    assert list(ranks.iloc[0][["model", "mean_rank", "families"]]) == ["LinearSVC (tuned)", 1, 10]
    assert list(ranks["differs_from_first"]) == [False, True, True, True]
    assert "lack of results: Broken" in section.blocks[1].caption


def test_sentences_count_only_the_datasets_that_have_results(tmp_path):
    planted = plant(tmp_path, {name: dataset() for name in "abc"}, {"LinearSVC": 0})
    write_results(planted, lambda key: "pending: no record yet" if key["dataset"] == "b" else "ok")
    assert planted.results.datasets_phrase("classification") == "2 of 3 classification datasets"


def test_parameters_are_ranked_from_records_and_spaces_get_warnings(tmp_path):
    algorithms = {"DecisionTreeClassifier": 0, "LGBMClassifier": 0}
    planted = plant(tmp_path, {"d": dataset()}, algorithms, trials=40)
    write_results(planted)
    defaults = {"max_depth": None, "criterion": "gini", "min_impurity_decrease": 0.0}
    path = tmp_path / "tuning/algorithms/DecisionTreeClassifier.json"
    write_record(path, AlgorithmFacts(defaults=defaults))
    for algorithm in planted.plan.tuning.algorithms.values():
        write_tunability(planted.plan.tuning, algorithm)
    section = advise_parameters(planted.results)
    firsts = tidy(section, "tunability").query("rank == 1")
    assert list(firsts["parameter"]) == ["criterion", "bagging_fraction"]
    assert list(tidy(section, "space_warnings")["parameter"]) == ["max_depth", "bagging_fraction"]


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


def with_replicates(planted, change):
    write_results(planted)
    path = planted.plan.out / "tuning/replicates.csv"
    change(pd.read_csv(path)).to_csv(path, index=False)
    return planted.results


def test_a_gain_that_could_be_a_far_larger_loss_gets_no_verdict(tmp_path):
    planted = plant(tmp_path, {"d": dataset()}, {"LinearSVC": 0})
    results = with_replicates(
        planted, lambda rows: rows.assign(tuned=rows["default"] + 0.05 * rows["replicate"])
    )
    section = advise_verdicts(results)
    assert "too small for a verdict" in tidy(section, "verdict")["action"][0]
    assert "pays" not in section.findings[0]


def test_the_wording_follows_the_chance(tmp_path):
    gains = {"Sure": 0.05, "Likely": 0.02, "Close": 0.011, "Unlikely": 0.0, "Not": -0.03}
    planted = plant(tmp_path, {"d": dataset()}, dict.fromkeys(gains, 0), replicates=10)

    def change(rows):
        noise = 0.015 * (-1) ** rows["replicate"]
        return rows.assign(tuned=rows["default"] + rows["algorithm"].map(gains) + noise)

    section = advise_verdicts(with_replicates(planted, change))
    assert section.findings[0].endswith(
        "Tuning pays for Sure (+0.050). Tuning probably pays for Likely (+0.020). Tuning is a "
        "close call for Close (+0.011). Tuning probably does not pay for Unlikely (0.000). Tuning "
        "does not pay for Not (−0.030)."
    )
    table = tidy(section, "verdict_by_dataset").query("metric == 'accuracy'")
    table = table.sort_values("gain", ascending=False)
    assert list(table["verdict"]) == ["tune"] * 3 + ["keep defaults"] * 2
    assert table.columns[-1] == "chance" and table["chance"].is_monotonic_decreasing


def test_a_useless_default_is_tuned_where_tuning_makes_it_beat_a_constant(tmp_path):
    planted = plant(tmp_path, {"d": dataset()}, {"LinearSVC": 0}, replicates=5)
    results = with_replicates(planted, lambda rows: rows.assign(default=rows["baseline"]))
    assert set(results.verdicts["verdict"]) == {"tune"} and results.verdicts["beats_constant"].all()


def test_clear_leads_of_very_different_sizes_beat_a_constant(tmp_path):
    planted = plant(tmp_path, {n: dataset() for n in "abcde"}, {"LinearSVC": 0}, replicates=5)

    def change(rows):
        score = 0.53 + 0.4 * (rows["dataset"] == "a") + 0.001 * rows["replicate"]
        return rows.assign(default=score, tuned=score + 0.001 * rows["replicate"])

    assert set(with_replicates(planted, change).verdicts["verdict"]) == {"keep defaults"}


def test_a_model_no_better_than_a_constant_is_neither_kept_nor_recommended(tmp_path):
    planted = plant(tmp_path, {"d": dataset()}, {"LinearSVC": 0}, replicates=30)
    results = with_replicates(
        planted, lambda rows: rows.assign(default=0.98, tuned=0.98, baseline=0.98)
    )
    verdicts, models = advise_verdicts(results), advise_models(results)
    assert set(tidy(verdicts, "verdict")["verdict"]) == {"undecided"}
    assert tidy(verdicts, "verdict")["action"][0].startswith("Do not rely on it")
    assert "pay" not in verdicts.findings[0] and "not shown to beat" in verdicts.findings[0]
    assert set(tidy(models, "models")["standing"]) == {"no better than a constant"}
    assert "cannot be recommended" in models.findings[0]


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


@pytest.mark.parametrize(("lead", "verdict"), [(0.2, "tune"), (0.0, "undecided")])
def test_windows_in_time_and_not_their_repeats_show_a_lead_over_a_constant(tmp_path, lead, verdict):
    planted = plant(tmp_path, {"d": dataset()}, {"LinearSVC": 0}, replicates=30)

    def change(rows):
        window = rows["replicate"] % 3
        tuned = 0.5 + lead + 0.01 * (1 + window)
        return rows.assign(window=window, tuned=tuned, default=tuned - 0.05 - 0.001 * window)

    assert set(with_replicates(planted, change).verdicts["verdict"]) == {verdict}
