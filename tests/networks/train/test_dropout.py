"""The compiled engine's dropout has the right rate, and independent masks."""

import numpy as np
import pytest

from tuneworth.networks.train.dropout import apply_dropout, fold_in
from tuneworth.networks.train.network import tf

pytestmark = pytest.mark.slow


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
