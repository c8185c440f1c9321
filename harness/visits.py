"""A long run of visits to a gallery that learns, beside the same gallery as it was enrolled."""

import random
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from harness.stills import enrolled, families, owners, population, template_of
from knownface.base.arrays import Image
from knownface.capture.footage import read_photo
from knownface.gallery.learning import Lesson, learn
from knownface.gallery.store import recogniser_for, trained
from knownface.vision.models import FaceModels

_PEOPLE_OF_EACH_KIND = 40
Visitors = list[tuple[str | None, Path]]  # each with their own name, if they are enrolled


def learning_run(models: FaceModels, stills: Path, visits: int = 1000, seed: int = 0) -> Counter[str]:
    """Half the visits are by owners, and half by the strangers who are most like them. Any visit may teach."""
    chance = random.Random(seed)
    people, insiders, outsiders = _cast(models, stills, chance)
    gallery, original = enrolled(models, people)
    profile, learning, counts = original.profile, original, Counter[str]()
    gallery.trained = trained(gallery, profile)
    while counts["visits"] < visits:
        name, photo = chance.choice(chance.choice([insiders, outsiders]))
        if (face := template_of(models, _another_day(read_photo(photo), chance))) is None:
            continue
        before, now = original.identify(face), learning.identify(face)
        counts["visits"] += 1
        counts["owners' visits"] += name is not None
        for when, match in (("as enrolled", before), ("with learning", now)):
            counts[f"owners named {when}"] += match.accepted and match.person.name == name
            counts[f"others named {when}"] += match.accepted and match.person.name != name
        kept_out = before.distance > before.radius + profile.limits.margin
        counts["let in from beyond a margin"] += now.accepted and kept_out
        if now.sure and learn(gallery, profile, [Lesson(now.person.id, face)]):
            counts["looks learned"] += 1
            learning = recogniser_for(gallery, profile)
    return counts


def _cast(models: FaceModels, stills: Path, chance: random.Random) -> tuple[dict[str, list[Path]], Visitors, Visitors]:
    """Adults with their nearest stranger among several hundred, and parents with their child."""
    adults = owners(stills, photos_each=1)
    people = dict(chance.sample(sorted(adults.enroll.items()), _PEOPLE_OF_EACH_KIND))
    insiders = [(name, photo) for name, photo in adults.probes if name in people]
    crowd = {photo: template_of(models, read_photo(photo)) for photo in population(stills, "adults", fitted=False)}
    crowd = {photo: face for photo, face in crowd.items() if face is not None}
    likeness = enrolled(models, people)[1].anchors @ np.array(list(crowd.values())).T
    outsiders: Visitors = [(None, list(crowd)[nearest]) for nearest in likeness.argmax(axis=1)]
    for family in chance.sample(families(stills), _PEOPLE_OF_EACH_KIND):
        people |= family.enroll
        insiders += [(name, photos[0]) for name, photos in family.enroll.items()]
        outsiders += family.probes
    return people, insiders, outsiders


def _another_day(picture: Image, chance: random.Random) -> Image:
    """The same photo, perhaps mirrored, with light from one side and less detail."""
    picture = cv2.flip(picture, 1) if chance.random() < 0.5 else picture
    light = np.linspace(chance.uniform(0.4, 1.2), chance.uniform(0.4, 1.2), picture.shape[1])[:, None]
    return cv2.GaussianBlur((picture * light).clip(0, 255).astype(np.uint8), (0, 0), chance.uniform(0.1, 1.0))
