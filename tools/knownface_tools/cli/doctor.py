"""doctor and aim."""

import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from knownface.base.errors import RefusedError
from knownface.base.files import write_atomically
from knownface.base.home import Home
from knownface.checkup.findings import Finding
from knownface.checkup.view import View
from knownface.commands.aim import MAX_SHARE_MINUTES, SetAim, SharePictures, ShowView
from knownface.commands.doctor import Examine
from knownface_tools.cli import output
from knownface_tools.cli.output import PATH, json_option
from knownface_tools.diagram import describe, diagram, marked_png
from knownface_tools.text import plain

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}
_REDRAW_S = 0.15


def _png(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() != ".png":
        raise click.UsageError(f"{path} must end in .png")
    return path


def _masks(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> tuple[Any, ...]:
    try:
        masks = [tuple(map(float, text.strip("[] ").split(","))) for text in texts]
        return tuple((left, top, right, bottom) for left, top, right, bottom in masks)
    except ValueError:
        raise click.BadParameter("give the left, top, right and bottom from 0 to 1, such as 0,0.7,1,1") from None


snapshot_option = click.option(
    "--snapshot", type=PATH, metavar="FILE.png", callback=_png, help="Save what the camera sees, for aiming it."
)


@click.command()
@click.option("--source", help="With no daemon running: check this camera instead of the usual one.")
@snapshot_option
def doctor(source: str | None, snapshot: Path | None) -> None:
    """Check the models, gallery, daemon, camera, permissions, broker, keys, clock and disk. Stand in view."""
    if output.devices():
        if source:
            raise click.UsageError("a device checks its own camera; drop --source")
        for outcome in output.ask(Examine()):
            _print(outcome.result().findings, output.prefix(outcome))
        if snapshot:
            _save(_look(picture=True), snapshot)
        return
    from knownface_tools.doctor import Doctor  # it loads the models' libraries

    home = Home.open()
    camera = replace(home.settings.camera, source=source or home.settings.camera.source)
    examination = Doctor(Home(home.folder, replace(home.settings, camera=camera)), with_picture=bool(snapshot))
    _print(examination.examine())
    if snapshot:
        _save(examination.view(), snapshot)


@click.command()
@click.option("--rotation", type=int, metavar="DEGREES", help="Turn the picture clockwise: 0, 90, 180 or 270.")
@click.option("--zoom", type=float, help="Keep only the middle of the picture: 1 to 8.")
@click.option("--mirrored/--not-mirrored", default=None, help="Whether the camera shows you as a mirror does.")
@click.option("--near", type=float, metavar="SIZE", help="The size from which a face is near enough to mean it.")
@click.option(
    "--mask", "masks", multiple=True, callback=_masks, metavar="L,T,R,B",
    help="Ignore this part of the view. Repeat it; these replace the masks that there are.",
)  # fmt: skip
@click.option("--no-masks", is_flag=True, help="Watch the whole view again.")
@click.option(
    "--share-pictures", "minutes", type=click.FloatRange(0, MAX_SHARE_MINUTES), metavar="MINUTES",
    help="On the device: let paired administrators see pictures for this long. 0 ends it.",
)  # fmt: skip
@snapshot_option
@json_option
def aim(
    masks: tuple[Any, ...], no_masks: bool, minutes: float | None, snapshot: Path | None, as_json: bool, **keys: Any
) -> None:
    """Draw where faces are, live, until interrupted. With options, change the view, at once and for good."""
    if masks and no_masks:
        raise click.UsageError("give --mask or --no-masks, and not both")
    change = SetAim(**keys, masks=masks if masks or no_masks else None)
    for outcome in output.ask(change) if change != SetAim() else ():
        now = outcome.result()
        output.print_json(now) if as_json else click.echo(describe(now))
        if now.masks and change.masks is None and (change.rotation, change.zoom, change.mirrored) != (None,) * 3:
            output.note("masks keep their place in the view, so check that they still cover what they should")
    if minutes is not None and output.ask(SharePictures(minutes)):
        output.note(
            f"paired administrators can see pictures for {minutes:g} minutes" if minutes else "pictures are off"
        )
    if snapshot:
        _save(_look(picture=True), snapshot)
    elif change == SetAim() and minutes is None:
        _show(as_json)


def _show(as_json: bool) -> None:
    """Once, unless a person is watching."""
    if as_json:
        return output.print_json(_look())
    if not sys.stdout.isatty():
        return click.echo(diagram(_look()))
    while True:
        text = diagram(_look())
        click.clear()
        click.echo(text)
        time.sleep(_REDRAW_S)


def _look(picture: bool = False) -> View:
    if not (outcomes := output.ask(ShowView(picture))):
        raise SystemExit(1)
    return outcomes[0].result()


def _print(findings: Iterable[Finding], prefix: str = "") -> None:
    for finding in findings:
        level = click.style(finding.level.ljust(7), fg=_COLOURS[finding.level])
        click.echo(f"{prefix}{level}  {plain(finding.check):11}  {plain(finding.text)}")
        if finding.level == "failed":
            click.get_current_context().meta["failed"] = True


def _save(view: View | None, path: Path) -> None:
    if not (view and view.jpeg):
        raise RefusedError("there is no picture to save; fix the camera first")
    write_atomically(path, marked_png(view))
    output.note(f"saved {path}")
