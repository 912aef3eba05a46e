"""Trains one small model after another. Usage: models.py rebuild|unregister|reuse"""

import itertools
import sys

import keras
import numpy
from tensorflow.python.framework import ops

INPUTS = numpy.random.default_rng(0).random((1024, 100), dtype="float32")
LABELS = (INPUTS[:, 0] > 0.5).astype("float32")


def build() -> keras.Model:
    model = keras.Sequential(
        [
            keras.Input(INPUTS.shape[1:]),
            keras.layers.Dense(16, activation="relu"),
            keras.layers.Dense(16, activation="relu"),
            keras.layers.Dense(1, activation="sigmoid"),
        ]
    )
    model.compile(optimizer="rmsprop", loss="binary_crossentropy")
    return model


def reset(model: keras.Model) -> keras.Model:
    """Gives a model new random weights and a blank optimizer, as if it had just been built."""
    for layer in model.layers:
        layer.kernel.assign(keras.initializers.GlorotUniform()(layer.kernel.shape))
        layer.bias.assign(keras.ops.zeros(layer.bias.shape))
    for variable in model.optimizer.variables:
        if variable is not model.optimizer.learning_rate:
            variable.assign(keras.ops.zeros(variable.shape, variable.dtype))
    return model


def unregister_gradients() -> None:
    """TensorFlow has no public call for this. It is safe only once every model has been dropped."""
    registry = ops.gradient_registry._registry
    for name in [name for name in registry if name.startswith("CustomGradient-")]:
        del registry[name]


way = sys.argv[1]
reused = build() if way == "reuse" else None
for count in itertools.count(1):
    model = reset(reused) if reused else build()
    model.fit(INPUTS, LABELS, batch_size=512, verbose=0)
    del model
    if way == "unregister":
        unregister_gradients()
    keras.backend.clear_session()
    print("model", count, flush=True)
