"""doctor."""

from pathlib import Path

import click
import cv2
from msgspec.structs import replace

from knownface.base.errors import RefusedError
from knownface.base.files import write_atomically
from knownface.base.home import Home
from knownface_tools.cli import output
from knownface_tools.cli.output import PATH
from knownface_tools.doctor import Doctor

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}
_ENLARGED = 4


@click.command()
@click.option("--source", help="With no daemon running: check this camera instead of the usual one.")
@click.option("--snapshot", type=PATH, metavar="FILE.png", help="Save what the camera sees, for aiming it.")
def doctor(source: str | None, snapshot: Path | None) -> None:
    """Check the models, gallery, daemon, camera, permissions, broker, keys, clock and disk. Stand in view."""
    if snapshot and snapshot.suffix.lower() != ".png":
        raise click.UsageError(f"{snapshot} must end in .png")
    home = Home.open()
    camera = replace(home.settings.camera, source=source or home.settings.camera.source)
    examination, failed = Doctor(Home(home.folder, replace(home.settings, camera=camera))), False
    for name, finding in examination.examine():
        click.echo(f"{click.style(finding.level.ljust(7), fg=_COLOURS[finding.level])}  {name:11}  {finding.text}")
        failed = failed or finding.level == "failed"
    if snapshot:
        if not examination.frames:
            raise RefusedError("there is no picture to save; fix the camera first")
        frame = max(examination.frames[-2:], key=lambda frame: cv2.mean(frame)[1])
        picture = cv2.resize(frame, None, fx=_ENLARGED, fy=_ENLARGED, interpolation=cv2.INTER_CUBIC)
        for face in examination.models.detector.detect(frame) if examination.models else ():
            rows, columns = face.moved(_ENLARGED, 0).box()
            cv2.rectangle(picture, (columns.start, rows.start), (columns.stop, rows.stop), (90, 200, 30), 2)
        write_atomically(snapshot, cv2.imencode(".png", picture)[1].tobytes())
        output.note(f"saved {snapshot}")
    if failed:
        raise SystemExit(1)
