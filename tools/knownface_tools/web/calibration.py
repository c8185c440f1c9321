"""Calibration on footage of strangers that the page sends: a form with a field for each stranger."""

import os
import sys
import tempfile
from pathlib import Path

from flask import Blueprint, request

from knownface.base.errors import FootageError
from knownface.commands.calibration import Calibrate
from knownface.keys.envelope import MAX_BYTES
from knownface_tools.evaluation.strangers import probes_of, strangers_in
from knownface_tools.web import wire
from knownface_tools.web.drafts import file_name
from knownface_tools.web.targets import OpenTargets
from knownface_tools.web.wire import Json


def calibration_routes(targets: OpenTargets) -> Blueprint:
    api = Blueprint("calibration", __name__)

    @api.post("/calibrate")
    def calibrate() -> Json:
        target, rate = targets.open(wire.place()), request.args.get("rate", 0.0, float)
        Calibrate(rate=rate).check()  # before the slow reading of footage
        max_bytes, notes = MAX_BYTES - 4096 if wire.place() else sys.maxsize, list[str]()
        with tempfile.TemporaryDirectory(prefix="knownface-") as folder:
            _receive(Path(folder))
            try:
                probes = probes_of(strangers_in([Path(folder)]), target.settings(), max_bytes, notes.append)
            except FootageError as error:
                raise FootageError(str(error).replace(folder + os.sep, "")) from None
        outcomes = target.ask(Calibrate(probes, rate))
        return {"outcomes": wire.plain(outcomes), "notes": [note.replace(folder + os.sep, "") for note in notes]}

    return api


def _receive(folder: Path) -> None:
    wire.allow(wire.MAX_FILE_BYTES)
    request.max_form_parts = wire.MAX_STRANGER_FILES
    for number, (stranger, upload) in enumerate(request.files.items(multi=True)):
        own = folder / file_name(stranger)
        own.mkdir(exist_ok=True)
        upload.save(own / f"{number} {file_name(upload.filename or '')}")
