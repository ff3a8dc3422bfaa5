"""Reference rows that are not networks. They need no TensorFlow, and leave no model file."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..datasets import Windows

# MiniRocket holds 10,000 features for each, several times over.
MAX_ROCKET_WINDOWS = 10_000

Fitted = tuple[Callable[[NDArray], NDArray], int]  # a classifier of windows, and its size


def _majority(train: Windows, _: int) -> Fitted:
    answer = np.bincount(train.y).argmax()
    return lambda x: np.full(len(x), answer), 0


def _forest(train: Windows, seed: int) -> Fitted:
    """Its size is a feature and a threshold for each split, and a class for each leaf."""
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(random_state=seed).fit(train.apply(_statistics), train.y)
    size = sum(2 * tree.tree_.node_count - tree.get_n_leaves() for tree in forest.estimators_)
    return lambda x: forest.predict(_statistics(x)), int(size)


def _statistics(x: NDArray) -> NDArray:
    return np.hstack(
        [measure(x, axis=1) for measure in (np.mean, np.std, np.min, np.max, np.median)]
    )


def _minirocket(train: Windows, seed: int) -> Fitted:
    """Its size is the ridge classifier's weights. Each feature's bias and scale are not counted."""
    from aeon.classification.convolution_based import MiniRocketClassifier

    chosen = np.sort(np.random.default_rng(seed).permutation(len(train))[:MAX_ROCKET_WINDOWS])
    rocket = MiniRocketClassifier(random_state=seed)
    rocket.fit(train.take(chosen).swapaxes(1, 2), train.y[chosen])
    ridge = rocket.pipeline_[-1]
    return lambda x: rocket.predict(x.swapaxes(1, 2)), ridge.coef_.size + ridge.intercept_.size


FITTERS = {"majority": _majority, "random-forest": _forest, "minirocket": _minirocket}
