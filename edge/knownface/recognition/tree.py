"""Euclidean minimum spanning trees of unit vectors."""

from typing import NamedTuple

import numpy as np

from knownface.base.arrays import Floats, Ints, distances


class Edge(NamedTuple):
    length: float
    parent: int
    child: int


def spanning_tree(points: Floats) -> list[Edge]:
    """Prim's algorithm. A parent always comes before its children."""
    table = distances(points, points)
    best, parents = table[0].copy(), np.zeros(len(points), int)
    edges, child = [], 0
    for _ in range(len(points) - 1):
        table[:, child] = best[child] = np.inf
        child = int(best.argmin())
        edges.append(Edge(float(best[child]), int(parents[child]), child))
        parents[table[child] < best] = child
        np.minimum(best, table[child], out=best)
    return edges


def branches(tree: list[Edge], longest: float) -> Ints:
    """Cut every edge longer than this, and number the points by the branch that they end up in."""
    labels, count = np.zeros(len(tree) + 1, int), 0
    for edge in tree:
        count += edge.length > longest
        labels[edge.child] = count if edge.length > longest else labels[edge.parent]
    return labels


def split(tree: list[Edge], parts: int) -> Ints:
    """Cut the longest edges, to leave at most this many branches."""
    lengths = sorted((edge.length for edge in tree), reverse=True)
    return branches(tree, lengths[parts - 1] if parts <= len(lengths) else -1.0)


def xi(tree: list[Edge]) -> float:
    """The longest edge, once outlying ones are cut, so that one poor sample cannot widen a radius."""
    if len(tree) < 3:
        return 0.0  # too few edges to tell an outlier from the rule
    lengths = sorted(edge.length for edge in tree)
    return max(length for length in lengths if length <= 1.5 * lengths[(len(lengths) - 1) // 2])


def thin(points: Floats, count: int) -> Ints:
    """The indices of `count` points that cover the rest: of the closest pair, the earlier one goes first."""
    table = distances(points, points)
    np.fill_diagonal(table, np.inf)
    kept = np.ones(len(points), bool)
    for _ in range(len(points) - count):
        redundant = min(divmod(int(table.argmin()), len(points)))
        table[redundant] = table[:, redundant] = np.inf
        kept[redundant] = False
    return np.flatnonzero(kept)
