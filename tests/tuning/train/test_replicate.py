"""A replicate follows the protocol, with every built-in algorithm."""

import warnings
from dataclasses import replace

import lightgbm
import numpy as np
import pytest
import sklearn
import xgboost
from sklearn.datasets import load_wine
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler

from samples import ALGORITHMS, as_dataset, awkward_dataset, settings_for, with_few_trees
from tuneworth.data.dataset import Dataset
from tuneworth.data.splits import holdout_split
from tuneworth.data.summary import Column
from tuneworth.models.checks import check_algorithm, library_defaults
from tuneworth.models.libraries.lightgbm import LightGBM
from tuneworth.tuning.train.replicate import run_replicate

LIBRARIES = {"sklearn": sklearn, "xgboost": xgboost, "lightgbm": lightgbm}
SPACES = [
    (name, kind)
    for name in ALGORITHMS
    for kind in ("space", "practical")
    if getattr(ALGORITHMS[name], kind)
]


def stored(dataset, settings):
    """The first replicate, as its record holds it."""
    return run_replicate(dataset, settings, 0).as_json()


def run(name, dataset=None, **changes):
    algorithm = with_few_trees(ALGORITHMS[name])
    return stored(dataset or awkward_dataset(algorithm.task, 0), settings_for(algorithm, **changes))


@pytest.mark.filterwarnings("error::FutureWarning", "error::DeprecationWarning")
@pytest.mark.parametrize(("name", "kind"), SPACES)
def test_every_algorithm_runs_without_deprecations_and_its_expression_gives_its_score(name, kind):
    algorithm = with_few_trees(ALGORITHMS[name], kind, most=6)
    check_algorithm(algorithm)
    assert library_defaults(algorithm).keys() == algorithm.space.keys()
    X, y = load_wine(return_X_y=True)
    X, y, metric = (
        (X, y, "accuracy") if algorithm.task == "classification" else (X[:, 1:], X[:, 0], "r2")
    )
    settings = settings_for(algorithm, metrics=[metric], trials=6, engine="reference", folds=2)
    record = stored(as_dataset(X, y, algorithm.task), settings)
    result = record["metrics"][metric]
    assert not [trial for trial in result["trials"] if "deprecat" in trial.get("status", "")]
    assert sum("status" in trial for trial in result["trials"]) <= (2 if "Neighbors" in name else 0)

    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=0.3, random_state=record["split_seed"]
    )
    scaler = (FunctionTransformer() if algorithm.native_categories else MinMaxScaler()).fit(X_train)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model = eval(result["estimator"], dict(LIBRARIES))
        model.fit(scaler.transform(X_train), y_train)
        assert model.score(scaler.transform(X_test), y_test) == pytest.approx(
            result["test"], abs=1e-12
        )


def test_a_trials_score_is_scikit_learns_cross_validation():
    X, y = load_wine(return_X_y=True)
    record = run("KNeighborsClassifier", as_dataset(X, y, "classification"))
    X_train, _, y_train, _ = train_test_split(
        X, y, test_size=0.3, random_state=record["split_seed"]
    )
    X_train, folds = (
        MinMaxScaler().fit_transform(X_train),
        KFold(3, shuffle=True, random_state=record["fold_seed"]),
    )
    for trial in record["metrics"]["f1_macro"]["trials"]:
        model = sklearn.neighbors.KNeighborsClassifier(**trial["params"])
        expected = cross_val_score(model, X_train, y_train, cv=folds, scoring="f1_macro").mean()
        assert trial["score"] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("search", ["grid", "random", "bayesian", "genetic", "default"])
def test_test_labels_change_no_choice(search):
    dataset = awkward_dataset("regression", 0)
    options = {"arm": search, "trials": 13}
    honest = stored(dataset, settings_for(ALGORITHMS["SGDRegressor"], **options))
    _, test = holdout_split(dataset, 0.3, honest["split_seed"])
    y = dataset.y.copy()
    y[test] = -y[test]
    tampered = stored(replace(dataset, y=y), settings_for(ALGORITHMS["SGDRegressor"], **options))
    for metric, before in honest["metrics"].items():
        after = tampered["metrics"][metric]
        assert (after["estimator"], after["validation"]) == (
            before["estimator"],
            before["validation"],
        )
        assert after["test"] != before["test"]


@pytest.mark.parametrize(("metric", "best"), [("r2", max), ("mae", min)])
def test_exactly_the_leaders_have_test_scores(metric, best):
    result = run("KNeighborsRegressor", metrics=[metric], trials=15)["metrics"][metric]
    scores = [trial["score"] for trial in result["trials"]]
    leaders = {scores.index(best(scores[:end])) for end in range(1, 16)}
    assert {index for index, trial in enumerate(result["trials"]) if "test" in trial} == leaders
    assert result["validation"] == best(scores)
    assert result["test"] == result["trials"][max(leaders)]["test"]


def test_a_failed_trial_is_recorded_and_the_search_goes_on():
    tiny = awkward_dataset("classification", 0, rows=24)
    result = run("KNeighborsClassifier", tiny, trials=12)["metrics"]["accuracy"]
    failed = [trial for trial in result["trials"] if trial["score"] is None]
    assert failed
    assert all("n_neighbors" in trial["status"] for trial in failed)
    assert (result["status"], len(result["trials"])) == ("ok", 12)


def test_adjusted_r2_selects_by_r2_on_small_folds_and_is_undefined_on_a_small_test_part():
    small, tiny = (
        run("KernelRidge", awkward_dataset("regression", 0, rows))["metrics"] for rows in (34, 24)
    )
    assert small["adjusted_r2"]["selected_by"] == "r2"
    assert small["adjusted_r2"]["params"] == small["r2"]["params"]
    assert small["adjusted_r2"]["test"] < small["r2"]["test"]
    assert tiny["adjusted_r2"]["status"].startswith("undefined")
    assert tiny["r2"]["status"] == "ok"


def test_skips_state_their_reason():
    assert "non-negative" in run("MultinomialNB", scaler="standard")["status"]
    assert "memory_limit_gb" in run("KernelRidge", memory_limit_gb=1e-6)["status"]
    results = run("LinearSVC", metrics=["log_loss", "roc_auc"])["metrics"]
    assert results["log_loss"]["status"] == "skipped: the estimator gives no probabilities"
    assert results["roc_auc"]["test"] > 0.7


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc", "log_loss"])
def test_xgboost_copes_with_a_class_missing_from_a_fold(metric):
    dataset = awkward_dataset("classification", 0)
    y = dataset.y * 2
    y[:1] = 1
    record = run("XGBClassifier", as_dataset(dataset.X, y, "classification"), metrics=[metric])
    assert all(trial["score"] is not None for trial in record["metrics"][metric]["trials"])


def test_with_the_default_as_first_trial_an_unbeaten_default_gains_nothing():
    algorithm = ALGORITHMS["RandomForestRegressor"].but(
        space={"max_depth": [1]}, default_first=True
    )
    dataset = awkward_dataset("regression", 0)
    tuned = stored(dataset, settings_for(algorithm, trials=2))["metrics"]["r2"]
    default = stored(dataset, settings_for(algorithm, arm="default", trials=1))
    assert [trial["params"] for trial in tuned["trials"]] == [{}, {"max_depth": 1}]
    assert tuned["test"] == default["metrics"]["r2"]["test"]


@pytest.mark.parametrize("test_size", [0.2, 0.3, 0.4, 0.7])
def test_a_stratified_split_of_groups_keeps_to_the_test_size(test_size):
    groups = np.arange(200) // 2
    dataset = replace(
        awkward_dataset("classification", 0, 200), splitter="group", split_by=groups, stratify=True
    )
    train, test = holdout_split(dataset, test_size, seed=0)
    assert len(test) / 200 == pytest.approx(test_size, abs=0.03)
    assert sorted([*train, *test]) == list(range(200))
    assert set(groups[train]).isdisjoint(groups[test])


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_a_library_fits_in_its_own_way_on_native_categories_and_no_scored_row(monkeypatch, engine):
    rng, seen = np.random.default_rng(0), []
    X = np.column_stack([rng.integers(0, 9, 200), np.arange(200.0)])
    y = np.isin(X[:, 0], [1, 4, 7]).astype(int)
    X[::20, 0] = np.nan
    columns = [Column(name="code", kind="category"), Column(name="row", kind="number")]

    fit = LightGBM.fit

    def noting_rows(library, model, rows):
        seen.append(rows.X)
        fit(library, model, rows)

    monkeypatch.setattr(LightGBM, "fit", noting_rows)
    stumps = {
        "num_leaves": [2],
        "n_estimators": [1],
        "learning_rate": [1.0],
        "min_child_samples": [1],
    }
    algorithm = ALGORITHMS["LGBMClassifier"].but(native_categories=True, space=stumps)
    algorithm = algorithm.but(fixed=algorithm.fixed | {"min_data_per_group": 1, "cat_smooth": 0})
    dataset = Dataset(X, y, "classification", columns, [0, 1], 1)
    record = stored(dataset, settings_for(algorithm, engine=engine, trials=1))
    assert record["metrics"]["accuracy"]["test"] > 0.93  # one split of an ordered column gets 0.7
    _, test = holdout_split(dataset, 0.3, record["split_seed"])
    assert np.isnan(seen[-1]).any() and not np.isin(np.vstack(seen)[:, 1], test).any()
