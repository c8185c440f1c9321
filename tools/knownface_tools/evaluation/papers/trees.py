"""The second paper's tables: thresholds from spanning trees, on the PCA of Fourier magnitudes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from knownface.base.arrays import Floats, Ints, distances
from knownface.base.settings import PaperSettings, Settings
from knownface.recognition.presets import profile_for
from knownface.recognition.region import find_thresholds
from knownface.recognition.training import fit_space
from knownface.recognition.tree import spanning_tree
from knownface_tools.evaluation.dataset import Dataset
from knownface_tools.evaluation.papers.frames import DIFFERENT_FOOTAGE, Frames
from knownface_tools.evaluation.rates import Rate, tally, z_test
from knownface_tools.evaluation.report import Table

NOBODY = -1

_VARIANT = PaperSettings(space="fourier")
_PEOPLE, _LEARNED, _TESTED = 20, 10, 30  # people in a gallery; frames a person
_CLOSED_SHARE, _OPEN_SHARE = 0.9, 0.6  # of the eigenvectors
_ORDERS: dict[str, Callable[[Floats], Floats]] = {
    "ordered": lambda own: own[:_LEARNED],
    "unordered": lambda own: own[np.unique(np.linspace(0, len(own) - 1, _LEARNED).round().astype(int))],
}


@dataclass(frozen=True)
class Distances:
    """From each probe, a row, to each person, a column."""

    rho: Floats  # to their nearest sample
    to_mean: Floats
    xi: Floats  # each person's longest edge, exactly as published
    radius: Floats  # as the paper profile would set it


def among(fits: Floats, scores: Floats) -> Ints:
    """For each probe, the person with the least score among those whose `fits` is not negative."""
    return np.where((fits >= 0).any(axis=1), np.where(fits >= 0, scores, np.inf).argmin(axis=1), NOBODY)


_BASELINE = "nearest neighbour"
# Each method, with its published closed-set and open-set figures.
_METHODS: dict[str, tuple[Callable[[Distances], Ints], str, str]] = {
    _BASELINE: (lambda d: d.rho.argmin(axis=1), "91%, 94%", "0%"),
    "nearest mean": (lambda d: d.to_mean.argmin(axis=1), "92%, 93.5%", "-"),
    "xi, then neighbour": (lambda d: among(d.xi - d.rho, d.rho), "95%, 97%; z 8.3", "97% to 99%"),
    "xi, then mean": (lambda d: among(d.xi - d.rho, d.to_mean), "-", "-"),
    "knownface's radius": (lambda d: among(d.radius - d.rho, d.rho), "-", "-"),
}


def measure(samples: list[Floats], probes: Floats, share: float) -> Distances:
    profile = replace(profile_for(Settings("paper", paper=_VARIANT)), pca_share=share)
    space = fit_space(profile, samples)
    points, probes = [space.points(own) for own in samples], space.points(probes)
    trees = [spanning_tree(own) for own in points]
    thresholds = find_thresholds(profile, points, trees, [own[:0] for own in points], profile.limits.cap)
    return Distances(
        rho=np.column_stack([distances(probes, own).min(axis=1) for own in points]),
        to_mean=np.column_stack([np.linalg.norm(probes - own.mean(axis=0), axis=1) for own in points]),
        xi=np.array([max((edge.length for edge in tree), default=0.0) for tree in trees]),
        radius=np.array([threshold.radius for threshold in thresholds]),
    )


def _answers(sets: list[Dataset], frames: Frames, order: str, closed: bool) -> dict[str, list[tuple[int, int]]]:
    """By method: the truth and the answer for each frame."""
    answers: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for one in sets:
        people = one.people[: _PEOPLE if closed else 2 * _PEOPLE]
        learn, test = frames.of(one.part(people), _VARIANT)
        known = [name for name in (people if closed else people[: (len(people) + 1) // 2]) if name in learn]
        test = {name: own[:_TESTED] for name, own in test.items() if name in known or not closed}
        if not (known and test):
            continue
        truth = [known.index(name) if name in known else NOBODY for name, own in test.items() for _ in own]
        samples = [_ORDERS[order](learn[name]) for name in known]
        found = measure(samples, np.concatenate(list(test.values())), _CLOSED_SHARE if closed else _OPEN_SHARE)
        for method, (choose, _, _) in _METHODS.items():
            chosen = choose(found)
            chosen = np.where(chosen == NOBODY, found.rho.argmin(axis=1), chosen) if closed else chosen
            answers[method] += zip(truth, chosen.tolist(), strict=True)
    return answers


def _right(answers: list[tuple[int, int]], strangers: bool) -> Rate:
    return tally(truth == chosen for truth, chosen in answers if (truth == NOBODY) is strangers)


def tables(sets: list[Dataset], frames: Frames) -> list[Table]:
    closed_rows, open_rows = [], []
    for order in _ORDERS:
        closed, opened = (_answers(sets, frames, order, closed) for closed in (True, False))
        for method, (_, published_closed, published_open) in _METHODS.items():
            row = {"frames": order, "method": method}
            right, refused = _right(closed[method], False), _right(opened[method], True)
            z_closed = round(z_test(right, _right(closed[_BASELINE], False)), 2)
            z_open = round(z_test(refused, _right(opened[_BASELINE], True)), 2)
            closed_rows.append(row | {"right": right, "z": z_closed, "published": published_closed})
            counts = {"owners_right": _right(opened[method], False), "strangers_refused": refused}
            open_rows.append(row | counts | {"z": z_open, "published": published_open})
    closed_note = (
        f"Up to {_PEOPLE} people from each set, without other-day visits; {_LEARNED} frames of each are learned (the "
        f"first, or evenly spaced) and up to {_TESTED} tested. xi is the radius as published. A frame inside no radius "
        "goes to the nearest neighbour. z compares with that method, as the paper's does. The published figures are "
        f"for head turns, then speech. {DIFFERENT_FOOTAGE}"
    )
    open_note = (
        f"Of up to {2 * _PEOPLE} people from each set, the second half are strangers. The published figures appear to "
        f"count strangers refused, and z compares that with nearest neighbour. {DIFFERENT_FOOTAGE}"
    )
    return [
        Table("Second paper: closed set, frame by frame", closed_note, closed_rows),
        Table("Second paper: open set, frame by frame", open_note, open_rows),
    ]
