"""How long jobs will take, and the order in which to start them."""

import heapq
from collections.abc import Iterable, Sequence

from .job import Job

# Fitted to the records of UCI-HAR: FLOPs run at this share of the matrix-product rate, and writing
# a value, with its gradient, takes as long as this many FLOPs.
EFFICIENCY = 0.8
FLOPS_PER_ACTIVATION = 140
STEP_SECONDS = 0.0005
JOB_SECONDS = 2.0
REFERENCE_SECONDS = 0.005  # for each training window


def estimate_seconds(job: Job, matmul_rate: float) -> float:
    """A forecast from the network's costs, for a worker with this matrix-product rate."""
    if not job.recipe:
        return JOB_SECONDS + REFERENCE_SECONDS * len(job.split.train)
    costs, split = job.blueprint.costs, job.split
    stops = job.recipe.validation_steps(len(split.train))
    # An uncosted network is taken to use each weight at every time step.
    flops = 2 * costs.params * split.setting.window if costs.flops is None else costs.flops
    forward = (flops + FLOPS_PER_ACTIVATION * costs.activations) / (EFFICIENCY * matmul_rate)
    passes = (
        3 * stops[-1] * job.recipe.batch_size + len(stops) * len(split.validation) + len(split.test)
    )
    return JOB_SECONDS + STEP_SECONDS * stops[-1] + passes * forward


def finish_time(seconds: Iterable[float], workers: int) -> float:
    """When the last job ends, if each starts in turn on the first free worker."""
    free = [0.0] * workers
    for duration in seconds:
        heapq.heapreplace(free, free[0] + duration)
    return max(free)


def start_order(seconds: Sequence[float], workers: int) -> list[int]:
    """Cheapest first, for early results. The last few go longest first, if that ends sooner."""
    rising = sorted(range(len(seconds)), key=seconds.__getitem__)
    turns = range(len(rising), max(0, len(rising) - 4 * workers) - 1, -1)
    orders = [rising[:turn] + rising[turn:][::-1] for turn in turns]
    ends = [finish_time((seconds[job] for job in order), workers) for order in orders]
    return next(order for order, end in zip(orders, ends, strict=True) if end <= 1.05 * min(ends))
