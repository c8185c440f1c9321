"""The management page's server: its token, and the requests that stand for any question or change."""

import secrets

from flask import Blueprint, Flask, Response, abort, jsonify, request

from knownface.base.errors import KnownfaceError, RefusedError
from knownface.commands.request import Change
from knownface.commands.table import AnyChange, AnyRequest
from knownface_tools.web import drafts, groups, hours, wire, wording
from knownface_tools.web.backups import backup_routes
from knownface_tools.web.batches import batch_routes
from knownface_tools.web.calibration import calibration_routes
from knownface_tools.web.devices import device_routes
from knownface_tools.web.learning import learning_routes
from knownface_tools.web.roster import roster_of
from knownface_tools.web.server import guarded_app
from knownface_tools.web.targets import OpenTargets
from knownface_tools.web.wire import Json


def make_app(targets: OpenTargets, token: str, first_place: str = "") -> Flask:
    app, api = guarded_app("static"), Blueprint("api", __name__, url_prefix="/api")

    @api.before_request
    def holder_only() -> None:
        """In a header: a cookie would also go to whoever listens on another port of this computer."""
        if not secrets.compare_digest(request.headers.get("Authorization", "").encode(), f"Bearer {token}".encode()):
            abort(401, "this tab has no valid token; open the whole address that the page's server printed")

    @api.errorhandler(KnownfaceError)
    def refused(error: KnownfaceError) -> tuple[Response, int]:
        return jsonify(wording.describe(error)), 400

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

    @api.post("/roster")
    def roster() -> Json:
        return {"edition": targets.edition(wire.place())} | roster_of(targets.open(wire.place()))

    @api.post("/hours")
    def read_hours() -> Json:
        return hours.read_back(wire.body(hours.RuleForm))

    @api.post("/ask")
    def ask() -> list[Json]:
        question = wire.body(AnyRequest)
        if isinstance(question, Change):
            raise RefusedError("the request is malformed; a change goes to /change")
        return wire.plain(targets.open(wire.place()).ask(question))

    @api.post("/change")
    def change() -> list[Json]:
        return wire.plain(*targets.change(wire.place(), [wire.body(AnyChange)]))

    @api.post("/group")
    def save_group() -> list[Json]:
        form, target = wire.body(groups.GroupForm), targets.open(wire.place())
        with targets.changing:
            return wire.plain(groups.save(target, form))

    faces = drafts.Drafts()
    for routes in (learning_routes, batch_routes):
        api.register_blueprint(routes(targets, faces))
    for others in (device_routes, backup_routes, calibration_routes):
        api.register_blueprint(others(targets))
    app.register_blueprint(api)
    return app
