"""The compiled engine trains a network as Keras's `model.fit` does."""

import numpy as np
import pytest

from nn_samples import NETWORK, SETTINGS, flatten, save_cancer, save_task
from tuneworth.core.status import OK
from tuneworth.networks.shards import SWITCHED_ACTIVATIONS, SWITCHED_LOSSES
from tuneworth.networks.train.initialization import draw_initialization
from tuneworth.networks.train.network import keras
from tuneworth.networks.train.training import Trainer

pytestmark = pytest.mark.slow

OPTIMIZERS = ["sgd", "rmsprop", "adagrad", "adam", "adamax", "nadam"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cancer")
    save_cancer(folder)
    return folder


@pytest.fixture(scope="module")
def fast(data):
    return Trainer(data, SETTINGS)


@pytest.fixture(scope="module")
def reference(data):
    return Trainer(data, SETTINGS.but(**{"engine": "reference"}))


def movement(trainer, params):
    """How far training moved each weight: the weights themselves would agree without any."""
    assert trainer.train(params).status == OK
    start = draw_initialization(trainer.data, trainer.settings, params).weights
    return flatten(trainer.engine.weights()) - flatten(start)


@pytest.mark.parametrize(
    "change",
    [{"optimizer": name} for name in OPTIMIZERS[1:]]
    + [{"loss": name} for name in SWITCHED_LOSSES if "percentage" not in name]
    + [{"activation": name} for name in SWITCHED_ACTIVATIONS if name != "tanh"]
    + [
        {"loss": "mean_absolute_percentage_error", "optimizer": "adam"},
        {"learning_rate": 0.1, "validation_split": 0.4},
        {"optimizer": "adamw", "activation": "gelu", "loss": "huber", "hidden_layers": [8, 4]},
    ],
    ids=str,
)
def test_first_steps_agree_with_fit(fast, reference, change):
    expected = movement(reference, NETWORK.but(**change))
    difference = movement(fast, NETWORK.but(**change)) - expected
    assert np.linalg.norm(difference) < 1e-4 * np.linalg.norm(expected)


@pytest.mark.parametrize(
    ("task", "losses"),
    [("multiclass", ["crossentropy", "squared_hinge"]), ("regression", ["huber"])],
)
def test_other_tasks_agree_with_fit_on_weighted_rows(tmp_path, task, losses):
    save_task(tmp_path, task, weighted=True)
    engines = [Trainer(tmp_path, SETTINGS.but(engine=name)) for name in ("fast", "reference")]
    for loss in losses:
        network = NETWORK.but(loss=loss, batch_size=32, epochs=3)
        moved, expected = (movement(trainer, network) for trainer in engines)
        assert np.linalg.norm(moved - expected) < 1e-4 * np.linalg.norm(expected)
        predicted, expected = (trainer.engine.predict(0) for trainer in engines)
        assert predicted == pytest.approx(expected, rel=1e-4)


def test_pausing_to_look_at_the_clock_changes_no_weight(fast, monkeypatch):
    network = NETWORK.but(optimizer="adam", dropout=0.2)
    expected = movement(fast, network)
    monkeypatch.setattr("tuneworth.networks.train.compiled._STEPS_AT_ONCE", 2)
    assert np.array_equal(movement(fast, network), expected)


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_a_network_stops_at_its_time_limit(data, engine):
    result = Trainer(data, SETTINGS.but(engine=engine, epochs=9000)).train(NETWORK, 0.01)
    assert (result.status.kind, result.timed_out_at, result.test) == ("timeout", 0.01, None)


def test_whole_run_agrees_with_fit_given_arrays(data):
    """Keras cuts the validation rows and the batches itself here."""
    trainer = Trainer(data, SETTINGS.but(**{"epochs": 10, "batch_size": 32}))
    params, data = NETWORK.but(**{"optimizer": "adam"}), trainer.data
    result, draws = trainer.train(params), draw_initialization(data, trainer.settings, params)
    dense = keras.layers.Dense
    layers = [keras.Input((30,)), dense(16, "relu"), dense(8, "tanh"), dense(1, "sigmoid")]
    model = keras.Sequential(layers)
    model.set_weights(draws.weights)
    model.compile("adam", "binary_crossentropy", metrics=["accuracy", "mse"])
    accuracies = []
    for order in draws.order:
        rows = [*order, *range(len(order), data.n_train)]
        options = {"batch_size": 32, "validation_split": 0.3, "shuffle": False, "verbose": 0}
        history = model.fit(data.X[rows], data.y[rows], **options).history
        accuracies += history["val_accuracy"]
    assert result.curve.scores["accuracy"] == pytest.approx(accuracies, abs=1e-6)
    assert result.validation.accuracy == pytest.approx(history["val_accuracy"][0])
    assert result.validation.mse == pytest.approx(history["val_mse"][0], rel=1e-4)
    expected = model.predict(data.X[data.n_train :], verbose=0)[:, 0]
    assert trainer.engine.predict(data.n_train) == pytest.approx(expected, rel=1e-4)


def test_a_result_owes_nothing_to_the_training_before_it(fast):
    params = NETWORK.but(**{"optimizer": "nadam", "dropout": 0.3})
    first = movement(fast, params)
    fast.train(params.but(**{"learning_rate": 1e30, "activation": "exponential"}))
    assert np.array_equal(movement(fast, params), first)


def test_one_graph_serves_every_run_time_choice(fast):
    fast.train(NETWORK)
    fast.train(NETWORK.but(**{"loss": "log_cosh", "dropout": 0.1, "validation_split": 0.2}))
    assert fast.engine.loop.train.experimental_get_tracing_count() == 1


def test_divergence_is_recorded_without_a_score(fast):
    result = fast.train(NETWORK.but(**{"learning_rate": 1e30, "activation": "exponential"}))
    assert result.status.kind == "diverged"
    assert result.validation is result.test is None


def test_dropout_acts_in_training_alone(fast, monkeypatch):
    draws, fitted = draw_initialization(fast.data, SETTINGS, NETWORK), []
    monkeypatch.setattr("tuneworth.networks.train.compiled.draw_initialization", lambda *_: draws)
    for rate in (0.0, 0.5):
        fast.train(NETWORK.but(dropout=rate))
        fitted.append(fast.engine.weights())
    assert not np.allclose(flatten(fitted[0]), flatten(fitted[1]), atol=1e-4)
    w1, b1, w2, b2, w3, b3 = fitted[1]
    logits = np.tanh(np.maximum(fast.data.X @ w1 + b1, 0) @ w2 + b2) @ w3 + b3
    assert fast.engine.predict(0) == pytest.approx(1 / (1 + np.exp(-logits[:, 0])), abs=1e-5)
