"""The page's requests that turn pictures into templates, and put those to use."""

import msgspec
from flask import Blueprint, Response, request

from knownface.base.errors import RefusedError
from knownface.base.messages import Text
from knownface.client.targets import Local
from knownface.commands import requests
from knownface.commands.requests import Reply
from knownface.gallery import changes, names
from knownface_tools.web import wire
from knownface_tools.web.drafts import FRAME_BYTES, Drafts
from knownface_tools.web.targets import OpenTargets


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
    def start() -> Reply:
        name, target = wire.body(_Start).name, targets.open(wire.place())
        if name is not None:  # before anyone has posed for nothing
            name = names.clean(name)
            if isinstance(target, Local):
                changes.check_room(target.store.read(), target.store, name)
        return {"draft": drafts.start(target.settings())}

    @api.post("/drafts/<id>/frame")
    def add_frame(id: str) -> Reply:
        return drafts[id].add_frame(wire.content(FRAME_BYTES).read())

    @api.post("/drafts/<id>/file")
    def add_file(id: str) -> Reply:
        drafts[id].add_file(request.args.get("name", ""), wire.content(wire.MAX_FILE_BYTES), request.content_length)
        return {}

    @api.post("/drafts/<id>/skipped")
    def skipped(id: str) -> list[Reply]:
        return drafts[id].skipped()

    @api.post("/drafts/<id>/discard")
    def discard(id: str) -> Reply:
        drafts.discard(id)
        return {}

    @api.post("/drafts/<id>/enroll")
    def enroll(id: str) -> list[Reply]:
        form = wire.body(_Enroll)
        change = requests.Enroll(names.clean(form.name), drafts[id].looks(), form.replace, form.force)
        return wire.plain(targets.change(wire.place(), change))

    @api.post("/drafts/<id>/refute")
    def refute(id: str) -> list[Reply]:
        return wire.plain(targets.change(wire.place(), requests.Refute(wire.body(_Refute).who, drafts[id].looks())))

    @api.post("/enroll-at-camera")
    def enroll_at_camera() -> Response:
        form, place = wire.body(_Enroll), wire.place()
        if place == "all" or "," in place:  # each would give the name to whoever stands in front of it
            raise RefusedError("a person stands at one camera; pick that device")
        question = requests.EnrollAtCamera(names.clean(form.name), form.replace, form.force)
        return Response(wire.with_progress(targets.open(place), question), mimetype="application/x-ndjson")

    return api
