"""This is a Keras network of your own, which config.yaml names as `nn.model`."""

import keras


def build(
    n_features: int, n_outputs: int, units: int, dropout: float, learning_rate: float
) -> keras.Model:
    """Return a compiled classifier. The arguments after `n_outputs` come from `nn.space`."""
    model = keras.Sequential(
        [
            keras.Input((n_features,)),
            keras.layers.Dense(units, activation="relu"),
            keras.layers.Dropout(dropout),
            keras.layers.Dense(n_outputs, activation="softmax"),
        ]
    )
    model.compile(keras.optimizers.Adam(learning_rate), "sparse_categorical_crossentropy")
    return model
