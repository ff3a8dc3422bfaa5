"""The fast path is `model.fit`'s mathematics, and the trainer keeps to its recipe."""

from dataclasses import replace
from itertools import islice

import builders
import keras
import numpy as np
import pytest
from keras import layers
from zoo.datasets import load

from zoo.models.network import assemble
from zoo.models.registry import BASELINES, Model, resolve
from zoo.recipes import ADADELTA, COMMON, RMSPROP, SLOW_ADAM
from zoo.storage.checkpoints import Checkpoint
from zoo.training import kernels, recurrence
from zoo.training.descent import make_loss, make_optimizer
from zoo.training.stepper import Stepper
from zoo.training.trainer import Trainer, shuffled_batches

STEPS, BATCH, SHAPE, CLASSES = 12, 8, (18, 3), 4


def every_kernel(x):
    x = layers.ReLU()(layers.BatchNormalization()(layers.Conv1D(5, 3, use_bias=False)(x)))
    x = layers.Bidirectional(layers.GRU(4, return_sequences=True))(x)
    return layers.Bidirectional(layers.LSTM(3))(layers.GRU(5, return_sequences=True)(x))


def spanning(x):
    x = layers.Reshape((*SHAPE, 1))(x)
    for span in (3, 4, 8):
        x = layers.Conv2D(2, (1, span), padding="same", activation="tanh")(x)
    return layers.Flatten()(x)


def beyond_the_kernels(x):
    x = layers.Dense(4, kernel_regularizer="l2", activity_regularizer="l1")(x)
    x = layers.Dense(4, kernel_constraint=keras.constraints.MaxNorm(0.5))(x)
    x = layers.BatchNormalization(trainable=False)(x)
    x, *state = layers.LSTM(3, return_sequences=True, return_state=True)(x)
    x = layers.LSTM(3, return_sequences=True)(x, initial_state=state)
    x = layers.GRU(3, return_sequences=True, reset_after=False)(x)
    return layers.LSTM(3, activation="softsign", dropout=0.2)(x)


def masked(x):
    return layers.LSTM(3)(layers.Masking()(x))


@pytest.fixture(autouse=True)
def _default_policy():
    yield
    keras.config.set_dtype_policy("float32")


def assert_same_as_fit(model, recipe, width=1.0, tolerance=2e-4):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(STEPS, BATCH, *SHAPE)).astype("float32")
    x[:, ::2, -5:] = 0  # for a mask to hide
    y = rng.integers(0, CLASSES, (STEPS, BATCH))
    recipe = replace(recipe, batch_size=BATCH)
    networks = []
    for _ in range(2):
        keras.utils.set_random_seed(1)
        networks.append(assemble(model, SHAPE, CLASSES, width))
    stock, fast = networks
    start = stock.get_weights()

    stock.compile(make_optimizer(recipe, STEPS), make_loss(recipe))
    labels = np.eye(CLASSES)[y.ravel()]
    fitted = stock.fit(x.reshape(-1, *SHAPE), labels, BATCH, shuffle=False, verbose=0)
    stepper = Stepper(fast, recipe, STEPS)
    loss = stepper.train(x[:5], y[:5]) + stepper.train(x[5:], y[5:])

    assert loss / STEPS == pytest.approx(fitted.history["loss"][0], rel=tolerance)
    moved = max(np.abs(a - b).max() for a, b in zip(start, stock.get_weights(), strict=True))
    assert moved > 20 * tolerance
    for weight, expected in zip(fast.weights, stock.get_weights(), strict=True):
        np.testing.assert_allclose(weight.numpy(), expected, atol=tolerance, err_msg=weight.path)
    np.testing.assert_allclose(stepper.predict(x[:1])[0], stock(x[0]), atol=tolerance)
    return fast


@pytest.mark.parametrize("name", BASELINES)
def test_baselines_reach_the_weights_of_fit(name):
    # Adam would blow up the rounding noise in a gradient that is truly zero, such as that
    # of a bias before batch normalisation. Plain descent compares gradients more sharply.
    assert_same_as_fit(
        resolve(name), replace(COMMON, optimizer="sgd", learning_rate=0.1), width=0.1
    )


@pytest.mark.parametrize(
    "recipe", [COMMON, ADADELTA, RMSPROP, replace(SLOW_ADAM, learning_rate=1e-3)]
)
def test_every_recipe_reaches_the_weights_of_fit(recipe):
    assert_same_as_fit(Model("m", every_kernel), recipe)


def test_looped_recurrences_reach_the_weights_of_fit_as_unrolled_ones_do(monkeypatch):
    assert SHAPE[0] <= recurrence.UNROLLED_STEPS
    monkeypatch.setattr(recurrence, "UNROLLED_STEPS", 0)
    assert_same_as_fit(Model("m", every_kernel), COMMON)


def test_narrow_convolutions_reach_the_weights_of_fit():
    def build(x):
        x = layers.Conv2D(3, (3, 1), activation="relu")(layers.Reshape((*SHAPE, 1))(x))
        x = layers.Conv2D(2, (4, 2), padding="same", dilation_rate=(3, 1), use_bias=False)(x)
        return layers.Flatten()(layers.Conv2D(2, (3, 2), dilation_rate=2, activation="tanh")(x))

    assert_same_as_fit(Model("m", build), replace(COMMON, optimizer="sgd", learning_rate=0.1))


@pytest.mark.parametrize("build", [beyond_the_kernels, masked, spanning])
def test_unusual_layers_reach_the_weights_of_fit(build):
    assert_same_as_fit(Model("m", build), COMMON)


def test_float64_agrees_with_fit_to_rounding():
    keras.config.set_dtype_policy("float64")
    fast = assert_same_as_fit(Model("m", every_kernel), COMMON, tolerance=1e-6)
    assert {weight.dtype for weight in fast.weights} == {"float64"}


def test_the_kernels_run_on_a_cpu_only(monkeypatch):
    def operations():
        stepper = Stepper(assemble(Model("m", every_kernel), SHAPE, CLASSES, 1), COMMON, STEPS)
        library = stepper._train.graph.as_graph_def().library
        return {node.op for function in library.function for node in function.node_def}

    assert "FusedBatchNormV3" in operations()
    monkeypatch.setattr(kernels.tf.config, "get_visible_devices", lambda kind: [kind])
    assert "FusedBatchNormV3" not in operations()


@pytest.mark.parametrize(("windows", "batch"), [(64, 8), (65, 8), (3, 8)])
def test_an_epoch_shows_every_window_in_full_batches(windows, batch):
    steps = -(-windows // batch)
    first, second = np.reshape(
        list(islice(shuffled_batches(windows, batch, 0), 2 * steps)), (2, -1)
    )
    assert set(first) == set(second) == set(range(windows))
    assert windows == 3 or first.tolist() != second.tolist()


def test_the_budget_is_capped_in_steps_unless_epochs_are_asked_for():
    assert COMMON.validation_steps(640) == list(range(10, 301, 10))
    assert COMMON.validation_steps(64_000) == [400, 800, 1200, 1600, 2000]
    asked = COMMON.adjusted(quick=True, epochs=3, batch_size=32)
    assert asked.validation_steps(64_000) == [2000, 4000, 6000]


@pytest.mark.parametrize(("keep", "kept_epoch"), [("best", 1), ("last", 2)])
def test_the_kept_weights_are_those_of_the_chosen_epoch(monkeypatch, keep, kept_epoch):
    split = load("watch", window=20, step=400).split()
    model = assemble(Model("m", builders.tiny), split.input_shape, 7, 0.25)
    trainer = Trainer(model, replace(COMMON, epochs=3, keep=keep), split.train, split.validation)
    snapshots = []

    def validate(*_):
        snapshots.append(model.get_weights()[0])
        return [0.5, 0.9, 0.7][len(snapshots) - 1]

    monkeypatch.setattr("zoo.training.trainer.f1_of", validate)
    trainer.fit(0, state := Checkpoint())
    history, kept = state.history, trainer.kept(state.history)
    assert kept is history[kept_epoch]
    assert [np.array_equal(model.get_weights()[0], s) for s in snapshots].index(True) == kept_epoch
