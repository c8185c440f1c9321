"""Real and synthetic galleries, searched through the memory and exhaustively."""

import copy
import random
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from knownface.base.arrays import Floats, unit
from knownface.base.settings import GallerySettings, ProfileName, Settings
from knownface.gallery.records import Gallery, Person, Sample, pack
from knownface.gallery.store import recogniser_for, trained
from knownface.recognition.presets import profile_for
from knownface.recognition.recogniser import Match, Recogniser
from knownface.vision.models import FaceModels, open_models
from knownface_tools.evaluation.cache import remembering
from knownface_tools.evaluation.dataset import pool, read_sets
from knownface_tools.evaluation.trial import Trial

_SIZES = (10, 100, 140)
_TRAITS = 48  # few enough that, as with faces, a large gallery holds near neighbours
# In units of what sets a person apart: what all faces share, and how much samples and later probes stray.
_SPREADS = {"standard": (0.3, 0.4, 1.0), "paper": (1.2, 0.25, 0.3)}


def exhaustive(memory: Recogniser, overruled: list[Match]) -> Recogniser:
    """Plain nearest neighbour, under the same radii. It notes each name that the memory would have withheld."""

    def match(probe: Floats, potentials: Floats, clarity: float) -> Match | None:
        found = memory.nearest(probe, clarity=clarity)
        if found and found.accepted and not memory.match(probe, potentials).accepted:
            overruled.append(found)
        return found

    searching = copy.copy(memory)
    searching.match = match
    return searching


def real(footage: Path, profile: ProfileName, models: FaceModels | None = None) -> list[Counter[str]]:
    """Each gallery is a seeded draw of people. Everyone else's visits are strangers'."""
    dataset, models, rows = pool(footage, read_sets(footage)), models or remembering(open_models(Settings(profile))), []
    order = random.Random(0).sample(dataset.people, len(dataset.people))
    for size in sorted({min(size, len(order)) for size in _SIZES}):
        drawn = replace(dataset, enrollments=[entry for entry in dataset.enrollments if entry[0] in order[:size]])
        trial = Trial(drawn, Settings(profile, gallery=GallerySettings(size)), models)
        row = Counter(people=len(trial.everyone.people))
        for visit in dataset.visits:
            overruled: list[Match] = []
            by_all = trial.play(exhaustive(trial.everyone, overruled), visit.path).named_at
            # Until the memory withholds a name, the visit takes the same course either way.
            by_memory = trial.play(trial.everyone, visit.path).named_at if overruled else by_all
            row["visits"] += visit.person in order[:size]
            for search, names in (("memory", by_memory), ("all", by_all)):
                row[f"named_by_{search}"] += list(names) == [visit.person]
                row[f"wrong_by_{search}"] += any(name != visit.person for name in names)
        rows.append(row)
    return rows


def synthetic_gallery(settings: Settings) -> tuple[Gallery, Floats]:
    """A full gallery of random vectors, which are not faces, and one probe of each person."""
    profile, chance = profile_for(settings), np.random.default_rng(0)
    people, samples = settings.gallery.capacity, settings.gallery.samples
    shared, sample_spread, probe_spread = _SPREADS[settings.profile]
    axes = np.linalg.qr(chance.normal(size=(profile.size, _TRAITS)))[0].T
    centres = unit(chance.normal(size=(people, 1, _TRAITS))) @ axes + shared * unit(chance.normal(size=profile.size))

    def views(count: int, spread: float) -> Floats:
        vectors = centres + spread * unit(chance.normal(size=(people, count, profile.size)))
        return unit(vectors if profile.rotated else np.sign(vectors)).astype(np.float32)

    listed = [Sample(f"{n:08x}", 0, "synthetic") for n in range(samples)]
    persons = [
        Person(f"{n:016x}", str(n), 0, "", listed, pack(own)) for n, own in enumerate(views(samples, sample_spread))
    ]
    return Gallery(profile.signature, persons), views(1, probe_spread)[:, 0]


def synthetic(profile: ProfileName, size: int) -> dict[str, Any]:
    settings = Settings(profile, gallery=GallerySettings(size))
    profile, (gallery, probes) = profile_for(settings), synthetic_gallery(settings)
    started = time.process_time()
    gallery.trained = trained(gallery, profile)
    training_s = time.process_time() - started
    memory = recogniser_for(gallery, profile)
    started = time.process_time()
    nominated = [memory.identify(probe) for probe in probes]
    recall_s = time.process_time() - started
    searched = [memory.nearest(probe) for probe in probes]
    held = memory.weights.matrix.nbytes + memory.anchors.nbytes + sum(person.samples.nbytes for person in memory.people)
    return {
        "people": size,
        "neurons": profile.layout.neurons,
        "right_by_memory": _right(nominated),
        "right_by_all": _right(searched),
        "weights_MB": memory.weights.matrix.nbytes / 1e6,
        "with_samples_MB": held / 1e6,
        "file_MB": len(msgspec.msgpack.encode(gallery)) / 1e6,
        "training_s": training_s,
        "ms_a_probe": 1000 * recall_s / size,
    }


def _right(matches: list[Match | None]) -> int:
    return sum(match is not None and match.nominated and match.person.name == str(n) for n, match in enumerate(matches))
