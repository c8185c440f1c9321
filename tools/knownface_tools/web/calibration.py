"""Calibration on footage of strangers that the page sends: a form with a field for each file, named by its path."""

from flask import Blueprint, request

from knownface.commands.calibration import Calibrate
from knownface_tools.evaluation.strangers import probes_of, room_for_probes, strangers_in
from knownface_tools.web import wire, wording
from knownface_tools.web.folders import private_tree
from knownface_tools.web.targets import OpenTargets
from knownface_tools.web.wire import Json


def calibration_routes(targets: OpenTargets) -> Blueprint:
    api = Blueprint("calibration", __name__)

    @api.post("/calibrate")
    def calibrate() -> Json:
        target, rate = targets.open(wire.place()), request.args.get("rate", 0.0, float)
        Calibrate(rate=rate).check()  # before the slow reading of footage
        max_bytes, notes = room_for_probes(remote=bool(wire.place())), list[str]()
        wire.allow(wire.MAX_FILE_BYTES)
        request.max_form_parts = wire.MAX_STRANGER_FILES
        with private_tree() as tree:
            for path, upload in request.files.items():
                upload.save(tree.place(path))
            probes = probes_of(strangers_in([tree.dropped]), target.settings(), max_bytes, notes.append)
        outcomes = target.ask(Calibrate(probes, rate))
        return {"outcomes": wire.plain(outcomes), "notes": [wording.for_the_page(tree.shown(note)) for note in notes]}

    return api
