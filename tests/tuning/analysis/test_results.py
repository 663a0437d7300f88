"""The gathered results give the verdicts that were planted in them."""

import pytest

from synthetic import dataset, plant, with_replicates, write_results


def test_sentences_count_only_the_datasets_that_have_results(tmp_path):
    planted = plant(tmp_path, {name: dataset() for name in "abc"}, {"LinearSVC": 0})
    write_results(planted, lambda key: "pending: no record yet" if key["dataset"] == "b" else "ok")
    assert planted.results.datasets_phrase("classification") == "2 of 3 classification datasets"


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


@pytest.mark.parametrize(("last_lead", "verdict"), [(0.02, "keep defaults"), (-0.02, "undecided")])
def test_with_one_split_each_a_lead_in_every_family_beats_a_constant(tmp_path, last_lead, verdict):
    planted = plant(tmp_path, {n: dataset() for n in "abcde"}, {"LinearSVC": 0}, replicates=1)
    leads = dict(zip("abcde", [0.4, 0.4, 0.03, 0.03, last_lead], strict=True))

    def change(rows):
        score = rows["baseline"] + rows["dataset"].map(leads)
        return rows.assign(default=score, tuned=score)

    assert set(with_replicates(planted, change).verdicts["verdict"]) == {verdict}


@pytest.mark.parametrize(("lead", "verdict"), [(0.2, "tune"), (0.0, "undecided")])
def test_windows_in_time_and_not_their_repeats_show_a_lead_over_a_constant(tmp_path, lead, verdict):
    planted = plant(tmp_path, {"d": dataset()}, {"LinearSVC": 0}, replicates=30)

    def change(rows):
        window = rows["replicate"] % 3
        tuned = 0.5 + lead + 0.01 * (1 + window)
        return rows.assign(window=window, tuned=tuned, default=tuned - 0.05 - 0.001 * window)

    assert set(with_replicates(planted, change).verdicts["verdict"]) == {verdict}
