"""`tuning.compare_with`: a new method runs alone, on another study's splits."""

import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from sklearn.preprocessing import RobustScaler

from steps import until_gathered
from tuneworth.core.errors import UserError
from tuneworth.evidence import shipped
from tuneworth.pipeline.plan import make_plan
from tuneworth.store.libraries import Environment
from tuneworth.tuning.analysis.standing import rank_jointly, search_differences
from tuneworth.tuning.finished import read_study
from workflow_runs import PMLB, REPLICATES, ROOT, Study, needs_pmlb, tuning_only

pytestmark = pytest.mark.slow

BAYES = {
    "class": "sklearn.naive_bayes.GaussianNB",
    "task": "classification",
    "space": {"var_smoothing": {"float": [1e-9, 1.0], "log": True}},
}
CMA = {"cma": {"sampler": "optuna.samplers.CmaEsSampler"}}


def planned(top=None, **tuning):
    config = {"algorithms": {"Bayes": BAYES}} if top is None else top
    return make_plan(config | {"tuning": {"compare_with": "shipped"} | tuning}, [Path("unread")])


def test_only_the_new_algorithm_runs_and_on_the_shipped_protocol():
    plan, study = planned(), shipped.shipped_study("paper")
    assert [one.key for one in plan.studies] == ["tuning"]
    assert list(plan.tuning.algorithms) == ["Bayes"]
    assert plan.tuning.replicates == {
        name: one.replicates for name, one in study.datasets.items() if one.task == "classification"
    }
    assert len(plan.tuning.datasets) >= 30
    settings = plan.tuning.comparisons[0].arms[1].settings
    assert (settings.trials, settings.folds, len(settings.metrics)) == (50, 5, 3)
    capped = planned(replicates=30).tuning
    assert capped.settings.replicates == study.most_replicates and not plan.tuning.joined.caveats
    assert "tuning.replicates is 30, but the compared study has 1 " in capped.caveats()[-1].text
    assert planned(spaces="practical").tuning.settings.trials == 25
    fewer = planned(max_rows=100, exclude=["Parity5"]).tuning.datasets
    assert max(one.rows for one in fewer.values()) <= 100 and "pmlb/parity5" not in fewer


def test_a_new_search_runs_alone_on_the_algorithms_of_the_study_on_searches():
    plan = planned({"searches": CMA}).tuning
    assert plan.settings.searches == ["cma"] and plan.joined.name == "searches"
    assert set(plan.algorithms) == set(shipped.shipped_study("searches").algorithms)
    regressor = {
        "class": "sklearn.linear_model.Ridge",
        "task": "regression",
        "space": {"alpha": [1]},
    }
    both = planned({"searches": CMA, "algorithms": {"Bayes": BAYES, "Mine": regressor}}).tuning
    assert set(both.algorithms) == {*plan.algorithms, "Bayes"}
    assert any(caveat.brief == "this run leaves out Mine" for caveat in both.caveats())


@pytest.mark.parametrize(
    ("top", "tuning", "cause"),
    [
        (None, {"trials": 200}, "unfair: tuning.trials is 200 here and 50 there"),
        (None, {"scaler": "standard", "folds": 3}, "folds is 3 .*scaler is standard .*those keys"),
        (None, {"metrics": {"classification": "roc_auc"}}, r"unfair: .*\['roc_auc'\] here"),
        ({"seed": 1, "algorithms": {"Bayes": BAYES}}, {}, "unfair: seed is 1"),
        (None, {"datasets": ["sklearn/wine"]}, "has no classification dataset among"),
        (None, {"max_rows": 5}, "none of the datasets"),
        ({}, {}, "nothing new to compare"),
        (None, {"compare_with": "shiped"}, "holds no finished tuning study"),
    ],
)
def test_an_unfair_or_empty_comparison_is_refused(top, tuning, cause):
    with pytest.raises(UserError, match=cause):
        planned(top, **tuning)


def test_other_libraries_and_datasets_that_the_study_lacks_are_named(monkeypatch):
    installed = Environment.version
    monkeypatch.setattr(
        Environment,
        "version",
        lambda self, name: "99" if name == "scipy" else installed(self, name),
    )
    plan = planned(datasets=["pmlb/parity5", "sklearn/wine"]).tuning
    said = " ".join(caveat.text for caveat in plan.caveats())
    assert "scipy is 99 here and was 1." in said and "lacks them: sklearn/wine" in said
    assert list(plan.datasets) == ["pmlb/parity5"]


@needs_pmlb
def test_the_standing_among_the_shipped_is_that_of_plain_pandas(tmp_path):
    theirs = pd.read_csv(shipped.scores_file("paper")).query("task == 'classification'")
    datasets = list(theirs.sort_values("n_train", kind="stable")["dataset"].unique()[:2])
    tuning = {"compare_with": "Shipped", "datasets": datasets}
    tuning["algorithms"] = ["Bayes", "MultinomialNB"]
    config = {"pmlb_cache": str(PMLB), "algorithms": {"Bayes": BAYES}, "tuning": tuning}
    config["use_shipped"] = False
    (study := until_gathered(Study(tmp_path, config))).run()
    ours = pd.read_csv(tmp_path / REPLICATES)
    assert set(ours["algorithm"]) == {"Bayes", "MultinomialNB"}
    # The shipped MultinomialNB is reproduced exactly, and so takes one place and not two.
    both = pd.concat([ours.query("algorithm == 'Bayes'"), theirs[theirs["dataset"].isin(datasets)]])
    wide = (
        both.query("metric == 'accuracy'")
        .pivot_table(["default", "tuned"], "dataset", "algorithm")
        .round(10)
    )
    expected = wide.rank(axis=1, ascending=False).mean().rename({"tuned": "bayesian"})
    standing = pd.read_csv(study.results / "tables/standing.csv").query("metric == 'accuracy'")
    found = standing.set_index(["arm", "algorithm"])["mean_rank"]
    assert len(found) == 28 and found.to_dict() == pytest.approx(expected.to_dict())
    assert set(standing.query("own")["algorithm"]) == {"Bayes", "MultinomialNB"}
    assert (study.results / "figures/standing_classification.png").exists()
    assert (study.results / "findings.txt").read_text().startswith("Where yours stands")

    statistics = both.groupby(["algorithm", "metric"])["improvement_pct"].agg(
        ["median", "mean", "std"]
    )
    table2 = pd.read_csv(study.results / "tables/table2.csv").set_index(["algorithm", "metric"])
    pd.testing.assert_frame_equal(table2.sort_index()[statistics.columns], statistics)
    scaled = RobustScaler().fit_transform(by_metric := statistics.unstack())
    table3 = pd.read_csv(study.results / "tables/table3.csv").set_index("algorithm")["hp_score"]
    assert list(table3[by_metric.index]) == pytest.approx(scaled.mean(axis=1))
    assert "| Bayes (yours) |" in (study.results / "tables/table3.md").read_text()


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    config = tuning_only(["sklearn/iris", "sklearn/wine"], ["MultinomialNB"], scaler="minmax")
    return until_gathered(Study(tmp_path_factory.mktemp("earlier"), config | {"seed": 7})).results


def test_a_results_folder_lends_its_protocol_and_its_scores(earlier, tmp_path):
    tuning = {"compare_with": str(earlier), "searches": ["random"]}
    (study := until_gathered(Study(tmp_path, {"tuning": tuning}))).run()
    assert "tuned replicates" in study.tuneworth("status")
    seeds = [row["split_seed"] for row in study.rows()]
    assert seeds == list(pd.read_csv(earlier / "tuning/replicates.csv", dtype=str)["split_seed"])
    rows = [row for row in study.rows("tables/standing.csv") if row["metric"] == "accuracy"]
    assert {row["arm"]: row["own"] for row in rows} == {
        "default": "True",
        "random": "True",
        "bayesian": "False",
    }
    assert "MultinomialNB (random) takes place" in (study.results / "findings.txt").read_text()
    assert planned(compare_with=str(study.results)).tuning.settings.searches == ["random"]


def test_a_folder_that_is_unfinished_or_has_other_data_is_refused(earlier, tmp_path):
    own = {"algorithms": {"Bayes": BAYES}}
    other = {"datasets": {"sklearn/iris": {"source": "sklearn/iris", "stratify": True}}}
    with pytest.raises(UserError, match="'sklearn/iris' has other contents or options"):
        planned(own | other, compare_with=str(earlier))
    with pytest.raises(UserError, match="own output_dir"):
        planned(own | {"output_dir": str(earlier)}, compare_with=str(earlier))
    saved = shutil.copytree(earlier, tmp_path / "copy") / "config.yaml"
    saved.write_text(saved.read_text().replace("default_trials: 1", "default_trials: 50"))
    with pytest.raises(UserError, match="Run that study to its end"):
        planned(compare_with=str(saved.parent))


def test_a_folder_of_the_first_release_can_be_joined(tmp_path):
    with tarfile.open(ROOT / "tests/released/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    (scores,) = tmp_path.rglob("tuning/replicates.csv")
    study, rows = read_study(scores.parents[1], "old"), pd.read_csv(scores)
    assert set(study.datasets) == set(rows["dataset"]) and study.libraries["scikit-learn"]


def rows_of(algorithm, scores, seed=0):
    facts = {"metric": "accuracy", "search": "bayesian", "replicate": 0, "n_train": 7, "n_test": 3}
    rows = {"dataset": list("abcd"), "default": scores, "tuned": scores, "split_seed": seed}
    return pd.DataFrame(rows | facts | {"algorithm": algorithm})


def test_a_failed_split_is_left_out_for_all_and_other_splits_are_refused():
    families = {name: name for name in "abcd"}
    ours = pd.concat(
        [rows_of("Mine", [None, 0.9, 0.9, 0.9]), rows_of("Broken", [float("nan")] * 4)]
    )
    standing = rank_jointly(ours, rows_of("Mine", [0.8] * 4), "accuracy", families, 0.95)
    assert standing.datasets == 3 and standing.unranked == ["Broken (default)", "Broken (bayesian)"]
    ranks = standing.ranking.ranks
    assert (ranks["Mine (default)"], ranks["the compared Mine (default)"]) == (1.5, 3.5)
    with pytest.raises(UserError, match="split a differently"):
        rank_jointly(ours, rows_of("Theirs", [0.8] * 4, seed=1), "accuracy", families, 0.95)


def test_a_new_search_is_judged_itself_and_not_by_the_defaults_that_it_repeats():
    theirs = rows_of("Forest", [0.8] * 4).assign(tuned=0.9, tuned_validation=0.9)
    ours = rows_of("Forest", [None, 0.8, 0.8, 0.8]).assign(
        search="mine", tuned=0.7, tuned_validation=1
    )
    standing = rank_jointly(ours, theirs, "accuracy", {name: name for name in "abcd"}, 0.95)
    assert standing.new == ["Forest (mine)"] and len(standing.ranking.ranks) == 3
    ours = pd.concat([ours, ours.assign(algorithm="Own", tuned=1)])
    (lead,) = search_differences(ours, theirs, "accuracy", {name: name for name in "abcd"}, 0.95)
    assert lead[:3] == ("mine", "bayesian", ["Forest"])
    assert (lead.validation.value, lead.test.value) == pytest.approx((0.1, -0.2))
