"""What a worker can be asked to do."""

import math
import time
from collections.abc import Callable

import keras
import tensorflow as tf

from ..datasets import Split
from ..jobs.job import Design, Job, Outcome
from ..models.blueprint import Blueprint
from ..models.costs import count_costs
from ..models.fingerprint import fingerprint
from ..models.network import assemble
from ..models.registry import resolve
from ..storage.checkpoints import Checkpoint
from ..storage.model_file import ModelInfo, model_bytes
from .trainer import Trainer


def inspect(design: Design, split: Split) -> Blueprint:
    """Build a network to learn what it is, without training it."""
    _start_afresh(design.dtype, seed=0)
    model = resolve(design.model)
    classes = len(split.setting.classes)
    network = assemble(model, split.input_shape, classes, design.width, sensors=split.sensors)
    return Blueprint(fingerprint(network), count_costs(network), model.recipe)


def train(
    job: Job,
    state: Checkpoint | None = None,
    seconds: float = math.inf,
    report: Callable[[float], None] | None = None,
) -> Outcome | Checkpoint:
    """Train one network on from `state`, and return the next state if `seconds` run out.

    The test windows are read once, after the weights are final.
    """
    state = state or Checkpoint()
    # On one core, the time that other programs take is not counted.
    clock = time.perf_counter if job.threads > 1 or gpu_count() else time.process_time
    began = clock()
    network, trainer = _prepare(job)
    finished = trainer.fit(job.seed, state, seconds, report)
    state.seconds += clock() - began
    if not finished:
        return state
    saved = model_bytes(network, ModelInfo.of(job.split))
    f1 = trainer.kept(state.history).weighted_f1
    began, predictions = clock(), trainer.classify(job.split.test)
    latency_ms = round(1000 * (clock() - began) / trainer.padded(len(predictions)), 4)
    return Outcome(predictions, f1, state.history, state.seconds, saved, latency_ms=latency_ms)


def trial(job: Job, state: Checkpoint, seconds: float) -> tuple[float, float] | Checkpoint:
    """As `train`, but keep only the last validation F1, and the seconds that it took."""
    began = time.perf_counter()
    finished = _prepare(job)[1].fit(job.seed, state, seconds, at_end_only=True)
    state.seconds += time.perf_counter() - began
    return (state.history[-1].weighted_f1, state.seconds) if finished else state


def matmul_rate() -> float:
    """FLOPs a second that this worker reaches on a matrix product."""
    size = 2048 if gpu_count() else 1024  # smaller products understate the rate
    matrix = tf.ones((size, size))
    seconds = []
    for _ in range(6):
        began = time.perf_counter()
        tf.matmul(matrix, matrix).numpy()
        seconds.append(time.perf_counter() - began)
    return 2 * size**3 / min(seconds)


def gpu_count() -> int:
    return len(tf.config.list_physical_devices("GPU"))


def _prepare(job: Job) -> tuple[keras.Model, Trainer]:
    assert job.recipe
    design, split = job.design, job.split
    _start_afresh(design.dtype, job.seed)
    classes, scaling = len(split.setting.classes), (split.mean, split.variance)
    model = resolve(design.model)
    network = assemble(model, split.input_shape, classes, design.width, scaling, split.sensors)
    return network, Trainer(network, job.recipe, split.train, split.validation, model.local_loss)


def _start_afresh(dtype: str, seed: int) -> None:
    """Leave nothing of this worker's earlier jobs that could touch the next."""
    keras.backend.clear_session()
    keras.config.set_dtype_policy(dtype)
    keras.utils.set_random_seed(seed)
    tf.config.experimental.enable_op_determinism()
