"""The compiled engine against model.fit, its dropout, and the saved models."""

from typing import get_args

import numpy as np
import pytest

from nn_samples import NETWORK, SETTINGS, flatten, save_cancer
from tuneworth.core.status import OK
from tuneworth.data.summary import Column
from tuneworth.networks.settings import Activation, Loss, Optimizer
from tuneworth.networks.shards import SWITCHED_ACTIVATIONS, SWITCHED_LOSSES
from tuneworth.networks.train.dropout import apply_dropout, fold_in
from tuneworth.networks.train.export import describe_inputs, standalone_model
from tuneworth.networks.train.initialization import draw_initialization
from tuneworth.networks.train.network import keras, make_optimizer, tf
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


def test_pausing_to_look_at_the_clock_changes_no_weight(fast, monkeypatch):
    network = NETWORK.but(optimizer="adam", dropout=0.2)
    expected = movement(fast, network)
    monkeypatch.setattr("tuneworth.networks.train.compiled._STEPS_AT_ONCE", 4)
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
    for order in draws.order:
        rows = [*order, *range(len(order), data.n_train)]
        options = {"batch_size": 32, "validation_split": 0.3, "shuffle": False, "verbose": 0}
        history = model.fit(data.X[rows], data.y[rows], **options).history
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


def test_dropout_acts_in_training_alone(fast):
    fast.engine.prepare(NETWORK)
    draws, fitted = draw_initialization(fast.data, SETTINGS, NETWORK), []
    for rate in (0.0, 0.5):
        fast.engine.fit(NETWORK.but(**{"dropout": rate}), draws)
        fitted.append(fast.engine.weights())
    assert not np.allclose(flatten(fitted[0]), flatten(fitted[1]), atol=1e-4)
    w1, b1, w2, b2, w3, b3 = fitted[1]
    logits = np.tanh(np.maximum(fast.data.X @ w1 + b1, 0) @ w2 + b2) @ w3 + b3
    assert fast.engine.predict(0) == pytest.approx(1 / (1 + np.exp(-logits[:, 0])), abs=1e-5)


def dropped(rate, seed=1, step=0, layer=0):
    keys = fold_in(fold_in(fold_in(seed, step), tf.range(1000)), layer)
    return apply_dropout(tf.ones((1000, 200)), tf.constant(rate), keys).numpy()


@pytest.mark.parametrize("rate", [0.0, 0.1, 0.4])
def test_dropout_rate_and_scaling(rate):
    values = dropped(rate)
    assert np.mean(values == 0) == pytest.approx(rate, abs=4 * np.sqrt(rate / values.size))
    assert values[values != 0] == pytest.approx(1 / (1 - rate))


def test_dropout_masks_are_independent():
    mask = dropped(0.3)
    for other in (dropped(0.3, seed=2), dropped(0.3, step=1), dropped(0.3, layer=1)):
        assert abs(np.corrcoef(mask.ravel(), other.ravel())[0, 1]) < 4 / np.sqrt(mask.size)
    for vectors in (mask, mask.T):  # every pair of rows, and of units
        pairs = np.corrcoef(vectors)[np.triu_indices(len(vectors), 1)]
        z = pairs * np.sqrt(vectors.shape[1])
        assert abs(z.mean()) < 0.03 and z.std() == pytest.approx(1, abs=0.03) and z.max() < 6


def test_keras_knows_every_name_that_a_config_may_use():
    for name in get_args(Loss):
        assert keras.losses.get(name)(tf.ones((3, 1)), tf.fill((3, 1), 0.5)).shape == (3,)
    for name in get_args(Activation):
        assert keras.activations.get(name)(tf.ones((3, 5))).shape == (3, 5)
    for name in get_args(Optimizer):
        optimizer = make_optimizer(name)
        optimizer.build([keras.Variable(np.arange(6.0).reshape(2, 3), dtype="float32")])
        # The compiled engine resets each variable to one value.
        assert all(len(np.unique(variable.numpy())) == 1 for variable in optimizer.variables)


def test_saved_model_takes_the_inputs_that_its_record_describes(tmp_path):
    rng = np.random.default_rng(0)
    X = np.column_stack(
        [rng.integers(0, 60, 569), 1e9 + rng.normal(size=569), 1e-9 * rng.normal(size=569)]
    )
    X[::9, 1] = X[::5, 0] = np.nan
    levels = [f"level {number}" for number in range(60)]
    columns = [Column(name="c", kind="category", levels=levels)]
    columns += [Column(name=name, kind="number") for name in ("huge", "tiny")]
    save_cancer(tmp_path, X=X, columns=columns)
    trainer = Trainer(tmp_path, SETTINGS.but(**{"engine": "reference"}))
    trainer.train(NETWORK)
    standalone_model(trainer, NETWORK).save(tmp_path / "model.keras")

    def encode(entry):
        values = X[trainer.data.rows, ["c", "huge", "tiny"].index(entry.column)]
        if entry.levels:
            return [(None if np.isnan(v) else levels[int(v)]) in entry.levels for v in values]
        return np.nan_to_num(values, nan=entry.if_missing)

    inputs = np.column_stack([encode(entry) for entry in describe_inputs(trainer.data)])
    # Called, since predict would round the inputs to float32, and the huge column to a constant.
    predicted = keras.saving.load_model(tmp_path / "model.keras")(inputs).numpy()
    assert predicted[:, 0] == pytest.approx(trainer.engine.predict(0), abs=1e-5)
