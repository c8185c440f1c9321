"""Offline: from people's samples to the memory's weights and each person's radius."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knownface.base.arrays import Floats, unit
from knownface.recognition.memory import Learner, Weights
from knownface.recognition.profile import Profile
from knownface.recognition.region import Threshold, find_thresholds
from knownface.recognition.tree import Edge, spanning_tree, split

_FAMILIAR = 0.01  # share of N; a further prototype that is less novel than this adds nothing


@dataclass(frozen=True)
class Space:
    """Where thresholds are measured: the features themselves, or their leading principal components."""

    profile: Profile
    axes: Floats | None = None  # the gallery's mean, then the components

    def points(self, templates: Floats) -> Floats:
        features = self.profile.features(templates)
        return features if self.axes is None else unit(features @ self.axes.T)


def fit_space(profile: Profile, samples: Sequence[Floats]) -> Space:
    if not profile.pca_share or not samples:
        return Space(profile)
    features = profile.features(np.concatenate(samples))
    centred = features - features.mean(axis=0)
    _, vectors = np.linalg.eigh(centred.T @ centred)
    kept = vectors[:, ::-1][:, : math.ceil(profile.pca_share * (min(features.shape) - 1))]
    # A gallery this small spans so little that strangers would land on top of its people.
    if len(features) < 100:
        return Space(profile)
    return Space(profile, np.linalg.qr(np.column_stack([features.mean(axis=0), kept]))[0].T.astype(np.float32))


def train_memory(profile: Profile, samples: Sequence[Floats], trees: Sequence[list[Edge]]) -> Weights:
    layout = profile.layout
    # Recall slows and blurs once the patterns pass a quarter of the neurons.
    each = max(1, min(profile.prototypes, layout.neurons // 4 // max(len(samples), 1)))
    prototypes = [_prototypes(own, tree, each) for own, tree in zip(samples, trees, strict=True)]
    learner = Learner(layout.neurons, sum(map(len, prototypes)))
    for rank in range(each):
        ranked = [(tag, own[rank]) for tag, own in enumerate(prototypes) if rank < len(own)]
        patterns = np.array([layout.pattern(profile.bits(one), [tag], [tag]) for tag, one in ranked], np.int8)
        # Nobody's first pattern is skipped: its own tag makes it new, even beside a twin's.
        learner.learn_all(patterns, _FAMILIAR if rank else 0.0)
    return learner.weights(0 if profile.settles else layout.neurons - layout.tags, profile.damping)


def _prototypes(samples: Floats, tree: list[Edge], count: int) -> list[Floats]:
    """The means of the tree's branches, largest branch first."""
    labels = split(tree, count)
    return [samples[labels == label].mean(axis=0) for label in np.argsort(-np.bincount(labels), kind="stable")]


def train(
    profile: Profile, samples: Sequence[Floats], refuted: Sequence[Floats], cap: float
) -> tuple[Space, Weights, list[Threshold]]:
    space = fit_space(profile, samples)
    points = [space.points(own) for own in samples]
    trees = [spanning_tree(own) for own in points]
    thresholds = find_thresholds(profile, points, trees, [space.points(r) for r in refuted], cap) if samples else []
    del points  # as large as the gallery, and the memory needs several times that
    return space, train_memory(profile, samples, trees), thresholds
