"""Cuts between an owner's photo and the face that is most like it, played against the real pipeline and challenge."""

import math
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness.actors import Alternator, Follower, drawn_stills, stills_of
from harness.slow_board import BOARDS, SlowBoard
from harness.stills import enrolled, families, owners, population, template_of
from knownface.base.arrays import Image
from knownface.base.settings import PromptSettings, Settings
from knownface.capture.footage import read_photo
from knownface.control.access import AccessControl
from knownface.gallery.learning import LessonPicker
from knownface.proof.cooldown import Cooldown
from knownface.recognition.recogniser import Recogniser
from knownface.vision.models import FaceModels

KNOWN_RHYTHM = [0.3, 0.2, 0.1, 0.2, 0.1]  # it moves an anchor that takes in every view


@dataclass(frozen=True)
class Pair:
    label: str
    recogniser: Recogniser  # it knows the owner alone
    photo: Image  # the owner's
    stills: dict[int, Image]  # the other person's, by angle


@dataclass
class Outcome:
    named: bool = False
    prompted: bool = False  # asked to turn
    verified: bool = False
    learned: bool = False
    kept_s: float = 0.0  # the longest that a face in view had the name after the photo had gone


def random_rhythm(chance: random.Random, first_s: tuple[float, float] = (0.3, 1.8)) -> list[float]:
    """The photo for a time within `first_s`, and then cuts from one frame to nearly a second."""
    cuts = [chance.choice((0.05, 0.1, 0.1, 0.2, 0.2, 0.3, 0.5, 0.8)) for _ in range(2 * chance.randint(1, 5))]
    return [chance.uniform(*first_s), *cuts]


def play(models: FaceModels, pair: Pair, rhythm: list[float], board: str, seed: int, challenge: bool) -> Outcome:
    """With the rhythm [0], the other person comes alone."""
    chance, slow, outcome = random.Random(seed), SlowBoard(models, BOARDS[board]), Outcome()
    actor = Alternator(pair.photo, Follower(pair.stills, chance), rhythm, chance)
    pipeline = slow.pipeline(pair.recogniser)
    settings = Settings(prompts=PromptSettings(on_arrival=challenge))
    access, picker = AccessControl(settings, pipeline, Cooldown({}, 0), chance=chance), LessonPicker(pipeline)
    unseen_s = stepped_at = 0.0  # since the photo was last shown, how long the detector has found no face
    for taken_at in slow.frames(pipeline, sum(rhythm) + 9):
        on_a_face = any(track.person and track.in_view for track in pipeline.tracks)
        for event in access.step(actor.frame(taken_at, access.prover.cue), slow.t):
            outcome.named |= event.type == "arrived"
            outcome.prompted |= event.prompt in ("left", "right")
            outcome.verified |= event.type == "verified"
            outcome.learned |= bool(picker.step(event))
        has_name = any(track.person for track in pipeline.tracks)
        unseen_s = 0.0 if actor.photo_at == taken_at else unseen_s + (not on_a_face) * (slow.t - stepped_at)
        stepped_at = slow.t
        if on_a_face:
            outcome.kept_s = max(outcome.kept_s, slow.t - actor.photo_at - unseen_s)
        if outcome.verified or (slow.t > sum(rhythm) + 1.5 and not (has_name and challenge)):
            break
    outcome.learned |= any(picker.step(event) for event in pipeline.finish())
    return outcome


def pair_of(models: FaceModels, enroll: list[Path], photo: Path, other: Path) -> Pair:
    """`other` is a folder of stills, or one photo."""
    stills = stills_of(other, models) if other.is_dir() else drawn_stills(read_photo(other), models)
    return Pair(
        f"{'/'.join(photo.parts[-2:])} and {'/'.join(other.parts[-2:])}",
        enrolled(models, {"Owner": enroll})[1],
        read_photo(photo),
        stills,
    )


def nearest_pairs(models: FaceModels, footage: Path, each: int) -> list[Pair]:
    """The nearest of three kinds: parent and child, two adults, and an adult and someone whose turns were filmed.

    In the second kind, the photo that is shown is not the enrolled one.
    """
    stills = footage.parent / "stills"
    crowd = population(stills, "adults", fitted=False)
    kin = [(*family.enroll.values(), family.probes[0][1]) for family in families(stills)]
    sitting = owners(stills, photos_each=3)
    turners = sorted(footage.glob("turns/pose*"))
    faces: dict[Path, np.ndarray | None] = {}

    def gap(one: Path, other: Path) -> float:
        for path in (one, other):
            if path not in faces:
                faces[path] = template_of(models, read_photo(path / "pan+00.png" if path.is_dir() else path))
        return math.inf if faces[one] is None or faces[other] is None else -float(faces[one] @ faces[other])

    kinds = (
        [(parent, parent[0], child) for parent, child in kin],
        [(sitting.enroll[name], photo, other) for name, photo in sitting.probes for other in crowd],
        [([photo], photo, turner) for photo in crowd for turner in turners],
    )
    return [pair_of(models, *one) for kind in kinds for one in sorted(kind, key=lambda one: gap(*one[1:]))[:each]]
