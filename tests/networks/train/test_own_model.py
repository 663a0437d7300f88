"""The user's own model is trained as plain Keras trains it."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics

from nn_samples import SETTINGS, save_task
from tuneworth.networks.train.export import standalone_model
from tuneworth.networks.train.network import keras
from tuneworth.networks.train.training import Trainer

pytestmark = pytest.mark.slow


def trainer_of(folder, function):
    return Trainer(folder, SETTINGS.but(model=f"own_networks.{function}", engine="reference"))


@pytest.mark.parametrize(
    ("function", "task", "weighted"),
    [
        ("sparse", "multiclass", False),
        ("logits", "multiclass", True),
        ("binary", "binary", False),
        ("sigmoid_and_logits", "binary", False),
        ("regression", "regression", True),
    ],
)
def test_scores_and_curve_are_those_of_fit(tmp_path, function, task, weighted):
    dataset = save_task(tmp_path, task, weighted)
    trainer = trainer_of(tmp_path, function)
    network = trainer.settings.configuration({"units": 6, "epochs": 3, "batch_size": 32})
    result = trainer.train(network)
    saved = standalone_model(trainer, network)

    train, test = np.split(trainer.data.rows, [trainer.data.n_train])
    X = (dataset.X - dataset.X[train].mean(axis=0)) / dataset.X[train].std(axis=0)
    mean, deviation = dataset.y[train].mean(), dataset.y[train].std()
    targets = {"logits": keras.utils.to_categorical, "regression": lambda y: (y - mean) / deviation}
    y = targets.get(function, np.asarray)(dataset.y)
    weights = dataset.weights if weighted else np.ones(len(y))
    validation = train[int(0.8 * len(train)) :]

    def predict(rows):
        outputs = model(X[rows]).numpy()
        if function == "regression":
            return outputs * deviation + mean
        return softmax(outputs, axis=1) if function == "logits" else outputs

    def score(rows):
        if function == "regression":
            return metrics.r2_score(dataset.y[rows], predict(rows), sample_weight=weights[rows])
        classes = predict(rows) > 0.5 if task == "binary" else predict(rows).argmax(axis=1)
        return metrics.accuracy_score(dataset.y[rows], classes, sample_weight=weights[rows])

    keras.utils.set_random_seed(result.seed)
    model = trainer.engine.function(X.shape[1], 3 if task == "multiclass" else 1, units=6)
    curve = []
    model.fit(
        X[train],
        y[train],
        sample_weight=weights[train] / weights[train].mean(),
        validation_split=0.2,
        epochs=3,
        batch_size=32,
        verbose=0,
        callbacks=[
            keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: curve.append(score(validation)))
        ],
    )
    metric = "r2" if function == "regression" else "accuracy"
    assert result.curve.scores[metric] == pytest.approx(curve, abs=1e-5)
    assert getattr(result.validation, metric) == pytest.approx(curve[-1], abs=1e-5)
    assert getattr(result.test, metric) == pytest.approx(score(test), abs=1e-5)
    assert saved(dataset.X[test]).numpy() == pytest.approx(predict(test), rel=1e-3, abs=1e-6)


def test_training_stops_at_the_time_limit_or_when_a_pruner_says_so(tmp_path):
    save_task(tmp_path, "multiclass")
    trainer = trainer_of(tmp_path, "sparse")
    endless = trainer.settings.configuration({"units": 4, "epochs": 10**6})
    assert trainer.train(endless, time_limit=0.01).status.kind == "timeout"
    pruned = trainer.train(endless, should_stop=lambda curve: curve.epochs == 2)
    assert pruned.is_unfinished and (pruned.curve.epochs, pruned.test) == (2, None)


def test_a_function_gets_the_epochs_and_the_batch_size_that_are_not_searched(tmp_path):
    save_task(tmp_path, "binary")
    trainer = trainer_of(tmp_path, "sized_by_fit")
    assert trainer.train(trainer.settings.configuration({"validation_split": 0.2})).test
    assert trainer.engine.model.layers[0].units == SETTINGS.batch_size + SETTINGS.epochs
