"""Requests that need no camera. Local and remote commands both end here."""

from typing import Any

import msgspec

from knownface.audit.journal import journal_file
from knownface.base.times import when
from knownface.commands import requests
from knownface.commands.requests import Reply
from knownface.gallery import changes, reports
from knownface.gallery.calibration import calibrate, describe
from knownface.gallery.records import Gallery
from knownface.gallery.store import Store, cap_of
from knownface.keys.keyring import Keyring

_PAGE_BYTES = 400_000


def perform(store: Store, request: requests.Stored, actor: str) -> Reply:
    match request:
        case requests.ListPeople():
            return {"people": reports.people(store.read(), store.profile)}
        case requests.Show():
            gallery = store.read()
            person = gallery.find(request.who)
            details = reports.details(gallery, store.profile, person, request.with_templates)
            if request.with_templates:
                details["log"] = [entry for entry in _log(store, gallery) if entry["person"] == person.id]
            return details
        case requests.Lookup():
            return {"person": store.read().find(request.who).id}
        case requests.ReadLog():
            return {"entries": _log(store, store.read())[-request.count :]}
        case requests.Calibrate():
            return _calibrate(store, request)
        case requests.Backup():
            return _backup_page(store.read(), request.after)
        case requests.Adopt():
            with store.edit() as gallery:
                present = {person.id for person in gallery.people}  # removed from another device only
                changes.remove(gallery, *(person for person in request.removed if person not in present))
                gallery.calibration = gallery.calibration or request.calibration
            return {}
        case requests.ListKeys():
            return {"keys": Keyring(store.home.folder).describe()}
        case requests.RevokeKey():
            return {"revoked": Keyring(store.home.folder).revoke(request.key)}
        case _:
            with store.edit() as gallery:
                return apply(gallery, store, request, actor)


def apply(gallery: Gallery, store: Store, change: requests.Change, actor: str) -> Reply:
    match change:
        case requests.Enroll():
            person = changes.enroll(
                gallery,
                store,
                change.name,
                change.looks,
                actor,
                replace=change.replace,
                force=change.force,
                id=change.person,
            )
        case requests.Restore():
            person = changes.restore(gallery, store, change.signature, change.person)
        case requests.Rename():
            changes.rename(gallery, person := gallery.find(change.who), change.name)
        case requests.Remove():
            changes.remove(gallery, (person := gallery.find(change.who)).id)
        case requests.RemoveSample():
            changes.remove_sample(person := gallery.find(change.who), change.sample, store.profile)
        case requests.Refute():
            changes.refute(person := gallery.find(change.who), change.looks, store.profile)
        case requests.SetDoor():
            if change.rule:
                change.rule.check()
            person = gallery.find(change.who)
            person.door = change.rule
    return {"name": person.name, "person": person.id, "samples": len(person.samples)}


def _log(store: Store, gallery: Gallery) -> list[dict[str, Any]]:
    names = {None: None} | {person.id: person.name for person in gallery.people}
    return [
        msgspec.structs.asdict(entry) | {"time": when(entry.time), "name": names.get(entry.person, "(removed)")}
        for entry in journal_file(store.home.folder).read().entries
    ]


def _calibrate(store: Store, request: requests.Calibrate) -> Reply:
    profile, found = store.profile, {}
    with store.edit() as gallery:
        if request.reset:
            gallery.calibration = None
        if request.strangers:
            found = calibrate(gallery, profile, request.strangers, request.rate)
        gallery.trained = None
    return found | {
        "cap": round(cap_of(gallery, profile), 3),
        "strictness": store.home.settings.strictness,
        "calibration": describe(gallery.calibration),
        "people": reports.people(gallery, profile),
    }


def _backup_page(gallery: Gallery, after: str) -> Reply:
    """The last page has no people, and everything else."""
    page, size = Gallery(gallery.signature), 0
    for person in sorted(gallery.people, key=lambda person: person.id):
        if person.id > after and size < _PAGE_BYTES:
            page.people.append(person)
            size += len(person.templates)
    if not page.people:
        page.removed, page.calibration = gallery.removed, gallery.calibration
    return dict(msgspec.to_builtins(page))
