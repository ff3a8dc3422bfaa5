"""Protocols: which windows train, which validate and which test."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import UserError
from .windows import Index

FIFTHS = 5
ORDERS_TRIED = 300


class Fold(NamedTuple):
    """Three masks over an index."""

    train: NDArray
    validation: NDArray
    test: NDArray


@dataclass(frozen=True)
class Protocol:
    divide: Callable[[Index, int], list[Fold]]  # given the number of folds that was asked for
    rotates: bool = False  # whether that number may be above one
    caveat: str | None = None  # stands beside every score
    window: tuple[int, int] | None = None  # with its step, if not the data set's


def named(
    *,
    validation: Collection[str],
    test: Collection[str],
    unused: Collection[str] = (),
    caveat: str | None = None,
    window: tuple[int, int] | None = None,
) -> Protocol:
    """A published split into named recordings. All others train."""

    def divide(index: Index, _: int) -> list[Fold]:
        present = set(index.recordings.tolist())
        if absent := [name for name in (*validation, *test) if name not in present]:
            raise UserError(
                f"the source lacks {', '.join(absent)}, for this protocol's validation or test.\n"
                "Pass the whole data set, or --protocol subjects."
            )
        masks = [np.isin(index.recordings, list(names)) for names in (validation, test, unused)]
        return [Fold(~np.any(masks, axis=0), masks[0], masks[1])]

    return Protocol(divide, caveat=caveat, window=window)


def random_folds(count: int, caveat: str) -> Protocol:
    """Shuffled windows, as some papers use. The part after the test part validates."""

    def divide(index: Index, _: int) -> list[Fold]:
        part = np.random.RandomState(0).permutation(len(index.y)) % count
        return [_fold(part == (fold + 1) % count, part == fold) for fold in range(count)]

    return Protocol(divide, caveat=caveat)


def inner_folds(index: Index, outer: Fold, count: int) -> list[Fold]:
    """Every `count`th subject, in sorted order, validates. The outer test part is in none."""
    known = outer.train | outer.validation
    subjects = np.unique(index.subjects[known])
    count = min(count, len(subjects))
    held_out = (np.isin(index.subjects, subjects[first::count]) for first in range(count))
    return [Fold(known & ~mask, known & mask, np.zeros_like(known)) for mask in held_out]


def _subjects(index: Index, folds: int) -> list[Fold]:
    """A fifth of the subjects test and a fifth validate; more folds move along."""
    subjects, subject_of = _subjects_of(index)
    if folds > len(subjects):
        raise UserError(f"--folds is {folds}, but there are only {len(subjects)} subjects.")
    has_class = np.zeros((len(subjects), index.y.max() + 1), bool)
    has_class[subject_of, index.y] = True
    parts = min(max(folds, FIFTHS), len(subjects))

    def classes_covered(order: NDArray) -> list[int]:
        counts = [int(has_class[mask].any(axis=0).sum()) for mask in _rotation(order, 0, parts)]
        return [counts[0], sum(counts)]  # a class that is never trained on costs most

    shuffler = np.random.RandomState(0)  # this generator's stream is fixed for good
    order = max(
        (shuffler.permutation(len(subjects)) for _ in range(ORDERS_TRIED)), key=classes_covered
    )
    return [Fold(*(mask[subject_of] for mask in _rotation(order, k, parts))) for k in range(folds)]


def _leave_one_subject_out(index: Index, _: int) -> list[Fold]:
    subjects, subject_of = _subjects_of(index)
    order = np.arange(len(subjects))
    return [
        Fold(*(mask[subject_of] for mask in _rotation(order, k, len(order))))
        for k in order.tolist()
    ]


def _subjects_of(index: Index) -> tuple[NDArray, NDArray]:
    subjects, subject_of = np.unique(index.subjects, return_inverse=True)
    if len(subjects) < 3:
        raise UserError(
            f"training, validation and test need a subject each; the source has {len(subjects)}. "
            "Pass more of the data set."
        )
    return subjects, subject_of


def _rotation(order: NDArray, part: int, parts: int) -> Fold:
    """Masks over subjects: one part of `order` tests, and the fifth that follows it validates."""
    start, stop = (round(edge * len(order) / parts) for edge in (part, part + 1))
    place = np.argsort(np.roll(order, -start))
    test = place < stop - start
    return _fold(~test & (place < stop - start + max(1, round(len(order) / FIFTHS))), test)


def _fold(validation: NDArray, test: NDArray) -> Fold:
    return Fold(~validation & ~test, validation, test)


BY_SUBJECT = {
    "subjects": Protocol(_subjects, rotates=True),
    "loso": Protocol(_leave_one_subject_out),
}
