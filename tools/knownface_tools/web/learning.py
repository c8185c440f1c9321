"""The page's requests that turn pictures into templates, and put those to use."""

import threading

import msgspec
from flask import Blueprint, Response, request

from knownface.base.messages import PersonId, Text
from knownface.commands.enroll import Enroll, EnrollAtCamera
from knownface.commands.people import Refute
from knownface.gallery.withdrawals import Seen
from knownface_tools.web import wire
from knownface_tools.web.drafts import FRAME_BYTES, Drafts
from knownface_tools.web.held import Held
from knownface_tools.web.targets import OpenTargets
from knownface_tools.web.wire import Json


class _Start(msgspec.Struct):
    name: Text | None = None  # of the person to be enrolled


class _Enroll(msgspec.Struct):
    name: Text
    replace: bool = False
    force: bool = False
    person: PersonId | None = None  # where a look is added to someone, whatever they are called by now
    seen: Seen | None = None


class _Refute(msgspec.Struct):
    who: Text
    force: bool = False


def learning_routes(targets: OpenTargets, drafts: Drafts) -> Blueprint:
    api, cancels = Blueprint("learning", __name__), Held[threading.Event]()

    @api.post("/drafts")
    def start() -> Json:
        name, target = wire.body(_Start).name, targets.open(wire.place())
        if name is not None:
            target.check_room(name)
        return {"draft": drafts.start(target.settings())}

    @api.post("/drafts/<id>/frame")
    def add_frame(id: str) -> Json:
        return drafts[id].add_frame(wire.content(FRAME_BYTES).read())

    @api.post("/drafts/<id>/file")
    def add_file(id: str) -> Json:
        drafts[id].add_file(request.args.get("path", ""), wire.content(wire.MAX_FILE_BYTES), request.content_length)
        return {}

    @api.post("/drafts/<id>/remarks")
    def remarks(id: str) -> Json:
        return drafts[id].remarks()

    @api.post("/drafts/<id>/discard")
    def discard(id: str) -> Json:
        drafts.discard(id)
        return {}

    @api.post("/drafts/<id>/enroll")
    def enroll(id: str) -> list[Json]:
        form = wire.body(_Enroll)
        change = Enroll(form.name, drafts[id].looks(), form.replace, form.force, form.person, seen=form.seen)
        return wire.plain(*targets.change(wire.place(), [change]))

    @api.post("/drafts/<id>/refute")
    def refute(id: str) -> list[Json]:
        form = wire.body(_Refute)
        return wire.plain(*targets.change(wire.place(), [Refute(form.who, drafts[id].looks(), form.force)]))

    @api.post("/enroll-at-camera")
    def enroll_at_camera() -> Response:
        form, target, cancelled = wire.body(_Enroll), targets.open(wire.place()), threading.Event()
        lines = wire.with_progress(target, EnrollAtCamera(form.name, form.replace, form.force, form.person), cancelled)
        return Response(lines, mimetype="application/x-ndjson", headers={"Ticket": cancels.add(cancelled)})

    @api.post("/enroll-at-camera/<ticket>/cancel")
    def cancel(ticket: str) -> Json:
        """The first request goes on, to say whether this came in time."""
        cancels[ticket].set()
        return {}

    return api
