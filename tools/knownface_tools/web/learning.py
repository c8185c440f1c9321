"""The page's requests that turn pictures into templates, and put those to use."""

import msgspec
from flask import Blueprint, Response, request

from knownface.base.messages import Text
from knownface.commands.enroll import Enroll, EnrollAtCamera
from knownface.commands.people import Refute
from knownface_tools.web import wire
from knownface_tools.web.drafts import FRAME_BYTES, Drafts
from knownface_tools.web.targets import OpenTargets
from knownface_tools.web.wire import Json


class _Start(msgspec.Struct):
    name: Text | None = None  # of the person to be enrolled


class _Enroll(msgspec.Struct):
    name: Text
    replace: bool = False
    force: bool = False


class _Refute(msgspec.Struct):
    who: Text


def learning_routes(targets: OpenTargets) -> Blueprint:
    api, drafts = Blueprint("learning", __name__), Drafts()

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
        drafts[id].add_file(request.args.get("name", ""), wire.content(wire.MAX_FILE_BYTES), request.content_length)
        return {}

    @api.post("/drafts/<id>/skipped")
    def skipped(id: str) -> list[Json]:
        return drafts[id].skipped()

    @api.post("/drafts/<id>/discard")
    def discard(id: str) -> Json:
        drafts.discard(id)
        return {}

    @api.post("/drafts/<id>/enroll")
    def enroll(id: str) -> list[Json]:
        form = wire.body(_Enroll)
        change = Enroll(form.name, drafts[id].looks(), form.replace, form.force)
        return wire.plain(targets.change(wire.place(), change))

    @api.post("/drafts/<id>/refute")
    def refute(id: str) -> list[Json]:
        return wire.plain(targets.change(wire.place(), Refute(wire.body(_Refute).who, drafts[id].looks())))

    @api.post("/enroll-at-camera")
    def enroll_at_camera() -> Response:
        form, place = wire.body(_Enroll), wire.place()
        question = EnrollAtCamera(form.name, form.replace, form.force)
        return Response(wire.with_progress(targets.open(place), question), mimetype="application/x-ndjson")

    return api
