"""Protocols: which windows train, which validate and which test."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import UserError
from .windows import Index

FIFTHS = 5
FEWEST_SUBJECTS = 3
ORDERS_TRIED = 300
# If this share of the windows has its recording's commonest class, recordings are dealt by class.
PURE = 0.9


class Fold(NamedTuple):
    """Three masks over an index."""

    train: NDArray
    validation: NDArray
    test: NDArray


def _inner_subjects(index: Index, known: NDArray, count: int) -> list[Fold]:
    """Every `count`th subject, in sorted order, validates."""
    subjects = np.unique(index.subjects[known])
    count = min(count, len(subjects))
    held_out = (np.isin(index.subjects, subjects[first::count]) for first in range(count))
    return [Fold(known & ~mask, known & mask, np.zeros_like(known)) for mask in held_out]


@dataclass(frozen=True)
class Protocol:
    divide: Callable[[Index, int], list[Fold]]  # given the number of folds that was asked for
    rotates: bool = False  # whether that number may be above one
    caveat: str | None = None  # stands beside every score
    window: tuple[int, int] | None = None  # with its step, if not the data set's
    # Up to a number of folds with no test part, within a mask of windows.
    inner: Callable[[Index, NDArray, int], list[Fold]] = _inner_subjects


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


def _subjects(index: Index, folds: int) -> list[Fold]:
    """A fifth of the subjects test and a fifth validate; more folds move along."""
    subjects, subject_of = _subjects_of(index)
    if folds > len(subjects):
        raise UserError(f"--folds is {folds}, but there are only {len(subjects)} subjects.")
    order = _covering_order(subject_of, index.y, folds)
    return [_spread(_rotation(order, fold, folds), subject_of) for fold in range(folds)]


def _leave_one_subject_out(index: Index, _: int) -> list[Fold]:
    subjects, subject_of = _subjects_of(index)
    order = np.arange(len(subjects))
    return [_spread(_rotation(order, fold, len(order)), subject_of) for fold in order.tolist()]


def _recordings(index: Index, folds: int) -> list[Fold]:
    """As `_subjects`, with whole recordings or, where they are too few, blocks of time."""
    parts = np.zeros((folds, len(Fold._fields), len(index.y)), bool)
    for members, unit_of, order in _units(index, folds):
        if folds > len(order):
            raise UserError(f"--folds is {folds}, but a class has only {len(order)} parts to test.")
        for fold in range(folds):
            parts[fold][:, members] = _spread(_rotation(order, fold, folds), unit_of)
    return [_kept_apart(index, Fold(*masks)) for masks in parts]


def _inner_recordings(index: Index, known: NDArray, count: int) -> list[Fold]:
    ranks = np.zeros(len(known), int)
    for members, unit_of, _ in _units(index, 1):
        inside = known[members]
        ranks[members[inside]] = np.unique(unit_of[inside], return_inverse=True)[1]
    count = min(count, ranks.max() + 1)
    held_out = (ranks % count == first for first in range(count))
    folds = (Fold(known & ~mask, known & mask, np.zeros_like(known)) for mask in held_out)
    return [_kept_apart(index, fold) for fold in folds]


def _units(index: Index, folds: int) -> Iterator[tuple[NDArray, NDArray, NDArray]]:
    """For each group that is divided alone: its windows, their units, and an order of those."""
    names, recording_of = np.unique(index.recordings, return_inverse=True)
    counts = np.zeros((len(names), index.y.max() + 1), int)
    np.add.at(counts, (recording_of, index.y), 1)
    commonest = counts.argmax(axis=1)[recording_of]
    groups = commonest * ((commonest == index.y).mean() >= PURE)
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        unit_of, y = np.unique(recording_of[members], return_inverse=True)[1], index.y[members]
        if unit_of.max() + 1 >= max(FEWEST_SUBJECTS, folds):
            yield members, unit_of, _covering_order(unit_of, y, folds)
        elif unit_of.max() == 1 and folds == 1 and set(y[unit_of == 1]) <= set(y[unit_of == 0]):
            blocks = _blocks(2 * y + unit_of, FIFTHS)  # one tests; the other's end validates
            yield members, np.where(unit_of, 0, np.where(blocks, 2, 1)), np.arange(3)
        else:
            yield members, _blocks(y, max(FIFTHS, folds)), np.arange(max(FIFTHS, folds))


def _blocks(kinds: NDArray, count: int) -> NDArray:
    """Each kind's windows in `count` equal blocks of time, numbered from the last."""
    blocks = np.empty(len(kinds), int)
    for kind in np.unique(kinds):
        places = np.flatnonzero(kinds == kind)
        blocks[places] = count - 1 - np.arange(len(places)) * count // len(places)
    return blocks


def _kept_apart(index: Index, fold: Fold) -> Fold:
    """Drop each window that is within a window's length of a later part in its recording."""

    def near(mask: NDArray) -> NDArray:
        if not len(places := np.flatnonzero(mask)):
            return mask
        after = np.searchsorted(places, np.arange(len(mask)))
        neighbours = places[np.clip([after - 1, after], 0, len(places) - 1)]
        close = np.abs(index.starts[neighbours] - index.starts) < 2 * index.window
        return np.asarray((close & (index.recordings[neighbours] == index.recordings)).any(axis=0))

    validation = fold.validation & ~near(fold.test)
    return Fold(fold.train & ~near(validation | fold.test), validation, fold.test)


def _subjects_of(index: Index) -> tuple[NDArray, NDArray]:
    subjects, subject_of = np.unique(index.subjects, return_inverse=True)
    if len(subjects) < FEWEST_SUBJECTS:
        raise UserError(
            f"training, validation and test need a subject each; the source has {len(subjects)}. "
            "Pass more of the data set."
        )
    return subjects, subject_of


def _covering_order(unit_of: NDArray, y: NDArray, folds: int) -> NDArray:
    """An order of the units under which each part of the first fold has the most classes."""
    has_class = np.zeros((unit_of.max() + 1, y.max() + 1), bool)
    has_class[unit_of, y] = True

    def classes_covered(order: NDArray) -> list[int]:
        counts = [int(has_class[mask].any(axis=0).sum()) for mask in _rotation(order, 0, folds)]
        return [counts[0], sum(counts)]  # a class that is never trained on costs most

    shuffler = np.random.RandomState(0)  # this generator's stream is fixed for good
    orders = (shuffler.permutation(len(has_class)) for _ in range(ORDERS_TRIED))
    return max(orders, key=classes_covered)


def _rotation(order: NDArray, fold: int, folds: int) -> Fold:
    """Masks over units: one part of `order` tests, and the fifth that follows it validates."""
    parts = min(max(folds, FIFTHS), len(order))
    start, stop = (round(edge * len(order) / parts) for edge in (fold, fold + 1))
    place = np.argsort(np.roll(order, -start))
    test = place < stop - start
    return _fold(~test & (place < stop - start + max(1, round(len(order) / FIFTHS))), test)


def _spread(fold: Fold, unit_of: NDArray) -> Fold:
    return Fold(*(mask[unit_of] for mask in fold))


def _fold(validation: NDArray, test: NDArray) -> Fold:
    return Fold(~validation & ~test, validation, test)


BY_SUBJECT = {
    "subjects": Protocol(_subjects, rotates=True),
    "loso": Protocol(_leave_one_subject_out),
}
BY_RECORDING = {
    "recordings": Protocol(
        _recordings,
        rotates=True,
        caveat="not subject-independent: recordings or blocks of time are held out",
        inner=_inner_recordings,
    )
}
