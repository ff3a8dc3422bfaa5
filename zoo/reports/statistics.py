"""How far scores can be trusted. The unit is the test subject, since windows overlap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..scoring import weighted_f1

FEWEST_SUBJECTS = 5
ALPHA = 0.05


class BySubject(NamedTuple):
    """Weighted F1, as a mean over runs."""

    alone: dict[str, float]  # of each subject
    without: NDArray  # of all the others


def by_subject(runs: Sequence[tuple[Sequence[str], NDArray]]) -> BySubject:
    """From each run's test subjects, and their confusion matrices."""
    places = {name: n for n, name in enumerate(sorted({s for names, _ in runs for s in names}))}
    alone, tests, without, left = np.zeros((4, len(places)))
    for names, confusions in runs:
        own, whole = np.array([places[name] for name in names]), confusions.sum(axis=0)
        f1 = weighted_f1(np.concatenate([confusions, whole - confusions, whole[None]]))
        alone[own] += f1[: len(own)]
        tests[own] += 1
        others, counted = np.full(len(places), f1[-1]), np.ones(len(places))
        others[own], counted[own] = f1[len(own) : -1], len(own) > 1
        without, left = without + others * counted, left + counted
    scores = dict(zip(places, (alone / tests).tolist(), strict=True))
    return BySubject(scores, without / np.maximum(left, 1))


def interval(score: float, without: NDArray) -> tuple[float, float] | None:
    """Student's t with the jackknife's error, on the logit scale, where scores are less skewed."""
    if (count := len(without)) < FEWEST_SUBJECTS:
        return None
    from scipy.special import expit, logit, stdtrit

    if not 0 < score < 1:
        return score, score
    error = np.sqrt((count - 1) * without.var()) / (score * (1 - score))
    margin = stdtrit(count - 1, 1 - ALPHA / 2) * error
    low, high = expit(logit(score) + np.array([-margin, margin])).round(6).tolist()
    return low, high


def like_best(scores: Sequence[dict[str, float]]) -> list[bool | None]:
    """Whether each row cannot be told from the first, by paired t-tests with Holm's correction.

    None for a row that has too few subjects, or others than the first.
    """
    best, verdicts = scores[0], dict[int, bool]()
    if len(best) >= FEWEST_SUBJECTS:
        from scipy.special import stdtr

        tested = [n for n, row in enumerate(scores) if n and row.keys() == best.keys()]
        gaps = np.array([[best[s] - scores[n][s] for s in best] for n in tested]).reshape(
            -1, len(best)
        )
        error = np.maximum(gaps.std(axis=1, ddof=1), 1e-12) / np.sqrt(len(best))
        p = 2 * stdtr(len(best) - 1, -np.abs(gaps.mean(axis=1)) / error)
        order = np.argsort(p, kind="stable")
        adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
        verdicts = {0: True} | {
            tested[n]: bool(q > ALPHA) for n, q in zip(order, adjusted, strict=True)
        }
    return [verdicts.get(n) for n in range(len(scores))]


def ranks(scores: NDArray) -> NDArray:
    """1 for the highest. Ties share the mean of their ranks."""
    _, place, counts = np.unique(-scores, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[place])
