"""The management page's server: its token, and the requests that need no pictures."""

import secrets
from urllib.parse import unquote

import msgspec
from flask import Blueprint, Flask, Response, abort, jsonify, request

from knownface.base.errors import KnownfaceError
from knownface.base.settings import MqttSettings
from knownface.client import backup
from knownface.client.pairing import Code
from knownface.commands import requests
from knownface.commands.requests import Reply
from knownface.gallery import names
from knownface.mqtt.address import Address
from knownface_tools.web import drafts, wire
from knownface_tools.web.calibration import calibration_routes
from knownface_tools.web.learning import learning_routes
from knownface_tools.web.server import guarded_app
from knownface_tools.web.targets import OpenTargets

_Question = (
    requests.Show
    | requests.ReadLog
    | requests.Status
    | requests.Events
    | requests.Pause
    | requests.Calibrate
    | requests.ListKeys
    | requests.RevokeKey
)
_Change = requests.Rename | requests.Remove | requests.RemoveSample | requests.SetDoor


class _Pairing(msgspec.Struct):
    code: str
    broker: str
    username: str = ""
    password: str = ""


class _Passphrase(msgspec.Struct):
    passphrase: str


def make_app(targets: OpenTargets, token: str, first_place: str = "") -> Flask:
    app, api = guarded_app("static"), Blueprint("api", __name__, url_prefix="/api")

    @api.before_request
    def holder_only() -> None:
        """In a header: a cookie would also go to whoever listens on another port of this computer."""
        if not secrets.compare_digest(request.headers.get("Authorization", "").encode(), f"Bearer {token}".encode()):
            abort(401, "this tab has no valid token; open the whole address that knownface web printed")

    @api.errorhandler(KnownfaceError)
    def refused(error: KnownfaceError) -> tuple[Response, int]:
        return jsonify(error=str(error)), 400

    @api.errorhandler(OSError)
    def failed(error: OSError) -> tuple[Response, int]:
        return jsonify(error=f"{error.strerror or error}; check this computer's disk and try again"), 500

    @api.post("/start")
    def start() -> Reply:
        limits = {
            "file_bytes": wire.MAX_FILE_BYTES,
            "stranger_files": wire.MAX_STRANGER_FILES,
            "frame": [drafts.FRAME_WIDTH, drafts.FRAME_HEIGHT],
        }
        return {"place": first_place, "paired": targets.paired(), "limits": limits}

    @api.post("/devices")
    def devices() -> list[Reply]:
        return targets.overview()

    @api.post("/pair")
    def pair() -> Reply:
        form = wire.body(_Pairing)
        return targets.pair(Code.parse(form.code), Address.of(MqttSettings(form.broker, form.username, form.password)))

    for routes in (_gallery_routes(targets), learning_routes(targets), calibration_routes(targets)):
        api.register_blueprint(routes)
    app.register_blueprint(api)
    return app


def _gallery_routes(targets: OpenTargets) -> Blueprint:
    api = Blueprint("gallery", __name__)

    @api.post("/people")
    def people() -> list[Reply]:
        return wire.plain(targets.people(wire.place()))

    @api.post("/ask")
    def ask() -> list[Reply]:
        question = wire.body(_Question)
        return wire.plain(targets.open(wire.place()).ask(question))

    @api.post("/change")
    def change() -> list[Reply]:
        """Checked here too, as a device that is off would refuse it only much later."""
        change = wire.body(_Change)
        if isinstance(change, requests.Rename):
            change = requests.Rename(change.who, names.clean(change.name))
        elif isinstance(change, requests.SetDoor) and change.rule:
            change.rule.check()
        return wire.plain(targets.change(wire.place(), change))

    @api.post("/backup")
    def make_backup() -> Response:
        data, _ = backup.make(targets.open(wire.place()), wire.body(_Passphrase).passphrase)
        return Response(data, mimetype="application/octet-stream")

    @api.post("/restore")
    def restore() -> list[Reply]:
        target, data = targets.open(wire.place()), wire.content(wire.MAX_FILE_BYTES).read()
        with targets.changing:
            restored = backup.restore(target, data, unquote(request.headers.get("Passphrase", "")))
        return [{"name": name, "outcomes": wire.plain(outcomes)} for name, outcomes in restored]

    return api
