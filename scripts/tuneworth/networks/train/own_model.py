"""This engine trains the Keras model that the user's function `nn.model` returns."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from tuneworth.core.errors import UserError, describe
from tuneworth.core.extensions import import_object
from tuneworth.data.dataset import Array
from tuneworth.networks.settings import Configuration, ModelParams, TrainingSettings
from tuneworth.networks.train.engine import AfterEpoch
from tuneworth.networks.train.initialization import network_seed
from tuneworth.networks.train.network import keras
from tuneworth.networks.train.reference import predict_in_batches, stopping_callback
from tuneworth.networks.train.split_data import SplitData


class UnsuitableModel(ValueError):
    """The user's function returned something that the study cannot train or score."""


class OwnModelEngine:
    """This engine seeds Keras, calls the user's function, and fits the model that it returns."""

    def __init__(self, data: SplitData, settings: TrainingSettings) -> None:
        self.data = data
        self.settings = settings
        self.function = _import_function(str(settings.model))
        self.model: Any = None

    def prepare(self, network: ModelParams) -> None:
        keras.backend.clear_session()

    def fit(self, network: ModelParams, deadline: float, after_epoch: AfterEpoch) -> None:
        rows, _ = self.data.validation_split(network.validation_split)
        self._build(network)
        stopping = stopping_callback(self.model, deadline, after_epoch)
        self._fit_rows(rows, callbacks=[stopping], **self._fit_options(network))

    def try_one_batch(self, network: ModelParams) -> None:
        """Build a model, and let it predict and learn a few rows. Any error is raised."""
        n_rows = min(self.settings.batch_size, self.data.n_train)
        self._build(network)
        self.predict(0, n_rows)
        self._fit_rows(np.arange(n_rows), batch_size=n_rows)

    def predict(self, first_row: int, end: int | None = None) -> Array:
        X = self.data.X[first_row:end]
        outputs = predict_in_batches(self.model, X)
        if outputs.shape != (len(X), self.data.n_outputs):
            raise UnsuitableModel(
                f"the model's output for {len(X)} rows has the shape {outputs.shape}. It needs one "
                f"output layer with n_outputs units, which is {self.data.n_outputs} here"
            )
        if self._gives_logits:
            activation = keras.activations.get(self.data.output_activation)
            outputs = activation(keras.ops.convert_to_tensor(outputs)).numpy()
        if not self.data.is_regression and ((outputs < 0) | (outputs > 1)).any():
            raise UnsuitableModel(
                "the model's outputs are not probabilities. End it with the activation "
                f"{self.data.output_activation}, or give its loss from_logits=True"
            )
        return self.data.as_predictions(outputs)

    def keras_model(self, network: ModelParams) -> Any:
        # Without its loss and optimizer, the saved model is smaller, and loads without their code.
        self.model.compiled = False
        self.model.optimizer = None
        if not self._gives_logits:
            return self.model
        return keras.Sequential([self.model, keras.layers.Activation(self.data.output_activation)])

    def _build(self, network: ModelParams) -> None:
        """Seed Python, NumPy and TensorFlow, and call the user's function.

        The arguments of `Model.fit` are passed on only if the function names them.
        """
        named = inspect.signature(self.function).parameters
        of_fit = {"validation_split": network.validation_split, **self._fit_options(network)}
        arguments = {
            name: value
            for name, value in (network.as_json() | of_fit).items()
            if name in named or name not in Configuration.model_fields
        }
        keras.utils.set_random_seed(network_seed(self.settings, network))
        self.model = self.function(self.data.X.shape[1], self.data.n_outputs, **arguments)
        _check_model(self.model, self.data)

    def _fit_options(self, network: ModelParams) -> dict[str, int]:
        return {
            "epochs": network.epochs or self.settings.epochs,
            "batch_size": network.batch_size or self.settings.batch_size,
        }

    def _fit_rows(self, rows: Array, **options: Any) -> None:
        """Call `Model.fit` on these rows. A sparse loss gets the index of each row's class."""
        data = self.data
        y = data.y if "sparse" in _loss_name(self.model) else data.targets
        weights = None if data.sample_weight is None else data.sample_weight[rows]
        self.model.fit(data.X[rows], y[rows], sample_weight=weights, verbose=0, **options)

    @property
    def _gives_logits(self) -> bool:
        """Return whether the outputs need an activation.

        With `from_logits=True` on a model that has its activation, Keras trains on the logits
        before that activation, and the model still returns probabilities.
        """
        loss = _loss(self.model)
        from_logits = isinstance(loss, keras.losses.Loss) and getattr(loss, "from_logits", False)
        probabilities = (keras.activations.sigmoid, keras.activations.softmax)
        return bool(from_logits) and _last_activation(self.model) not in probabilities


def _loss(model: Any) -> Any:
    """Return a model's loss, which `compile` also takes in a list or a dictionary."""
    return keras.tree.flatten(model.loss)[0]


def _loss_name(model: Any) -> str:
    loss = _loss(model)
    name = loss if isinstance(loss, str) else getattr(loss, "__name__", type(loss).__name__)
    return name.lower()


def _last_activation(model: Any) -> Any:
    """Return the activation of a model's output, or None if it is unknown."""
    # Only these two kinds of model are known to list their output layer last.
    if not isinstance(model, keras.Sequential | keras.Function):
        return None
    if isinstance(last := model.layers[-1], keras.layers.Softmax):
        return keras.activations.softmax
    return _last_activation(last) or getattr(last, "activation", None)


def _import_function(path: str) -> Callable[..., Any]:
    try:
        function: Callable[..., Any] = import_object(path)
    except Exception as error:
        raise UserError(f"nn.model: cannot import {path} ({describe(error)}).") from error
    if isinstance(function, keras.Model) or not callable(function):
        raise UserError(f"nn.model: {path} must be a function that returns a new Keras model.")
    return function


def _check_model(model: Any, data: SplitData) -> None:
    """Raise UnsuitableModel unless this is a compiled Keras model that suits the task."""
    if not isinstance(model, keras.Model):
        found = "None" if model is None else f"a {type(model).__name__}"
        raise UnsuitableModel(f"the function returned {found}, and not a Keras model")
    if not model.compiled:
        raise UnsuitableModel("the model is not compiled. Call model.compile before returning it")
    activation = _last_activation(model)
    if data.is_regression and activation not in (None, keras.activations.linear):
        raise UnsuitableModel(
            "a regression target is standardised, so the last layer must have no activation"
        )
    has_softmax = activation is keras.activations.softmax or "categorical" in _loss_name(model)
    if data.n_outputs == 1 and has_softmax and not data.is_regression:
        raise UnsuitableModel(
            "two classes have one output, whose softmax is always 1. Use sigmoid and "
            "binary_crossentropy if n_outputs is 1"
        )
