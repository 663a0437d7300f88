"""Keras knows every loss, activation and optimizer that a config may name."""

from typing import get_args

import numpy as np
import pytest

from tuneworth.networks.settings import Activation, Loss, Optimizer
from tuneworth.networks.train.network import keras, loss_name, make_optimizer, tf

pytestmark = pytest.mark.slow


def test_keras_knows_every_name_that_a_config_may_use():
    for name in get_args(Loss):
        assert keras.losses.get(loss_name(name, 1))(
            tf.ones((3, 1)), tf.fill((3, 1), 0.5)
        ).shape == (3,)
    for name in get_args(Activation):
        assert keras.activations.get(name)(tf.ones((3, 5))).shape == (3, 5)
    for name in get_args(Optimizer):
        optimizer = make_optimizer(name)
        optimizer.build([keras.Variable(np.arange(6.0).reshape(2, 3), dtype="float32")])
        # The compiled engine resets each variable to one value.
        assert all(len(np.unique(variable.numpy())) == 1 for variable in optimizer.variables)
