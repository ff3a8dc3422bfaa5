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


def weighted_f1(confusions: NDArray) -> NDArray:
    """Of one matrix, or of each in a stack."""
    support = confusions.sum(axis=-1)
    weighted = (_class_f1(confusions) * support).sum(axis=-1)
    return np.asarray(weighted / np.maximum(support.sum(axis=-1), 1))


def f1_of(true: NDArray, predicted: NDArray) -> float:
    """The weighted F1 of some predictions."""
    classes = int(max(true.max(), predicted.max())) + 1
    return float(weighted_f1(confusion_matrix(true, predicted, classes)))


def scores(confusion: NDArray) -> Scores:
    """Macro F1 averages over the classes that occur or are predicted."""
    mentioned = (confusion + confusion.T).any(axis=0)
    return Scores(
        weighted_f1=float(weighted_f1(confusion)),
        macro_f1=float(_class_f1(confusion)[mentioned].mean()),
        accuracy=float(confusion.trace() / confusion.sum()),
    )


def _class_f1(confusions: NDArray) -> NDArray:
    mentions = confusions.sum(axis=-1) + confusions.sum(axis=-2)
    return np.asarray(2 * confusions.diagonal(0, -2, -1) / np.maximum(mentions, 1))
