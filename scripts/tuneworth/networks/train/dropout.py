"""Dropout from an integer hash. TensorFlow's random numbers would double the time under XLA."""

from typing import Any

from tuneworth.networks.train.network import tf

_GOLDEN_RATIO = 0x9E3779B9
_BITS = 24  # as many as a float32 holds exactly


def fold(key: Any, number: Any) -> Any:
    """A new key from a key and a number."""
    x = tf.cast(key, tf.uint32) + tf.cast(number + 1, tf.uint32) * _word(_GOLDEN_RATIO)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):  # MurmurHash3's finaliser
        x = _xor_shift(x, shift) * _word(factor)
    return _xor_shift(x, 16)


def drop(values: Any, rate: Any, row_keys: Any) -> Any:
    """Zero a share of `values` and scale up the rest. A row's mask depends on its key alone."""
    noise = fold(row_keys[:, None], tf.range(values.shape[1])[None, :])
    uniform = tf.cast(tf.bitwise.right_shift(noise, _word(32 - _BITS)), tf.int32)
    kept = uniform >= tf.cast(rate * 2.0**_BITS, tf.int32)
    return tf.where(kept, values * (1.0 / (1.0 - rate)), 0.0)


def _xor_shift(x: Any, bits: int) -> Any:
    return tf.bitwise.bitwise_xor(x, tf.bitwise.right_shift(x, _word(bits)))


def _word(value: int) -> Any:
    return tf.constant(value, tf.uint32)
