"""Reference rows that are not networks. They leave no model file."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..datasets import Windows
from ..jobs.job import Job, Outcome
from ..scoring import confusion_matrix, scores

# MiniRocket holds 10,000 features for each, several times over.
MAX_ROCKET_WINDOWS = 10_000


def fit(job: Job) -> Outcome:
    began, split = time.perf_counter(), job.split
    predict, size = (_forest if job.design.name == "random-forest" else _minirocket)(job)
    seconds = time.perf_counter() - began
    confusion = confusion_matrix(
        split.validation.y, split.validation.apply(predict), len(split.setting.classes)
    )
    return Outcome(
        split.test.apply(predict), scores(confusion).weighted_f1, [], seconds, None, size
    )


def _forest(job: Job) -> tuple[Any, int]:
    """Its size is a feature and a threshold for each split, and a class for each leaf."""
    from sklearn.ensemble import RandomForestClassifier

    train = job.split.train
    forest = RandomForestClassifier(random_state=job.seed).fit(train.apply(_statistics), train.y)
    size = sum(2 * tree.tree_.node_count - tree.get_n_leaves() for tree in forest.estimators_)
    return lambda x: forest.predict(_statistics(x)), int(size)


def _statistics(x: NDArray) -> NDArray:
    return np.hstack(
        [measure(x, axis=1) for measure in (np.mean, np.std, np.min, np.max, np.median)]
    )


def _minirocket(job: Job) -> tuple[Any, int]:
    """Its size is the ridge classifier's weights. Each feature's bias and scale are not counted."""
    from aeon.classification.convolution_based import MiniRocketClassifier

    train: Windows = job.split.train
    chosen = np.sort(np.random.default_rng(job.seed).permutation(len(train))[:MAX_ROCKET_WINDOWS])
    rocket = MiniRocketClassifier(random_state=job.seed)
    rocket.fit(train.take(chosen).swapaxes(1, 2), train.y[chosen])
    ridge = rocket.pipeline_[-1]
    return lambda x: rocket.predict(x.swapaxes(1, 2)), ridge.coef_.size + ridge.intercept_.size
