"""Scores from confusion matrices, so that records alone give every table."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Scores(NamedTuple):
    weighted_f1: float
    macro_f1: float
    accuracy: float


def confusion_matrix(true: NDArray, predicted: NDArray, classes: int) -> NDArray:
    """Counts with a row for each true class and a column for each predicted one."""
    return np.bincount(true * classes + predicted, minlength=classes**2).reshape(classes, classes)


def scores(confusion: NDArray) -> Scores:
    """Macro F1 averages over the classes that occur or are predicted."""
    hits, support = np.diag(confusion), confusion.sum(axis=1)
    mentions = support + confusion.sum(axis=0)
    f1 = 2 * hits / np.maximum(mentions, 1)
    return Scores(
        weighted_f1=float(np.average(f1, weights=support)),
        macro_f1=float(f1[mentions > 0].mean()),
        accuracy=float(hits.sum() / support.sum()),
    )
