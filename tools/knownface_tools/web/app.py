"""The management page's server: its token, and the requests that need no pictures."""

import secrets
from urllib.parse import unquote

import msgspec
from flask import Blueprint, Flask, Response, abort, jsonify, request

from knownface.base.address import Address
from knownface.base.errors import KnownfaceError, RefusedError
from knownface.base.settings import MqttSettings
from knownface.client import backup
from knownface.client.pairing import Code
from knownface.commands.request import Change
from knownface.commands.table import AnyChange, AnyRequest
from knownface_tools.web import drafts, wire
from knownface_tools.web.calibration import calibration_routes
from knownface_tools.web.learning import learning_routes
from knownface_tools.web.server import guarded_app
from knownface_tools.web.targets import OpenTargets
from knownface_tools.web.wire import Json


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
    def start() -> Json:
        limits = {
            "file_bytes": wire.MAX_FILE_BYTES,
            "stranger_files": wire.MAX_STRANGER_FILES,
            "frame": [drafts.FRAME_WIDTH, drafts.FRAME_HEIGHT],
        }
        return {"place": first_place, "paired": targets.paired(), "limits": limits}

    @api.post("/devices")
    def devices() -> list[Json]:
        return targets.overview()

    @api.post("/pair")
    def pair() -> Json:
        form = wire.body(_Pairing)
        return targets.pair(Code.parse(form.code), Address.of(MqttSettings(form.broker, form.username, form.password)))

    for routes in (_gallery_routes(targets), learning_routes(targets), calibration_routes(targets)):
        api.register_blueprint(routes)
    app.register_blueprint(api)
    return app


def _gallery_routes(targets: OpenTargets) -> Blueprint:
    api = Blueprint("gallery", __name__)

    @api.post("/people")
    def people() -> list[Json]:
        return wire.plain(targets.people(wire.place()))

    @api.post("/ask")
    def ask() -> list[Json]:
        question = wire.body(AnyRequest)
        if isinstance(question, Change):
            raise RefusedError("the request is malformed; a change goes to /change")
        return wire.plain(targets.open(wire.place()).ask(question))

    @api.post("/change")
    def change() -> list[Json]:
        return wire.plain(targets.change(wire.place(), wire.body(AnyChange)))

    @api.post("/backup")
    def make_backup() -> Response:
        data, _ = backup.make(targets.open(wire.place()), wire.body(_Passphrase).passphrase)
        return Response(data, mimetype="application/octet-stream")

    @api.post("/restore")
    def restore() -> list[Json]:
        target, data = targets.open(wire.place()), wire.content(wire.MAX_FILE_BYTES).read()
        with targets.changing:
            restored = backup.restore(target, data, unquote(request.headers.get("Passphrase", "")))
        return [{"name": name, "outcomes": wire.plain(outcomes)} for name, outcomes in restored]

    return api
