"""The changes that a gallery allows. Each checks everything before it alters anything."""

import re
import time
import zlib

import numpy as np

from knownface.arrays import Floats, distances
from knownface.errors import RefusedError, RemovedError
from knownface.gallery import names
from knownface.gallery.records import Gallery, Person, Sample, new_id, pack, unpack
from knownface.gallery.store import Store
from knownface.recognition.recipe import Recipe
from knownface.recognition.tree import thin
from knownface.requests import Enroll, Looks, Restore

MAX_REMOVED = 50_000
MAX_REFUTED = 16


def templates_of(looks: Looks, recipe: Recipe) -> Floats:
    if looks.signature != recipe.signature:
        raise RefusedError(
            f"these templates were made for the profile {looks.signature!r}, and the gallery is {recipe.signature!r}; "
            "make them again with the same profile"
        )
    if len(looks.templates) != 2 * recipe.size * len(looks.origins):
        raise RefusedError("the templates have the wrong size; make them again with this release of knownface")
    templates = unpack(looks.templates, recipe.size)
    if not np.allclose(np.linalg.norm(templates[:, recipe.features_from :], axis=1), 1, atol=0.01):
        raise RefusedError("the templates are not unit vectors; make them again with this release of knownface")
    return templates


def check_room(gallery: Gallery, store: Store, name: str) -> None:
    capacity = store.home.settings.gallery.capacity
    if len(gallery.people) >= capacity and not gallery.get(name):
        raise RefusedError(f"the gallery is full ({capacity} people); remove someone, or raise gallery.capacity")


def enroll(gallery: Gallery, store: Store, request: Enroll, actor: str) -> Person:
    """Add a person, or more looks of one."""
    name, recipe = names.clean(request.name), store.recipe
    new = templates_of(request.looks, recipe)
    if request.person in gallery.removed:
        raise RefusedError("that person has been removed; enroll them afresh")
    person = gallery.get(request.person or name)
    if person is None:
        _check_free(gallery, name)
        check_room(gallery, store, name)
    if not request.force:
        _check_whose(gallery, recipe, new, person, request.replace)
    now = int(time.time())
    if person is None:
        person = Person(request.person or new_id(), name, now, actor)
        gallery.people.append(person)
    elif request.replace:
        person.samples, person.templates = [], b""
    # A sample's id follows from its template, so that enrolling the same footage twice changes nothing.
    rows = dict(zip(person.samples, unpack(person.templates, recipe.size), strict=True))
    ids = {sample.id for sample in person.samples}
    for template, origin in zip(new, request.looks.origins, strict=True):
        if (sample_id := f"{zlib.crc32(pack(template)):08x}") not in ids:
            ids.add(sample_id)
            rows[Sample(sample_id, now, origin)] = template
    samples, templates = list(rows), np.array(list(rows.values()))
    kept = thin(recipe.features(templates), store.home.settings.gallery.samples)
    person.samples, person.templates = [samples[n] for n in kept], pack(templates[kept])
    return person


def restore(gallery: Gallery, store: Store, request: Restore) -> Person:
    """Someone who is here already stays as they are: the device knows better than a backup."""
    person = request.person
    if person.id in gallery.removed:
        raise RemovedError
    if present := gallery.get(person.id):
        return present
    person.name = names.clean(person.name)
    templates_of(Looks(request.signature, person.templates, [s.origin for s in person.samples]), store.recipe)
    if (
        not re.fullmatch("[0-9a-f]{16}", person.id)
        or not person.samples
        or len(person.refuted) % (2 * store.recipe.size)
    ):
        raise RefusedError("the backup's entry is malformed; make the backup again")
    if person.door:
        person.door.check()
    _check_free(gallery, person.name)
    check_room(gallery, store, person.name)
    gallery.people.append(person)
    return person


def distance_to(person: Person, templates: Floats, recipe: Recipe) -> float:
    """From the mean of these templates to the person's nearest sample."""
    own = recipe.features(unpack(person.templates, recipe.size))
    return float(distances(recipe.features(templates.mean(axis=0)), own).min())


def _check_whose(gallery: Gallery, recipe: Recipe, new: Floats, person: Person | None, replace: bool) -> None:
    own = distance_to(person, new, recipe) if person else np.inf
    others = [(distance_to(other, new, recipe), other.name) for other in gallery.people if other is not person]
    nearest, name = min(others, default=(np.inf, ""))
    if nearest < min(own, recipe.limits.cap_for(len(gallery.people))):
        raise RefusedError(f"this face is already enrolled as {name!r}; use that name, or --force for a twin")
    if person and not replace and own > recipe.limits.same_person:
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


def remove_sample(person: Person, sample_id: str, recipe: Recipe) -> None:
    kept = [n for n, sample in enumerate(person.samples) if sample.id != sample_id]
    if len(kept) == len(person.samples):
        raise RefusedError(f"{person.name!r} has no sample {sample_id!r}; see: knownface people show")
    if not kept:
        raise RefusedError(f"that is the only sample of {person.name!r}; remove the person instead")
    person.samples = [person.samples[n] for n in kept]
    person.templates = pack(unpack(person.templates, recipe.size)[kept])


def refute(person: Person, looks: Looks, recipe: Recipe) -> None:
    """Record a face that is not this person's."""
    new = templates_of(looks, recipe)
    if distance_to(person, new, recipe) < recipe.limits.same_visit / 3:
        raise RefusedError(
            f"that face is among the samples of {person.name!r}; enroll them again from good footage, with --replace"
        )
    both = np.concatenate([unpack(person.refuted, recipe.size), new])
    person.refuted = pack(both[thin(recipe.features(both), MAX_REFUTED)])
