"""The first paper's table: what the memory alone makes of each frame. Gorodnichy, CRV 2005."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from knownface.base.arrays import Floats
from knownface.base.settings import GallerySettings, PaperSettings, Settings
from knownface.recognition.presets import profile_for
from knownface.recognition.profile import Profile
from knownface.recognition.training import train_memory
from knownface.recognition.tree import spanning_tree, thin
from knownface_tools.evaluation.dataset import Dataset
from knownface_tools.evaluation.papers import rules
from knownface_tools.evaluation.papers.frames import DIFFERENT_FOOTAGE, Frames
from knownface_tools.evaluation.rates import Rate, rate, z_test
from knownface_tools.evaluation.report import Table
from knownface_tools.evaluation.trial import progress

GALLERY = GallerySettings(capacity=11)  # ten people and a stranger
OUTCOMES = ("S10", "S11", "S01", "S00", "S02")

_BASIC = PaperSettings(undo_rotation=False)
# How each variant differs from the basic one, and its published counts.
_VARIANTS: dict[str, tuple[dict[str, Any], tuple[int, ...]]] = {
    "basic": ({}, (1972, 24, 82, 318, 25)),
    "D = 1": ({"damping": 1.0}, (1941, 34, 46, 359, 31)),
    "local binarisation": ({"binarisation": "local"}, (1821, 28, 88, 555, 19)),
    "intensity only": ({"gradients": False}, (1447, 146, 258, 527, 43)),
    "rotation undone": ({"undo_rotation": True}, (1984, 20, 83, 310, 24)),
    "shifted up a row": ({"shift_rows": -1}, (1964, 25, 84, 321, 23)),
    "26x26": ({"face_px": 26}, (1971, 24, 81, 325, 20)),
    "borders trimmed": ({"trim": True}, (1562, 24, 82, 318, 25)),
    "10 void neurons": ({"void_neurons": 10}, (1976, 23, 81, 316, 23)),
}
_PUBLISHED_STRANGER = (0, 1, 70, 112, 15)


def outcome(potentials: Floats, tag: int | None) -> str:
    """S, then whether the right tag fired, then how many others did: 0, 1, or 2 for several."""
    right = tag is not None and bool(potentials[tag] > 0)
    return f"S{right:d}{min(int((potentials > 0).sum()) - right, 1 if right else 2)}"


class _Experiment:
    """One set: its first people are learned, and the last of them is kept back as the stranger."""

    def __init__(self, dataset: Dataset, frames: Frames, variant: PaperSettings) -> None:
        self.profile = _profile(variant)
        people = dataset.people[: GALLERY.capacity]
        learn, test = frames.of(dataset.part(people), variant)
        known = [name for name in people[: max(len(people) - 1, 1)] if name in learn]
        self._samples = [learn[name][thin(learn[name], GALLERY.samples)] for name in known]
        probes = [(name, template) for name, own in test.items() for template in own] if known else []
        self.tags = [known.index(name) if name in known else None for name, _ in probes]
        self._states = [self.profile.layout.pattern(self.profile.bits(template)) for _, template in probes]

    def as_on_the_device(self) -> Iterator[tuple[int | None, str]]:
        weights = train_memory(self.profile, self._samples, [spanning_tree(own) for own in self._samples])
        return self._score(np.array([weights.settle(state)[1] for state in self._states], float))

    def with_rule(self, rule: str) -> Iterator[tuple[int | None, str]]:
        layout, bits = self.profile.layout, self.profile.bits
        # People take turns, or Widrow-Hoff would remember only the last.
        turns = sorted((rank, tag) for tag, own in enumerate(self._samples) for rank in range(len(own)))
        patterns = np.array([layout.pattern(bits(self._samples[tag][rank]), [tag]) for rank, tag in turns], np.float32)
        states = np.array(self._states, np.float32)
        return self._score(rules.recall(rules.RULES[rule](patterns), states, self.profile.damping))

    def _score(self, sums: Floats) -> Iterator[tuple[int | None, str]]:
        potentials = sums[:, -GALLERY.capacity :][:, : len(self._samples)]
        return ((tag, outcome(own, tag)) for own, tag in zip(potentials, self.tags, strict=True))


def tables(sets: list[Dataset], frames: Frames) -> list[Table]:
    rows = []
    for name, (changes, published) in progress(_VARIANTS.items(), "the first paper"):
        variant = replace(_BASIC, **changes)
        results = [r for e in _experiments(sets, frames, variant) for r in e.as_on_the_device()]
        neurons = _profile(variant).layout.neurons
        rows.append({"variant": name, "N": neurons} | _beside(_counts(results), published))
        if not changes:
            strangers = _counts(results, known=False)
            rows.append(
                {"variant": "basic, the stranger", "N": neurons} | _beside(strangers, _PUBLISHED_STRANGER, "S00")
            )
    note = (
        "Frames in which fired: S10 only the right tag, S11 it and others, S01 one wrong tag, S00 none, S02 several "
        "wrong. Up to ten people and a stranger from each set, without other-day visits. z compares the shares that "
        "are right: S10, or S00 for a stranger. The published S10 for trimmed borders is as printed. "
        + DIFFERENT_FOOTAGE
    )
    return [Table("First paper: the memory alone, frame by frame", note, rows), _rules(sets, frames)]


def _rules(sets: list[Dataset], frames: Frames) -> Table:
    results: dict[str, list[tuple[int | None, str]]] = defaultdict(list)
    for experiment in _experiments(sets, frames, _BASIC):
        for rule in progress(rules.RULES, "learning rules"):
            results[rule] += experiment.with_rule(rule)
    counts = {rule: _counts(results[rule]) for rule in rules.RULES}
    floats = next(iter(counts.values()))
    rows = [{"weights": rule} | _columns(own, floats) for rule, own in counts.items()]
    note = (
        "The basic variant, with every sample learned. z compares S10 with the first row. The paper gives no figures "
        "for these: it argues against Hebb and Widrow-Hoff, and found one byte a weight too little."
    )
    return Table("First paper: learning rules and weights", note, rows)


def _profile(variant: PaperSettings) -> Profile:
    return profile_for(Settings("paper", gallery=GALLERY, paper=variant))


def _experiments(sets: list[Dataset], frames: Frames, variant: PaperSettings) -> list[_Experiment]:
    return [experiment for one in sets if (experiment := _Experiment(one, frames, variant)).tags]


def _counts(results: list[tuple[int | None, str]], known: bool = True) -> list[int]:
    counted = Counter(found for tag, found in results if (tag is not None) is known)
    return [counted[name] for name in OUTCOMES]


def _right(counts: Sequence[int], right: str = "S10") -> Rate:
    return rate(counts[OUTCOMES.index(right)], sum(counts))


def _columns(counts: Sequence[int], other: Sequence[int], right: str = "S10") -> dict[str, Any]:
    own = _right(counts, right)
    shares = {"right": f"{own.share:.1%}" if own.of else "-", "z": round(z_test(own, _right(other, right)), 2)}
    return dict(zip(OUTCOMES, counts, strict=True)) | shares


def _beside(counts: Sequence[int], published: Sequence[int], right: str = "S10") -> dict[str, Any]:
    printed = f"{' '.join(map(str, published))} ({_right(published, right).share:.1%})"
    return _columns(counts, published, right) | {"published": printed}
