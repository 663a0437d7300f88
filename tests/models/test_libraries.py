"""Where a library does otherwise than one would assume, a fit still is the model that was meant."""

import tracemalloc

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

from tuneworth.core.extensions import import_object
from tuneworth.data.dataset import Dataset
from tuneworth.data.summary import Column
from tuneworth.decisions.catalog import built_in_learners
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.train.fitting import fit_configuration
from tuneworth.decisions.train.search import propose
from tuneworth.models.catalog import built_in_algorithms
from tuneworth.models.estimators import estimator_call
from tuneworth.models.libraries import library_of


def dataset_of(X, y, **keys):
    labels = list(range(y.max() + 1)) if y.dtype.kind == "i" else []
    task = "classification" if labels else "regression"
    return Dataset(X, y, task, [Column(kind="number")] * X.shape[1], labels, **keys)


def fit(name, dataset, params, rounds=None, rows=None, **fixed):
    learner = built_in_learners(dataset.task)[name]
    configuration = ModelConfiguration(learner.but(fixed=learner.fixed | fixed), params, 0, rounds)
    return fit_configuration(configuration, dataset, np.arange(rows or len(dataset.y)))


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_catboosts_few_rounds_are_the_first_rounds_of_a_long_fit(classes):
    catboost = pytest.importorskip("catboost")
    rng = np.random.default_rng(0)
    X = rng.integers(0, 5, (120, 2))
    y = X.sum(axis=1) % (classes or 2) * (1 if classes else 1.0)
    columns = [Column(kind="category", levels=list("abcde"))] * 2
    dataset = Dataset(X * 1.0, y, dataset_of(X, y).task, columns, list(range(classes)))
    params = {"learning_rate": 0.2, "depth": 2}
    ours = fit("CatBoost", dataset, params, rounds=15).output(dataset, np.arange(120))

    kind = catboost.CatBoostClassifier if classes else catboost.CatBoostRegressor
    quiet = {"silent": True, "allow_writing_files": False, "thread_count": 1}
    long = kind(200, cat_features=[0, 1], random_seed=0, **params, **quiet)
    if classes:
        expected = long.fit(X, y).predict_proba(X, ntree_end=15)
    else:
        scaled = long.fit(X, (y - y.mean()) / y.std()).predict(X, ntree_end=15)
        expected = (scaled * y.std() + y.mean())[:, None]
    assert ours == pytest.approx(expected, abs=1e-6)


def test_catboost_takes_the_users_names_for_what_we_would_set():
    pytest.importorskip("catboost")
    X = np.random.default_rng(0).normal(size=(40, 2))
    own = {"random_seed": 5, "silent": True, "n_estimators": 8}
    for rounds, trees in ((None, 8), (3, 3)):
        fitted = fit("CatBoost", dataset_of(X, (X[:, 0] > 0) * 1), {"depth": 2}, rounds, **own)
        assert fitted.model[-1].random_seed_ == 5 and 0 < fitted.model[-1].tree_count_ <= trees
    algorithm = built_in_algorithms()["Ridge"].but(class_path="catboost.CatBoostRegressor")
    call = estimator_call(algorithm.but(fixed=own | {"allow_writing_files": False}), {}, 0, X[:, 0])
    assert call.build().fit(X, X[:, 0]).random_seed_ == 5


def test_an_svms_probabilities_follow_the_weights():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    weights = np.where(y, 1.0, 10.0)
    dataset = dataset_of(rng.normal(size=(400, 2)) + y[:, None] / 2, y, weights=weights)
    output = fit("SVM", dataset, {}, rows=300).output(dataset, np.arange(300, 400))
    assert np.average(output[:, 1], weights=weights[300:]) == pytest.approx(1 / 11, abs=0.02)


def test_histogram_boosting_runs_the_rounds_that_it_is_given_on_many_rows():
    rng = np.random.default_rng(0)
    dataset = dataset_of(rng.normal(size=(10_100, 1)), rng.integers(0, 2, 10_100))
    assert fit("HistGradientBoosting", dataset, {"max_leaf_nodes": 3}, 40).model[-1].n_iter_ == 40


def test_histogram_boosting_ignores_a_column_that_is_empty_in_its_rows():
    X = np.random.default_rng(0).normal(size=(100, 2))
    X[:80, 1], y = np.nan, X[:, 0]
    dataset = dataset_of(X, y)
    output = fit("HistGradientBoosting", dataset, {}, rows=80).output(dataset, np.arange(80, 100))
    plain = HistGradientBoostingRegressor().fit(X[:80, :1], y[:80])
    assert output[:, 0] == pytest.approx(plain.predict(X[80:, :1]), abs=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["LightGBM", "XGBoost", "HistGradientBoosting"])
def test_finding_the_rounds_uses_nothing_deprecated(name):
    X = np.random.default_rng(0).normal(size=(200, 2))
    dataset = dataset_of(X, (X[:, 0] > 0) * 1, weights=1 + np.arange(200.0) % 2)
    fitted = fit(name, dataset, {"learning_rate": 0.3}, rounds=9)
    library = library_of(fitted.model[-1])
    assert len(fitted.outputs_after([3, 9], library, dataset, np.arange(5))) == 2


@pytest.mark.parametrize("name", ["LightGBM", "XGBoost", "HistGradientBoosting", "RandomForest"])
def test_the_printed_settings_alone_give_the_fitted_model(name):
    X = np.random.default_rng(0).normal(size=(120, 3))
    dataset, learner = (
        dataset_of(X, (X[:, 0] * X[:, 1] > 0) * 1),
        built_in_learners("classification")[name],
    )
    params, rounds = propose(learner, 2, {}, [], seed=1), 12 if learner.early_stopping else None
    configuration = ModelConfiguration(learner, params, 0, rounds)
    printed = configuration.library.reported_arguments(configuration.arguments(dataset))
    plain = import_object(learner.class_path)(**printed, random_state=0).fit(X, dataset.y)
    ours = fit(name, dataset, params, rounds).output(dataset, np.arange(120))
    assert ours == pytest.approx(plain.predict_proba(X), abs=1e-6)


@pytest.mark.parametrize("name", ["Linear", "LightGBM", "SVM"])
def test_a_fits_memory_grows_in_proportion_to_the_columns(name):
    def peak(columns):
        dataset = dataset_of(np.random.default_rng(0).normal(size=(60, columns)), np.arange(60.0))
        tracemalloc.start()
        fit(name, dataset, {})
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(10)  # imports the library
    assert peak(2000) < 5 * peak(500)
