"""The page's requests that make a backup, and that show one before it is restored."""

from urllib.parse import unquote

import msgspec
from flask import Blueprint, Response, request

from knownface.client import backup
from knownface.gallery.records import Gallery
from knownface_tools.web import wire
from knownface_tools.web.held import Held
from knownface_tools.web.targets import OpenTargets
from knownface_tools.web.wire import Json


class _Passphrase(msgspec.Struct):
    passphrase: str


class _Access(msgspec.Struct):
    rules: bool = False
    logins: bool = False


def backup_routes(targets: OpenTargets) -> Blueprint:
    api, unlocked = Blueprint("backups", __name__), Held[Gallery]()

    @api.post("/backup")
    def make() -> Response:
        data, _ = backup.make(targets.open(wire.place()), wire.body(_Passphrase).passphrase)
        return Response(data, mimetype="application/octet-stream")

    @api.post("/backups")
    def unlock() -> Json:
        saved = backup.unlock(wire.content(wire.MAX_FILE_BYTES).read(), unquote(request.headers.get("Passphrase", "")))
        words = {person: rule.describe() for person, rule in saved.rules().items()}
        people = [{"name": person.name, "door": words.get(person.id)} for person in saved.people]
        return {"backup": unlocked.add(saved), "people": people}

    @api.post("/backups/<id>/restore")
    def restore(id: str) -> list[Json]:
        access, target = wire.body(_Access), targets.open(wire.place())
        with targets.changing:
            steps = backup.restore(target, unlocked[id], access.rules, access.logins)
        unlocked.discard(id)
        return [{"name": s.name, "type": type(s.change).__name__, "outcomes": wire.plain(s.outcomes)} for s in steps]

    return api
