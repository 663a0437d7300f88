"""This module implements dropout with an integer hash as its source of randomness.

TensorFlow's own random numbers would double the training time under XLA.
"""

from typing import Any

from tuneworth.networks.train.network import tf

_GOLDEN_RATIO = 0x9E3779B9
_BITS = 24  # A float32 holds an integer of this many bits exactly.


def fold_in(key: Any, number: Any) -> Any:
    """Derive a new pseudo-random key by hashing a key together with an integer."""
    x = tf.cast(key, tf.uint32) + tf.cast(number + 1, tf.uint32) * _uint32(_GOLDEN_RATIO)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):  # This is MurmurHash3's finaliser.
        x = _xor_shift(x, shift) * _uint32(factor)
    return _xor_shift(x, 16)


def apply_dropout(values: Any, rate: Any, row_keys: Any) -> Any:
    """Set the fraction `rate` of the values to zero at random, and scale the others up.

    The mask of a row depends only on that row's key.
    """
    noise = fold_in(row_keys[:, None], tf.range(values.shape[1])[None, :])
    uniform = tf.cast(tf.bitwise.right_shift(noise, _uint32(32 - _BITS)), tf.int32)
    kept = uniform >= tf.cast(rate * 2.0**_BITS, tf.int32)
    return tf.where(kept, values * (1.0 / (1.0 - rate)), 0.0)


def _xor_shift(x: Any, bits: int) -> Any:
    return tf.bitwise.bitwise_xor(x, tf.bitwise.right_shift(x, _uint32(bits)))


def _uint32(value: int) -> Any:
    return tf.constant(value, tf.uint32)
