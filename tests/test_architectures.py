"""Searched architectures: their files, their equivalences, their networks and their costs."""

import json
import math
from xml.etree import ElementTree

import keras
import numpy as np
import pytest
from commands import run
from keras import layers
from zoo.datasets import UserError
from zoo.search.encoding import Encoding

import zoo
from zoo.models.architecture import SPACES, Architecture
from zoo.models.cell import operate
from zoo.models.costs import count_costs
from zoo.models.harnas import REFERENCE
from zoo.models.standardise import StandardiseWindow


def drawn(space, seed, nodes=3):
    encoding = Encoding(space, nodes)
    return encoding.decode(
        np.random.default_rng(seed).integers([gene.size for gene in encoding.genes])
    )


def saved(architecture, folder):
    (folder / "found.json").write_text(architecture.text())
    return folder / "found.json"


def test_the_reference_network_has_its_stated_size():
    model = zoo.create_model("harnas", (30, 113), 18)
    assert model.count_params() == 323_458
    assert sum(math.prod(weight.shape) for weight in model.trainable_weights) == 322_574


def test_the_papers_genome_has_four_genes_a_node_and_a_width():
    assert [gene.size for gene in Encoding("harnas", 2).genes] == [17, 2, 17, 2, 17, 3, 17, 3, 4]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("space", SPACES)
def test_any_architecture_builds_from_its_file(space, seed, tmp_path):
    architecture = drawn(space, seed, nodes=2 + seed % 4)
    path = saved(architecture, tmp_path)
    assert Architecture.read(path) == architecture
    shape = [(12, 1), (30, 5), (151, 3)][seed % 3]
    model = zoo.create_model(path, shape, 4, width=0.25)
    assert model.output_shape == (None, 4) and count_costs(model).flops > 0


def test_equivalent_cells_share_a_name_and_different_ones_do_not():
    def name(space, *cell):
        return Architecture(space, cell, {}).name

    a, b = (("conv3", 0), ("identity", 1)), (("conv5", 1), ("conv7", 1))
    original = name("compact", a, b, (("conv1", 2), ("conv11", 3)))
    assert name("compact", b, a[::-1], (("conv11", 2), ("conv1", 3))) == original
    assert name("compact", b, a, (("conv1", 2), ("conv11", 3))) != original
    swapped = (("conv3", 1), ("identity", 0))
    assert name("harnas", a) == name("harnas", swapped)
    assert name("compact", a) != name("compact", swapped)


def test_the_canonical_cell_is_the_same_network(tmp_path):
    assert REFERENCE.canonical() != REFERENCE
    spellings = (REFERENCE, REFERENCE.canonical())
    first, second = (
        count_costs(zoo.create_model(saved(a, tmp_path), (12, 3), 2)) for a in spellings
    )
    assert (first.params, first.flops, first.mac) == (second.params, second.flops, second.mac)


# On a map of 10 x 6 x 4 = 240 values. A convolution is ReLU, taps x 4 multiply-adds, and
# batch normalisation for each value; a pool is one operation for each tap.
BY_HAND = {
    **{
        "conv11x1": 21_840,
        "conv7x1": 14_160,
        "conv5x1": 10_320,
        "conv3x1": 6_480,
        "conv1x1": 2_640,
    },
    **{
        "conv7x7": 94_800,
        "conv5x5": 48_720,
        "conv3x3": 18_000,
        "dilated3x3": 18_000,
        "dilated5x5": 48_720,
    },
    **{"avgpool3x1": 720, "avgpool1x3": 720, "avgpool3x3": 2_160},
    **{"maxpool3x1": 720, "maxpool1x3": 720, "maxpool3x3": 2_160, "identity": 0},
}


@pytest.mark.parametrize("name", SPACES["harnas"].operations)
def test_flops_of_every_operation(name):
    def convolve(x, size, dilation):
        return layers.Conv2D(4, size, padding="same", dilation_rate=dilation, use_bias=False)(x)

    x = keras.Input((10, 6, 4))
    model = keras.Model(x, layers.Identity()(operate(name, x, convolve)))
    assert (model.output_shape, count_costs(model).flops) == (x.shape, BY_HAND[name])


def test_memory_access_cost_corrected_and_as_printed():
    x = keras.Input((32, 32, 12))
    model = keras.Model(x, layers.Conv2D(24, 3, padding="same")(x))
    assert (count_costs(model).mac, count_costs(model, mac_as_printed=True).mac) == (
        39_480,
        2_681_400,
    )


def test_ram_keeps_a_tensor_until_its_last_reader():
    x = keras.Input((10,))
    y = layers.Dense(10)(layers.Dense(100)(layers.Dense(20)(x)))
    assert count_costs(keras.Model(x, y)).ram == 4 * (20 + 100)
    assert count_costs(keras.Model(x, layers.Add()([x, y]))).ram == 4 * (10 + 20 + 100)


def test_standardising_a_window_loses_nothing():
    x = np.random.default_rng(0).normal(3, [0.5, 4], (5, 20, 2)).astype("float32")
    shapes, statistics = map(np.asarray, StandardiseWindow()(x))
    assert np.allclose(shapes.std(axis=1), 1, atol=1e-3)
    assert np.allclose(
        shapes * np.exp(statistics[:, None, 2:]) + statistics[:, None, :2], x, atol=1e-4
    )
    assert all(np.isfinite(part).all() for part in StandardiseWindow()(np.ones_like(x)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "has format 2"),
        ({"format": "1"}, "its format is '1', not a whole number"),
        ({"space": "os"}, "space is 'os', not one of compact, harnas"),
        ({"filters": 10**9}, "filters is 1000000000"),
        ({"filtres": 40}, "a field is 'filtres'"),
        ({"cell": [[["conv3x1", 0], ["conv3x1", 2]]]}, "an input of node 2 is 2"),
        ({"cell": [[["conv2x1", 0], ["conv3x1", 1]]]}, "an operation is 'conv2x1'"),
        ({"cell": []}, "the number of nodes is 0"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, change, cause):
    (tmp_path / "a.json").write_text(json.dumps(REFERENCE.fields() | change))
    with pytest.raises(UserError, match=r"a\.json") as error:
        Architecture.read(tmp_path / "a.json")
    assert cause in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_retyped_file_is_the_same_architecture(tmp_path, encoding):
    text = REFERENCE.text().replace("conv", "Conv").replace("harnas", " HARNAS ")
    text = text.replace("40", "40.0").replace("\n", "\r\n")
    (tmp_path / "a.json").write_text(text, encoding)
    assert Architecture.read(tmp_path / "a.json").name == REFERENCE.name


def test_the_picture_names_every_operation(tmp_path):
    picture = ElementTree.fromstring(run("search.drawing", saved(REFERENCE, tmp_path)).stdout)
    assert {name for node in REFERENCE.cell for name, _ in node} <= {
        node.text for node in picture.iter()
    }
