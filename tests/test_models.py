"""The contract that every model keeps, and what is particular to some."""

import json
import zipfile

import keras
import numpy as np
import pytest
from commands import python
from keras import layers
from zoo.datasets import UserError

import zoo
from zoo.models.costs import count_costs
from zoo.models.fingerprint import fingerprint
from zoo.models.registry import BASELINES, resolve
from zoo.models.sru import SRU

NAMES = zoo.list_models()


def windows(*shape):
    return np.random.default_rng(0).normal(size=shape).astype("float32")


@pytest.mark.parametrize(
    ("name", "shape", "classes", "params"),
    [
        ("deepconvlstm", (24, 113), 18, 3_964_754),
        ("deepconvlstm", (128, 9), 6, 555_334),
        ("cnn1d", (64, 113), 18, 3_436_892),
        ("cnn1d", (30, 113), 18, 3_422_992),
        ("cnn1d", (151, 3), 17, 1_395_891),
        ("lstm", (64, 113), 18, 4_912_950),
        ("hybrid", (64, 113), 18, 18_202_350),
        ("dilated-sru", (24, 113), 18, 3_866_194),
        ("cnn-lstm-attention", (144, 108), 6, 115_622),
    ],
)
def test_reference_sizes(name, shape, classes, params):
    assert zoo.create_model(name, input_shape=shape, num_classes=classes).count_params() == params


@pytest.mark.parametrize("name", NAMES)
def test_builds_for_any_sensible_window(name):
    shapes = [
        (12, 1),
        (12, 200),
        (1000, 1),
        (1000, 200),
        *[(t, 3) for t in (13, 16, 17, 29, 30, 63, 64)],
    ]
    for shape in shapes:
        model = zoo.create_model(name, shape, 4, width=0.03)
        assert model.output_shape == (None, 4)
        assert count_costs(model).flops > 0


@pytest.mark.parametrize("name", NAMES)
def test_gives_probabilities_or_features_and_scales_with_width(name):
    small, large = (zoo.create_model(name, (12, 2), 3, width=width) for width in (0.1, 0.5))
    assert small.count_params() < large.count_params()
    assert np.allclose(np.sum(small(windows(5, 12, 2)), axis=1), 1)
    features = zoo.create_model(name, (12, 2), width=0.5, include_top=False)
    assert features.output_shape == large.get_layer("classifier").input.shape


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_says_what_is_the_papers(name):
    model = resolve(name)
    assert model.paper and model.recipe
    assert "The authors'" in model.build.__doc__ and "Our reading" in model.build.__doc__


def test_every_model_reloads_in_a_fresh_process(tmp_path):
    np.save(tmp_path / "x.npy", x := windows(3, 20, 4))
    expected = {}
    for name in NAMES:
        model = zoo.create_model(name, (20, 4), 3, width=0.1)
        model.save(tmp_path / f"{name}.keras")
        expected[name] = model(x).numpy()
    code = f"""
import json, numpy, zoo
x = numpy.load(r"{tmp_path}/x.npy")
models = {{name: zoo.load_model(rf"{tmp_path}/{{name}}.keras") for name in {NAMES}}}
print(json.dumps({{name: model(x).numpy().tolist() for name, model in models.items()}}))
"""
    for name, found in json.loads(python(code)).items():
        assert np.allclose(found, expected.pop(name), atol=1e-6)
    assert not expected


@pytest.mark.parametrize(("time", "features"), [(1, 4), (2, 3), (7, 4), (16, 5), (37, 4)])
def test_sru_follows_its_equations(time, features):
    x, layer = windows(2, time, features), SRU(4, return_sequences=True)
    layer.build(x.shape)
    layer.bias.assign(windows(2, 4))
    matrices = np.split(layer.kernel.numpy(), 3 if features == 4 else 4, axis=1)
    cell, expected = np.zeros((2, 4)), []
    for now in x.transpose(1, 0, 2):
        forget, reset = (
            1 / (1 + np.exp(-now @ matrices[k + 1] - layer.bias.numpy()[k])) for k in (0, 1)
        )
        cell = forget * cell + (1 - forget) * (now @ matrices[0])
        expected.append(
            reset * np.tanh(cell) + (1 - reset) * (now if features == 4 else now @ matrices[3])
        )
    assert np.allclose(layer(x), np.stack(expected, axis=1), atol=1e-5)
    layer.return_sequences = False
    assert np.allclose(layer(x), expected[-1], atol=1e-5)


def one_layer(layer, shape):
    x = keras.Input(shape)
    return keras.Model(x, layer(x))


@pytest.mark.parametrize(
    ("make", "shape", "flops"),
    [
        (lambda: layers.Dense(5, activation="tanh"), (10, 3), 2 * 10 * 3 * 5 + 5 * 50),
        (
            lambda: layers.Conv1D(4, 3, strides=2, activation="relu"),
            (11, 2),
            2 * 5 * 3 * 2 * 4 + 20,
        ),
        (
            lambda: layers.Conv2D(24, 3, padding="same", dilation_rate=2),
            (32, 32, 12),
            2 * 9 * 12 * 24 * 1024,
        ),
        (lambda: layers.SeparableConv1D(4, 5, padding="same"), (10, 3), 2 * 10 * (5 * 3 + 3 * 4)),
        (lambda: layers.MaxPooling2D((2, 1)), (10, 3, 2), 5 * 3 * 2 * 2),
        (lambda: layers.LSTM(4), (10, 3), 10 * (8 * 4 * (3 + 4) + 30 * 4)),
        (lambda: layers.Bidirectional(layers.GRU(4)), (10, 3), 2 * 10 * (6 * 4 * (3 + 4) + 21 * 4)),
        (lambda: SRU(4), (10, 3), 10 * (2 * 3 * 16 + 21 * 4)),
        (lambda: lambda x: layers.Dot(1)([x, x]), (10, 3), 2 * 10 * 3 * 3),
        (lambda: keras.Sequential([layers.Dense(2), layers.ReLU()]), (3,), 2 * 3 * 2 + 2),
    ],
)
def test_flops_by_hand(make, shape, flops):
    assert count_costs(one_layer(make(), shape)).flops == flops


def test_a_layer_without_a_formula_is_reported_not_counted_as_free():
    costs = count_costs(one_layer(layers.SimpleRNN(3), (10, 3)))
    assert (costs.flops, costs.uncosted) == (None, ("SimpleRNN",))


def test_the_fingerprint_follows_a_custom_layers_code():
    def fingerprint_with(function):
        class Custom(layers.Layer):
            def call(self, x):
                return function(x)

        keras.backend.clear_session()
        return fingerprint(one_layer(lambda x: layers.LSTM(2)(Custom()(x)), (5, 3)))

    doubled = fingerprint_with(lambda x: 2 * x)
    assert fingerprint_with(lambda x: 2 * x) == doubled
    assert doubled not in {fingerprint_with(lambda x: 3 * x), fingerprint_with(lambda x: 2 + x)}


def test_mistakes_say_what_was_expected():
    with pytest.raises(UserError, match=r"'deepconv'.*deepconvlstm"):
        zoo.create_model("deepconv", (24, 3), 2)
    with pytest.raises(UserError, match=r"\(time, channels\), not \(8, 24, 3\)"):
        zoo.create_model("lstm", (8, 24, 3), 2)
    with pytest.raises(UserError, match="cannot be scaled"):
        zoo.create_model("builders:unscalable", (24, 3), 2, width=0.5)
    with pytest.raises(UserError, match="belongs to the zoo"):
        zoo.register("lstm")(lambda windows: windows)


def test_a_model_that_carries_code_is_refused_without_running_it(tmp_path):
    mark = str(tmp_path / "ran")
    touching = layers.Lambda(lambda x: (__import__("pathlib").Path(mark).touch(), x)[1])
    one_layer(touching, (3,)).save(tmp_path / "m.keras")
    (tmp_path / "ran").unlink()
    with pytest.raises(UserError, match="cannot load"):
        zoo.load_model(tmp_path / "m.keras")
    assert not (tmp_path / "ran").exists()


def test_a_newer_model_file_is_refused_by_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "m.keras", "w") as archive:
        archive.writestr("zoo.json", '{"format": 99}')
    with pytest.raises(UserError, match=r"m\.keras has format 99"):
        zoo.load_model(tmp_path / "m.keras")
