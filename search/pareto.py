"""Dominance, crowding and hypervolume. Points are rows, and every objective is minimised."""

import numpy as np
from numpy.typing import NDArray


def dominates(a: NDArray, b: NDArray) -> NDArray:
    """Nowhere worse and somewhere better, over the last axis."""
    return np.asarray((a <= b).all(axis=-1) & (a < b).any(axis=-1))


def undominated(points: NDArray) -> NDArray:
    """A mask of the first front, without comparing all pairs."""
    kept = np.ones(len(points), bool)
    for place in np.lexsort(points.T):  # a point comes after all that dominate it
        if kept[place]:
            kept &= ~dominates(points[place], points)
    return kept


def ranks(points: NDArray) -> NDArray:
    """Each point's front: 0 if nothing dominates it, 1 if only front 0 does, and so on."""
    beats = dominates(points[:, None], points[None])
    betters = beats.sum(axis=0)
    rank = np.full(len(points), -1)
    while (rank < 0).any():
        front = (betters == 0) & (rank < 0)
        rank[front] = rank.max() + 1
        betters -= beats[front].sum(axis=0)
    return rank


def crowding(front: NDArray) -> NDArray:
    """The mean gap between each point's neighbours, as a share of the range. Ends get infinity."""
    distance = np.zeros(len(front)) if len(front) > 2 else np.full(len(front), np.inf)
    for values in front.T:
        if span := np.ptp(values):
            order = np.argsort(values, kind="stable")
            distance[order[[0, -1]]] = np.inf
            distance[order[1:-1]] += (values[order[2:]] - values[order[:-2]]) / span
    return np.asarray(distance / front.shape[1])


def crowding_by_front(points: NDArray, rank: NDArray) -> NDArray:
    distance = np.empty(len(points))
    for front in np.unique(rank):
        distance[rank == front] = crowding(points[rank == front])
    return distance


def best_first(points: NDArray) -> NDArray:
    """Indices by front, and within a front the least crowded first."""
    rank = ranks(points)
    return np.lexsort((-crowding_by_front(points, rank), rank))


def hypervolume(points: NDArray, reference: NDArray) -> float:
    """The volume that the points dominate, up to `reference`, summed slice by slice."""
    points = points[(points < reference).all(axis=1)]
    if not len(points):
        return 0.0
    if len(reference) == 1:
        return float(reference[0] - points.min())
    points = points[undominated(points)]
    points = points[np.argsort(points[:, -1])]
    depths = np.diff(points[:, -1], append=reference[-1])
    return float(
        sum(
            depth * hypervolume(points[: n + 1, :-1], reference[:-1])
            for n, depth in enumerate(depths)
        )
    )
