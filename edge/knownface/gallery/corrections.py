"""Faces that were mistaken for a person, and must stop matching them."""

import re
import time

from msgspec.structs import replace

from knownface.base.arrays import Floats, distances
from knownface.base.errors import RefusedError
from knownface.gallery import names
from knownface.gallery.records import Gallery, Look, Person, id_of, pack, unpack
from knownface.gallery.store import recogniser_for
from knownface.recognition.profile import Profile
from knownface.recognition.tree import thin

MAX_CORRECTIONS, _MAX_TEMPLATES = 16, 16


def is_own_face(person: Person, templates: Floats, profile: Profile) -> bool:
    """Whether their enrolled samples alone would verify this face."""
    alone = Gallery(profile.signature, [replace(person, learned=[], corrections=[])])
    match = recogniser_for(alone, profile).nearest(templates.mean(axis=0))
    return bool(match and match.sure)


def refute(person: Person, templates: Floats, origin: str, profile: Profile, force: bool = False) -> Look:
    """Record a face that is not this person's."""
    limits, points = profile.limits, profile.features(templates)
    kept = pack(templates[thin(points, _MAX_TEMPLATES)])
    if same := next((correction for correction in person.corrections if correction.id == id_of(kept)), None):
        return same
    if distances(points, profile.features(unpack(person.templates, profile.size))).min() < limits.same_visit / 8:
        raise RefusedError(
            f"that face is among the samples of {person.name!r}; if it should not be, find it with "
            "`knownface people show` and remove it, or enroll them again with --replace",
            "own_sample",
        )
    own = is_own_face(person, templates, profile)
    if own and not force:
        raise RefusedError(
            f"that face matches the samples of {person.name!r} too well to be someone else's, and would shut them out; "
            "give footage of the other person, or --force for a twin",
            "own_face",
        )
    if len(person.corrections) >= MAX_CORRECTIONS:
        raise RefusedError(
            f"{person.name!r} has {MAX_CORRECTIONS} corrections; undo one, or enroll them again from better footage"
        )
    person.corrections.append(Look(id_of(kept), int(time.time()), origin, kept, forced=own))
    person.learned = []  # any of them may have been learned from that face
    return person.corrections[-1]


def forget_name(gallery: Gallery, name: str) -> None:
    """A correction's file is often called after whom it shows, who may be removed in their turn."""
    words = _words(name)
    for person in gallery.people:
        person.corrections = [
            replace(one, origin="(removed)") if words in _words(one.origin) else one for one in person.corrections
        ]


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\s_.,()/-]+", names.key(text)), ""])


def undo(person: Person, correction_id: str) -> None:
    kept = [correction for correction in person.corrections if correction.id != correction_id]
    if len(kept) == len(person.corrections):
        raise RefusedError(f"{person.name!r} has no correction {correction_id!r}; see: knownface people show")
    person.corrections = kept
