"""These functions are Keras models as users write them, with and without mistakes."""

import keras


def _model(n_features, units, outputs, activation, loss):
    layers = [keras.Input((n_features,)), keras.layers.Dense(units, "relu")]
    layers += [keras.layers.Dropout(0.2), keras.layers.Dense(outputs, activation)]
    model = keras.Sequential(layers)
    model.compile(keras.optimizers.Adam(0.01), loss)
    return model


def sparse(n_features, n_outputs, units):
    return _model(n_features, units, n_outputs, "softmax", "sparse_categorical_crossentropy")


def logits(n_features, n_outputs, units):
    loss = keras.losses.CategoricalCrossentropy(from_logits=True)
    return _model(n_features, units, n_outputs, None, loss)


def binary(n_features, n_outputs, units):
    return _model(n_features, units, n_outputs, "sigmoid", "binary_crossentropy")


def regression(n_features, n_outputs, units):
    return _model(n_features, units, n_outputs, None, "mse")


class Doubling(keras.layers.Layer):
    def call(self, inputs):
        return 2 * inputs


def with_own_layer_and_loss(n_features, n_outputs, units, epochs):
    inputs = keras.Input((n_features,))
    hidden = Doubling()(keras.layers.Dense(units * epochs, "tanh")(inputs))
    model = keras.Model(inputs, keras.layers.Dense(n_outputs)(hidden))
    model.compile(keras.optimizers.Adam(0.02), lambda y, predicted: (y - predicted) ** 2)
    return model


def unloadable(n_features, n_outputs, units):
    class Local(Doubling):
        pass

    model = keras.Sequential([keras.Input((n_features,)), Local(), keras.layers.Dense(n_outputs)])
    model.compile("adam", "mse")
    return model


def raises(n_features, n_outputs, units):
    raise RuntimeError("no such layer")


def raises_if_narrow(n_features, n_outputs, units):
    return (raises if units < 8 else sparse)(n_features, n_outputs, units)


def returns_nothing(n_features, n_outputs, units):
    sparse(n_features, n_outputs, units)


def not_compiled(n_features, n_outputs, units):
    return keras.Sequential([keras.layers.Dense(n_outputs, "softmax")])


def one_output(n_features, n_outputs, units):
    return binary(n_features, 1, units)


def other_arguments(n_features, n_outputs, width):
    return sparse(n_features, n_outputs, width)


def sigmoid_and_logits(n_features, n_outputs, units):
    loss = keras.losses.BinaryCrossentropy(from_logits=True)
    return _model(n_features, units, n_outputs, "sigmoid", loss)


def sized_by_fit(n_features, n_outputs, batch_size, epochs=1):
    return binary(n_features, n_outputs, batch_size + epochs)
