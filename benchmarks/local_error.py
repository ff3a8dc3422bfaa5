"""The peak memory of a training step, with local losses and with backpropagation.

Each figure is the peak of all live tensors, weights and optimiser included, as TensorFlow's
allocator counts them in a fresh process.
"""

import os
import subprocess
import sys
from dataclasses import replace
from functools import partial

import harness  # noqa: F401  (finds the zoo)
import numpy as np

from zoo.jobs.workers import environment

BATCH, SHAPE, CLASSES, WIDTH = 200, (128, 9), 6, 0.5


def measure(blocks, loss):
    import tensorflow as tf

    from zoo.models.local_error import local_error_cnn
    from zoo.models.network import assemble
    from zoo.models.registry import Model
    from zoo.recipes import COMMON
    from zoo.training.stepper import Stepper

    model = assemble(Model("m", partial(local_error_cnn, blocks=blocks)), SHAPE, CLASSES, WIDTH)
    stepper = Stepper(model, replace(COMMON, batch_size=BATCH), 10, loss)
    batch = np.ones((1, BATCH, *SHAPE), np.float32), np.arange(BATCH)[None] % CLASSES
    stepper.train(*batch)
    print(round(tf.config.experimental.get_memory_info("CPU:0")["peak"] / 1e6))


if __name__ == "__main__" and sys.argv[1:]:
    measure(int(sys.argv[1]), None if sys.argv[2] == "backprop" else sys.argv[2])
elif __name__ == "__main__":
    settings = os.environ | environment(1, None)
    for blocks in ("3", "8"):
        for loss in ("backprop", "pred", "sim", "predsim"):
            line = [sys.executable, __file__, blocks, loss]
            done = subprocess.run(line, env=settings, capture_output=True, text=True, check=True)
            print(f"{blocks} blocks, {loss}: {done.stdout.strip()} MB", flush=True)
