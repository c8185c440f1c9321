"""The changes that a gallery allows. Each checks everything before it alters anything."""

import re
import time

import numpy as np

from knownface.base.arrays import Floats, distances
from knownface.base.errors import RefusedError, RemovedError
from knownface.gallery import names
from knownface.gallery.records import FaceSamples, Gallery, Look, Person, Sample, id_of, new_id, pack, unpack
from knownface.gallery.store import Store
from knownface.recognition.profile import Profile
from knownface.recognition.tree import thin

MAX_REMOVED = 50_000
MAX_REFUTED = 16


def templates_of(looks: FaceSamples, profile: Profile) -> Floats:
    if looks.signature != profile.signature:
        raise RefusedError(
            f"these templates were made for the profile {looks.signature!r}, and the gallery is {profile.signature!r}; "
            "make them again with the same profile"
        )
    if len(looks.templates) != 2 * profile.size * len(looks.origins):
        raise RefusedError("the templates have the wrong size; make them again with this release of knownface")
    templates = unpack(looks.templates, profile.size)
    if not np.allclose(np.linalg.norm(templates[:, profile.features_from :], axis=1), 1, atol=0.01):
        raise RefusedError("the templates are not unit vectors; make them again with this release of knownface")
    return templates


def check_room(gallery: Gallery, store: Store, name: str) -> None:
    capacity = store.home.settings.gallery.capacity
    if len(gallery.people) >= capacity and not gallery.get(name):
        raise RefusedError(f"the gallery is full ({capacity} people); remove someone, or raise gallery.capacity")


def enroll(
    gallery: Gallery,
    store: Store,
    name: str,
    looks: FaceSamples,
    actor: str,
    *,
    replace: bool = False,
    force: bool = False,
    id: str | None = None,
) -> Person:
    """Add a person, or more looks of one."""
    name, profile = names.clean(name), store.profile
    new = templates_of(looks, profile)
    if id in gallery.removed:
        raise RefusedError("that person has been removed; enroll them afresh")
    person = gallery.get(id or name)
    if person is None:
        _check_free(gallery, name)
        check_room(gallery, store, name)
    if not force:
        _check_whose(gallery, profile, new, person, replace)
    now = int(time.time())
    if person is None:
        person = Person(id or new_id(), name, now, actor)
        gallery.people.append(person)
    elif replace:
        person.samples, person.templates = [], b""
    # A sample's id follows from its template, so that enrolling the same footage twice changes nothing.
    rows = dict(zip(person.samples, unpack(person.templates, profile.size), strict=True))
    ids = {sample.id for sample in person.samples}
    for template, origin in zip(new, looks.origins, strict=True):
        if (sample_id := id_of(pack(template))) not in ids:
            ids.add(sample_id)
            rows[Sample(sample_id, now, origin)] = template
    samples, templates = list(rows), np.array(list(rows.values()))
    kept = thin(profile.features(templates), store.home.settings.gallery.samples)
    person.samples, person.templates = [samples[n] for n in kept], pack(templates[kept])
    return person


def restore(gallery: Gallery, store: Store, signature: str, person: Person) -> Person:
    """Someone who is here already stays as they are: the device knows better than a backup."""
    if person.id in gallery.removed:
        raise RemovedError
    if present := gallery.get(person.id):
        return present
    person.name = names.clean(person.name)
    templates_of(FaceSamples(signature, person.templates, [s.origin for s in person.samples]), store.profile)
    if (
        not re.fullmatch("[0-9a-f]{16}", person.id)
        or not person.samples
        or len(person.refuted) % (2 * store.profile.size)
    ):
        raise RefusedError("the backup's entry is malformed; make the backup again")
    if person.door:
        person.door.check()
    _check_free(gallery, person.name)
    check_room(gallery, store, person.name)
    gallery.people.append(person)
    return person


def distance_to(person: Person, templates: Floats, profile: Profile) -> float:
    """From the mean of these templates to the person's nearest sample."""
    own = profile.features(unpack(person.templates, profile.size))
    return float(distances(profile.features(templates.mean(axis=0)), own).min())


def _check_whose(gallery: Gallery, profile: Profile, new: Floats, person: Person | None, replace: bool) -> None:
    own = distance_to(person, new, profile) if person else np.inf
    others = [(distance_to(other, new, profile), other.name) for other in gallery.people if other is not person]
    nearest, name = min(others, default=(np.inf, ""))
    if nearest < min(own, profile.limits.cap_for(len(gallery.people))):
        raise RefusedError(f"this face is already enrolled as {name!r}; use that name, or --force for a twin")
    if person and not replace and own > profile.limits.same_person:
        raise RefusedError(
            f"this does not look like the {person.name!r} who is enrolled; use another name, or --force if it is them"
        )


def _check_free(gallery: Gallery, name: str, person: Person | None = None) -> None:
    if (holder := gallery.get(name)) and holder is not person:
        raise RefusedError(f"someone called {holder.name!r} is already enrolled; choose another name")


def rename(gallery: Gallery, person: Person, name: str) -> None:
    name = names.clean(name)
    _check_free(gallery, name, person)
    person.name = name


def remove(gallery: Gallery, *ids: str) -> None:
    """Remembers the id even of someone who was never here, so that a late message cannot enroll them."""
    gone = set(ids)
    gallery.people = [person for person in gallery.people if person.id not in gone]
    gallery.removed = list(dict.fromkeys([*gallery.removed, *ids]))[-MAX_REMOVED:]


def remove_sample(person: Person, sample_id: str, profile: Profile) -> None:
    kept = [n for n, sample in enumerate(person.samples) if sample.id != sample_id]
    if len(kept) == len(person.samples):
        raise RefusedError(f"{person.name!r} has no sample {sample_id!r}; see: knownface people show")
    if not kept:
        raise RefusedError(f"that is the only sample of {person.name!r}; remove the person instead")
    person.samples = [person.samples[n] for n in kept]
    person.templates = pack(unpack(person.templates, profile.size)[kept])


def refute(person: Person, looks: FaceSamples, profile: Profile) -> None:
    """Record a face that is not this person's."""
    new = templates_of(looks, profile)
    if distance_to(person, new, profile) < profile.limits.same_visit / 3:
        raise RefusedError(
            f"that face is among the samples of {person.name!r}; enroll them again from good footage, with --replace"
        )
    kept = pack(new[thin(profile.features(new), MAX_REFUTED)])
    if all(correction.id != id_of(kept) for correction in person.corrections):
        person.corrections.append(Look(id_of(kept), int(time.time()), looks.origins[0], kept))
