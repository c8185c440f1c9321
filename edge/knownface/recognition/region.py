"""A person's accept region: balls around anchors, which are means along their spanning tree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knownface.base.arrays import Floats, Ints, distances, unit
from knownface.recognition.profile import Profile
from knownface.recognition.tree import Edge, branches, spanning_tree, xi

_NEIGHBOURS = 8  # people with the nearest means, among whom a person's look-alike is sought
_NOISE = 0.04  # twice the deviation of one face's crowding; a probe may show that a person's was this much too high


@dataclass(frozen=True)
class Threshold:
    xi: float
    radius: float
    decided_by: str  # "tree", "cap", "crowding", "look-alike" or "correction"
    neighbour: int | None  # the nearest other person's tag
    gap: float | None  # the distance to them
    crowding: float | None
    members: bytes  # which samples make up each anchor


def _members(profile: Profile, tree: list[Edge]) -> bytes:
    """For each anchor, which samples it is the mean of, as packed bits. The first is the largest branch, whole.

    The tree is cut wherever an edge is unlike the others, so that separate looks stay apart. Each sample is then
    averaged with those within two edges of it, which cancels what is particular to one view.
    """
    longest = min(xi(tree) or math.inf, profile.limits.same_person)
    joined = np.eye(len(tree) + 1, dtype=np.float32)
    for edge in tree:
        joined[edge.parent, edge.child] = joined[edge.child, edge.parent] = edge.length <= longest
    labels = branches(tree, longest)
    rows = np.packbits([labels == np.bincount(labels).argmax(), labels >= 0, *(joined @ joined > 0)], axis=1)
    return b"".join(dict.fromkeys(map(bytes, rows)))


def anchors_of(profile: Profile, points: Floats, members: bytes = b"") -> Floats:
    """What a probe is measured against. The paper's bits have no meaningful mean, so there it is the samples."""
    if profile.crowd is None:
        return points
    packed = np.frombuffer(members or _members(profile, spanning_tree(points)), np.uint8)
    return unit(np.unpackbits(packed.reshape(-1, -(-len(points) // 8)), axis=1, count=len(points)) @ points)


def cut_between(profile: Profile, point: Floats, anchors: Floats) -> float:
    """What crowding takes off the cap. Both faces count: a child is often near a parent whose own face is rare."""
    if not (crowd := profile.crowd):
        return 0.0
    return crowd.cut(float(crowd.crowding(np.stack([point, anchors[(anchors @ point).argmax()]])).mean()))


def people_among(profile: Profile, points: Floats, photos: bool) -> Ints:
    """Number views by whose they are: chain them into visits, then join visits by their means, which are less noisy.

    `photos` may be years apart, so a face that is not a common one is given more room, and is joined to the mean of
    those that agree.
    """
    limits = profile.limits
    labels, limit = branches(spanning_tree(points), limits.same_visit), limits.same_person - limits.margin
    if crowd := profile.crowd if photos else None:
        limit += max(0.0, 2 * limits.margin - crowd.cut(float(crowd.crowding(points).mean())) / 2)
    while True:
        means = unit(np.array([points[labels == label].mean(axis=0) for label in range(labels.max() + 1)]))
        labels = branches(spanning_tree(means), limit)[labels]
        if not crowd or labels.max() + 1 == len(means):
            return labels


def apart(profile: Profile, point: Floats, samples: Floats) -> tuple[float, float]:
    """The distance to the region of these samples, and what crowding takes off the cap there."""
    anchors = anchors_of(profile, samples)
    return float(distances(point, anchors).min()), cut_between(profile, point, anchors)


def unsupported(profile: Profile, points: Floats, cap: float, known: Floats | None = None) -> list[int]:
    """The samples of each visit that all the others, with those `known` already, would not name under this cap."""
    cut = profile.crowd.cut(float(profile.crowd.crowding(points).mean())) if profile.crowd else 0.0
    visits, found = branches(spanning_tree(points), profile.limits.same_visit - cut), list[int]()
    for visit in range(visits.max() + 1):
        own = visits == visit
        others = points[~own] if known is None else np.concatenate([known, points[~own]])
        if own.sum() <= len(others) and sum(apart(profile, unit(points[own].mean(axis=0)), others)) > cap:
            found += np.flatnonzero(own).tolist()
    return found


def strays(profile: Profile, points: Floats) -> list[int]:
    """The samples that are too far from most of the others to be of the same person."""
    if len(points) == 1:
        return []
    labels = people_among(profile, points, photos=True)
    if labels.any() or not profile.crowd:
        return [int(sample) for sample in np.flatnonzero(labels != np.bincount(labels).argmax())]
    # That gave a common face as much room as any, and two small children fit in it.
    return unsupported(profile, points, profile.limits.same_person + 2 * profile.limits.margin)


def find_thresholds(
    profile: Profile, points: Sequence[Floats], trees: Sequence[list[Edge]], refuted: Sequence[Floats], cap: float
) -> list[Threshold]:
    """Each radius is the least of its bounds; docs/recognition.md gives them."""
    limits, crowd = profile.limits, profile.crowd
    floor = limits.same_visit * 2 / 3  # inside this, the lead over the other face decides
    members = [_members(profile, tree) if crowd else b"" for tree in trees]
    anchors = [anchors_of(profile, own, bits) for own, bits in zip(points, members, strict=True)]
    means = unit(np.array([own.mean(axis=0) for own in points]))
    thresholds = []
    for tag, (own, tree) in enumerate(zip(anchors, trees, strict=True)):
        others = [int(other) for other in np.argsort(-(means @ means[tag]))[: _NEIGHBOURS + 1] if other != tag]
        neighbour = max(others, key=lambda other: (own @ anchors[other].T).max(), default=None)
        gap = None if neighbour is None else float(distances(own, anchors[neighbour]).min())
        bounds, crowding = {"tree": by_tree(profile, tree, len(points)), "cap": cap}, None
        if crowd:
            crowding = float(crowd.crowding(own[0]))  # of the main branch, so that no stray sample widens the radius
            bounds["crowding"] = max(0.0, cap - crowd.cut(crowding - _NOISE))
        if gap is not None:
            bounds["look-alike"] = max(floor, gap - limits.margin)
        if len(refuted[tag]):
            bounds["correction"] = max(floor, float(distances(own, refuted[tag]).min()) - 2 * limits.margin)
        decided_by = min(bounds, key=bounds.__getitem__)
        thresholds.append(Threshold(xi(tree), bounds[decided_by], decided_by, neighbour, gap, crowding, members[tag]))
    return thresholds


def by_tree(profile: Profile, tree: list[Edge], people: int) -> float:
    """Room for the drift between days, and for what is unsure about the anchor."""
    limits, spread = profile.limits, xi(tree)
    if profile.crowd is None:
        return math.hypot(spread, limits.drift)
    if len(tree) < 3:
        return math.inf  # too few samples to tell how sure their mean is
    tightened = limits.cap - limits.cap_for(people)
    return math.hypot(spread / math.sqrt(len(tree) + 1), limits.drift) - tightened
