"""The changes that a gallery allows. Each checks everything before it alters anything."""

import time
from itertools import zip_longest

import msgspec
import numpy as np

from knownface.base.arrays import Floats
from knownface.base.errors import RefusedError, RemovedError
from knownface.gallery import likeness, names
from knownface.gallery.corrections import is_own_face
from knownface.gallery.records import FaceSamples, Gallery, Person, Sample, id_of, is_id, new_id, pack, unpack
from knownface.gallery.store import Store, cap_of
from knownface.recognition.profile import Profile
from knownface.recognition.tree import thin

MAX_REMOVED = 50_000


def templates_of(looks: FaceSamples, profile: Profile) -> Floats:
    if looks.signature != profile.signature:
        raise RefusedError(
            f"these templates were made for the profile {looks.signature!r}, and the gallery is {profile.signature!r}; "
            "make them again with the same profile"
        )
    if len(looks.templates) != 2 * profile.size * len(looks.origins) or len(looks.clarities) not in (
        0,
        len(looks.origins),
    ):
        raise RefusedError("the templates have the wrong size; make them again with this release of knownface")
    templates = unpack(looks.templates, profile.size)
    if np.abs(np.linalg.norm(templates[:, profile.features_from :], axis=1) - 1).max(initial=0) > 0.01:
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
    _take_samples(person, new, looks, store, replace, now)
    if replace:
        person.learned = []
    if replace or force:
        person.corrections = [c for c in person.corrections if not likeness.is_mistaken(c, person, profile)]
    return person


def _take_samples(person: Person, new: Floats, looks: FaceSamples, store: Store, replace: bool, now: int) -> None:
    """Samples that come again are thinned as if they were new, so that the same footage twice changes nothing."""
    profile, known = store.profile, {sample.id: sample for sample in person.samples}
    given: dict[str, tuple[Sample, Floats]] = {}
    for template, origin, clarity in zip_longest(new, looks.origins, looks.clarities):
        sample_id = id_of(pack(template))
        sample = known.get(sample_id, Sample(sample_id, now, origin))
        given.setdefault(sample_id, (msgspec.structs.replace(sample, clarity=clarity or sample.clarity), template))
    earlier = zip(person.samples, unpack(person.templates, profile.size), strict=True)
    rows = [row for row in earlier if not replace and row[0].id not in given] + list(given.values())
    templates = np.array([template for _, template in rows])
    kept = thin(profile.features(templates), store.home.settings.gallery.samples)
    person.samples, person.templates = [rows[n][0] for n in kept], pack(templates[kept])


def restore(gallery: Gallery, store: Store, signature: str, copy: Person, overwrite: bool = False) -> Person:
    """Put a face back, with no access. Someone who is here already stays as they are, unless told to `overwrite`."""
    if any(one in gallery.removed for one in (copy.id, *copy.former_ids)):
        raise RemovedError
    if (present := gallery.get(copy.id)) and not overwrite:
        return present
    group = gallery.group(copy.group)
    person = msgspec.structs.replace(
        copy, door=None, group=group.name if group else None, login_held=True, former_ids=[]
    )
    person.name = names.clean(person.name)
    templates_of(FaceSamples(signature, person.templates, [s.origin for s in person.samples]), store.profile)
    template_bytes = 2 * store.profile.size
    if (
        not is_id(person.id)
        or not person.samples
        or any(len(look.templates) != template_bytes for look in person.learned)
        or any(not look.templates or len(look.templates) % template_bytes for look in person.corrections)
    ):
        raise RefusedError("the backup's entry is malformed; make the backup again")
    if present:
        present.samples, present.templates = person.samples, person.templates
        present.learned, present.corrections = person.learned, person.corrections
        return present
    _check_free(gallery, person.name)
    check_room(gallery, store, person.name)
    gallery.people.append(person)
    return person


def _check_whose(gallery: Gallery, profile: Profile, new: Floats, person: Person | None, replace: bool) -> None:
    if other := likeness.duplicate_of(new, gallery.people, profile, person):
        raise RefusedError(
            f"this face is already enrolled as {other.name!r}; use that name, or --force for a twin",
            f"duplicate {other.id}",
        )
    if person and (correction := likeness.corrected(new, person, profile)):
        raise RefusedError(
            f"correction {correction.id} says that this face is not {person.name!r}; if it is them, take that back "
            "with `knownface people not --undo`, or use --force",
            "unlike",
        )
    if person and not likeness.could_be(new, person, profile, cap_of(gallery, profile), replace):
        raise RefusedError(
            f"this does not look like the {person.name!r} who is enrolled; use another name, or --force if it is them",
            "unlike",
        )


def _check_free(gallery: Gallery, name: str, person: Person | None = None) -> None:
    if (holder := gallery.get(name)) and holder is not person:
        raise RefusedError(f"someone called {holder.name!r} is already enrolled; choose another name")


def rename(gallery: Gallery, person: Person, name: str) -> None:
    name = names.clean(name)
    _check_free(gallery, name, person)
    person.name = name


def renumber(gallery: Gallery, person: Person, new: str) -> None:
    if new in gallery.removed or gallery.get(new) not in (None, person):
        raise RefusedError("that id is in use, or was removed; compare the devices again")
    person.id, person.former_ids = new, [old for old in (*person.former_ids, person.id) if old != new]


def remove(gallery: Gallery, *ids: str) -> None:
    """Remembers the id even of someone who was never here, so that a late message cannot enroll them."""
    gone = set(ids)
    gallery.people = [person for person in gallery.people if person.id not in gone]
    for person_id in gone:  # nothing can be granted to it any more
        gallery.ledger.withdrawals.pop(person_id, None)
    gallery.ledger.denied -= gone
    gallery.removed = list(dict.fromkeys([*gallery.removed, *ids]))[-MAX_REMOVED:]


def remove_sample(person: Person, sample_id: str, profile: Profile) -> None:
    """An enrolled sample, or a learned look."""
    if any(look.id == sample_id for look in person.learned):
        person.learned = [look for look in person.learned if look.id != sample_id]
        return
    kept = [n for n, sample in enumerate(person.samples) if sample.id != sample_id]
    if len(kept) == len(person.samples):
        raise RefusedError(f"{person.name!r} has no sample {sample_id!r}; see: knownface people show")
    if not kept:
        raise RefusedError(f"that is the only sample of {person.name!r}; remove the person instead")
    person.samples = [person.samples[n] for n in kept]
    person.templates = pack(unpack(person.templates, profile.size)[kept])
    # If that was someone else's face, so is what was learned through it.
    person.learned = [
        look for look in person.learned if is_own_face(person, unpack(look.templates, profile.size), profile)
    ]
