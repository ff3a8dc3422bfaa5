"""Local-error training, DeepSense, the two-level swarm and the rows that are not networks."""

from dataclasses import replace

import keras
import numpy as np
import pytest
import tensorflow as tf
from commands import rows, run
from scipy.stats import multivariate_normal
from zoo.datasets import load
from zoo.search.strategies import HPSO, Gene, Strategy

import zoo
from zoo.comparison import Comparison
from zoo.jobs.job import Design, Job
from zoo.models.attention import MixSensors
from zoo.models.deepsense import create_regressor, gaussian_nll
from zoo.models.fourier import FourierIntervals
from zoo.recipes import COMMON
from zoo.storage.checkpoints import Checkpoint
from zoo.storage.records import read_records
from zoo.training import tasks
from zoo.training.local_loss import LocalLosses, similarity
from zoo.training.stepper import Stepper

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(3, 8, 24, 2)).astype("float32"), RNG.integers(3, size=(3, 8))


@pytest.mark.parametrize(
    ("name", "shape", "classes", "trainable", "total"),
    [
        ("tinyhar", (30, 113), 18, 113_360, 113_520),
        ("tinierhar", (30, 113), 18, 89_857, 89_969),
        ("attend-discriminate", (24, 113), 18, 3_002_836, 3_002_836),
        ("deepsense", (200, 6), 6, 516_006, 517_158),
        ("local-error-cnn", (30, 113), 18, 3_132_690, 3_134_226),
        ("cnn2d", (144, 108), 6, 2_073_158, 2_073_542),
        ("cnn-lstm", (144, 108), 6, 757_830, 758_214),
    ],
)
def test_reference_sizes(name, shape, classes, trainable, total):
    model = zoo.create_model(name, shape, classes)
    assert sum(np.prod(weight.shape) for weight in model.trainable_weights) == trainable
    assert model.count_params() == total


def test_sensors_mix_by_the_authors_formula():
    q, k, v = RNG.normal(size=(3, 4, 5)).astype("float32")
    weights = np.exp(q @ k.T) / np.exp(q @ k.T).sum(axis=0)  # over i, for each j
    found = MixSensors()([part[None, None] for part in (q, k, v)])
    assert np.allclose(found[0, 0], weights.T @ v, atol=1e-5)


def test_labels_are_as_similar_as_their_classes():
    found = similarity(tf.one_hot([0, 0, 3], 5))
    assert np.allclose(found, [[1, 1, -0.25], [1, 1, -0.25], [-0.25, -0.25, 1]])
    assert np.isfinite(similarity(tf.ones((2, 4, 3, 8)))).all()


@pytest.mark.parametrize(
    ("loss", "crosses"), [(None, True), *((n, False) for n in ("pred", "sim", "predsim"))]
)
def test_no_gradient_crosses_a_block(loss, crosses):
    """If one did, other weights further on would change what the first block learns."""

    def first_kernel(factor):
        keras.utils.set_random_seed(0)
        model = zoo.create_model("local-error-cnn", (24, 2), 3, width=0.05)
        first, second, _ = (layer.kernel for layer in model.layers if "conv" in layer.name)
        second.assign(factor * second)
        before, size = [w.numpy() for w in (first, second)], model.count_params()
        Stepper(model, replace(COMMON, batch_size=8), 9, loss).train(X, Y)
        assert not any(map(np.allclose, before, (first, second))) and model.count_params() == size
        return first.numpy()

    assert np.array_equal(first_kernel(1), first_kernel(-1)) != crosses


def test_each_block_is_updated_before_the_next_one_runs():
    model = zoo.create_model("local-error-cnn", (24, 2), 3, width=0.05)
    step = tf.function(LocalLosses(model, COMMON, 9, "pred").step, autograph=False)
    graph = step.get_concrete_function(tf.constant(X[0]), tf.one_hot(Y[0], 3)).graph
    inputs = [
        op for op in graph.get_operations() if op.type == "StopGradient" and op.control_inputs
    ]
    assert [{before.type for before in op.control_inputs} for op in inputs] == [
        {"AssignVariableOp"}
    ] * 3


def test_local_training_resumes_exactly():
    split = load("watch", window=12, step=900).split()
    design = Design("local-error-cnn", 0.04)
    job = Job(design, tasks.inspect(design, split), split, 0, replace(COMMON, epochs=1))
    assert isinstance(state := tasks.train(job, None, 0), Checkpoint)
    assert tasks.train(job, state).history == tasks.train(job).history


def test_fourier_intervals_equal_numpys():
    found = FourierIntervals([1, 0], 8)(X[0])
    spectra = np.fft.fft(X[0, ..., ::-1].reshape(8, 3, 8, 2), axis=2, norm="ortho")
    assert np.allclose(
        found, np.stack([spectra.real, spectra.imag], -1).reshape(8, 3, 8, 4), atol=1e-5
    )


def test_the_regressor_answers_for_each_interval_under_scipys_likelihood():
    predictions = create_regressor((24, 2), 2, interval=8, width=0.05)(X[0])
    assert predictions.shape == (8, 3, 2)
    mean, covariance = [1.0, -2.0], [[2.0, 0.5], [0.5, 1.0]]
    targets = np.tile(np.r_[mean, np.ravel(covariance)], (8, 3, 1)).astype("float32")
    expected = -multivariate_normal(mean, covariance).logpdf(predictions)
    assert np.allclose(gaussian_nll(targets, predictions), expected, atol=1e-4)


def test_the_swarm_finds_a_known_optimum_that_random_search_misses():
    genes = [Gene(4, True, structural=True)] * 2 + [Gene(6, True)] * 4
    optimum = np.array([2, 1, 4, 1, 3, 2])

    def best(kind, seed):
        strategy, seen = kind(genes, 16, seed), {}

        def accept(genome):
            is_new = genome not in seen
            seen[genome] = np.square(genome - optimum).sum()
            return is_new

        for _ in range(16):
            genomes = list(strategy.ask(accept))
            strategy.tell(genomes, [[seen[genome]] for genome in genomes])
            assert kind is not HPSO or len({genome[:2] for genome in genomes}) <= 4
        assert len(seen) == 256
        return min(seen.values())

    swarm, chance = ([best(kind, seed) for seed in range(10)] for kind in (HPSO, Strategy))
    assert swarm.count(0) >= 4 > chance.count(0) and np.mean(swarm) < np.mean(chance) / 2


def test_a_swarm_searches_plain_networks(tmp_path):
    data = ["--dataset", "watch", "--window", 12, "--step", 900, "--epochs", 1, "--out", tmp_path]
    search = ["--strategy", "hpso", "--space", "optconvnet", "--population", 1, "--generations", 1]
    (name,) = set(table := rows("search", *data, *search)) - {"majority"}
    model = zoo.create_model(table[name]["architecture_file"], (12, 6), 7)
    assert model.count_params() == table[name]["params"]
    assert "Level 2" in next(tmp_path.rglob("hpso-*.svg")).read_text()
    assert "By width" in run("search.studies", tmp_path).stdout


def test_a_forest_is_scored_like_the_rest_with_no_model_file(tmp_path):
    options = ["--dataset", "watch", "--step", 300, "--models", "random-forest", "--quick"]
    row = rows("compare", *options, "--out", tmp_path)["random-forest"]
    assert row["weighted_f1"] > 0.6 and row["params"] > 1000 and "model_file" not in row
    record = next(record for record in read_records(tmp_path) if record.params)
    assert zoo.rerun(record.path).confusions == record.confusions
    assert {*zoo.list_models(), "random-forest"} <= set(Comparison(models="all")._names())
