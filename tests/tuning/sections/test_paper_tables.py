"""Tables 2 and 3, and their comparison with the published ones."""

import statistics

import pandas as pd
import pytest
from sklearn.preprocessing import RobustScaler

from synthetic import dataset, plant, sections, table, tidy, write_results
from tuneworth.core.extensions import PACKAGE
from tuneworth.store.files import read_tsv
from tuneworth.tuning.analysis.improvement import hp_scores
from tuneworth.tuning.analysis.published import published_table2
from tuneworth.tuning.sections.published import compare_with_paper


def test_the_published_table_2_gives_the_published_table_3():
    ours = hp_scores(published_table2()).set_index("algorithm")["hp_score"]
    printed = {
        row["algorithm"]: float(row["hp_score"])
        for row in read_tsv(PACKAGE / "tuning/analysis/sipper_table3.tsv")
    }
    assert ours.to_dict() == pytest.approx(printed, abs=0.035, rel=0.035)
    assert [printed[name] for name in ours.index] == list(printed.values())


def test_table_3_scales_as_scikit_learn_does_also_with_gaps_and_constant_columns():
    table2 = published_table2().query("task == 'regression'").assign(std=1.0).iloc[1:]
    wide = table2.pivot(index="algorithm", columns="metric", values=["median", "mean", "std"])
    scaled = pd.DataFrame(RobustScaler().fit_transform(wide.to_numpy()), wide.index)
    ours = hp_scores(table2).set_index("algorithm")["hp_score"]
    assert ours.to_dict() == pytest.approx(scaled.mean(axis=1).to_dict(), abs=1e-12)


def test_table_2_rests_on_the_first_searchs_scored_replicates(tmp_path):
    datasets = {"a": dataset(), "b": dataset()}
    planted = plant(tmp_path, datasets, {"LinearSVC": 0.05}, searches=["grid", "random"])
    failed = {"dataset": "a", "replicate": 1}.items()
    write_results(
        planted, lambda key: "error: no" if failed <= key.items() else "ok", {"random": 0.1}
    )
    sections(planted, "write_tuning_tables")
    rows = pd.read_csv(tmp_path / "tuning/replicates.csv")
    rows = rows.query("search == 'grid' and metric == 'f1_macro' and status == 'ok'")
    values = list(100 * (rows["tuned"] / rows["default"] - 1))
    row = table(tmp_path, "table2").set_index("metric").loc["f1_macro"]
    expected = [statistics.median(values), statistics.mean(values), statistics.stdev(values), 3]
    assert list(row[["median", "mean", "std", "reps"]]) == pytest.approx(expected)
    assert table(tmp_path, "table3")["hp_score"].isna().all()


@pytest.mark.parametrize("replicates", [2, 30])
def test_notes_name_a_reduced_protocol_and_a_snapshot(tmp_path, replicates):
    protocol = {"replicates": replicates, "trials": 50, "default_trials": 50, "folds": 5}
    planted = plant(tmp_path, {"a": dataset()}, {"LinearSVC": 0.05}, **protocol)
    write_results(planted)
    sections(
        planted._replace(plan=planted.plan.as_snapshot("The run is unfinished.")),
        "write_tuning_tables",
    )
    for name in ("table2.md", "table3.tex"):
        text = (tmp_path / "tables" / name).read_text()
        assert "The run is unfinished." in text
        assert (
            ("2 replicates instead of 30" in text)
            == ("is smaller than" in text)
            == (replicates < 30)
        )


def test_the_comparison_takes_only_the_papers_datasets_and_spaces(tmp_path):
    names = ["pmlb/sonar", "pmlb/iris", "pmlb/ecoli", "pmlb/cars", "pmlb/crx", "mine"]
    gains = {"RidgeClassifier": 0, "KNeighborsClassifier": 0.02, "MultinomialNB": 0.1, "Own": 0.2}
    planted = plant(tmp_path, {name: dataset() for name in names}, gains)
    write_results(planted)
    section = compare_with_paper(planted.results)
    both = tidy(section, "published_table2")
    assert set(both["algorithm"]) == set(gains) - {"Own"}
    assert set(both["reps"]) == {10}
    assert (both["low"] <= both["median"]).all() and (both["median"] <= both["high"]).all()
    assert "5 of its 144 classification datasets" in section.blocks[0]
    pool = published_table2().query("algorithm in @gains")
    recomputed = tidy(section, "published_table3").set_index("algorithm")["published_hp_score"]
    expected = hp_scores(pool).set_index("algorithm")["hp_score"]
    assert recomputed.to_dict() == pytest.approx(expected.to_dict())
