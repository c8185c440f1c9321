"""identify."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import get_args

import click
import msgspec
from tqdm import tqdm

from knownface.base.errors import FootageError, RefusedError
from knownface.base.home import Home
from knownface.base.settings import ProofMode
from knownface.capture.ahead import read_ahead
from knownface.capture.footage import files_in, given_path, is_photo
from knownface.gallery.store import Store
from knownface.recognition.recogniser import Match
from knownface.vision.models import open_models
from knownface_tools.cli import output
from knownface_tools.cli.output import PATH, json_option
from knownface_tools.video.annotate import Annotator, Timeline
from knownface_tools.video.replay import Moment, Player


@click.command()
@click.argument("paths", nargs=-1, required=True)
@json_option
@click.option("--proof", type=click.Choice(get_args(ProofMode)), help="Also look for proof of presence.")
@click.option("--annotate", type=PATH, metavar="OUT.mp4", help="Write a copy of the clip with names drawn on it.")
@click.option("--timeline", type=PATH, metavar="OUT.csv", help="Write who appears when.")
def identify(
    paths: tuple[str, ...], as_json: bool, proof: ProofMode | None, annotate: Path | None, timeline: Path | None
) -> None:
    """Say who is in clips, photos or folders. Each file starts afresh."""
    if any("://" in source for source in paths):
        raise RefusedError("identify reads files; for a stream use: knownfaced --source URL")
    store = Store(Home.open())
    settings = store.home.settings
    if proof and not store.profile.can_verify:
        raise RefusedError("the paper profile never verifies anyone; drop --proof, or use a standard home")
    player = Player(open_models(settings), store.recogniser(), settings.camera, proof)
    files = [(source, file) for source in paths for file in files_in(given_path(source))]
    for source in set(paths) - {source for source, _ in files}:
        output.fail(f"{source}: the folder is empty; put clips or photos in it")
    _check_outputs([file for _, file in files], annotate, timeline)
    with ExitStack() as stack:
        annotator = annotate and stack.enter_context(Annotator(annotate, files[0][1]))
        table = timeline and stack.enter_context(Timeline(timeline))
        counted = tqdm(files, unit="file", disable=None, leave=False, delay=2)
        for (source, file), (_, photo) in zip(counted, read_ahead(file for _, file in files), strict=True):
            origin = {"source": source} | ({"file": str(file)} if file != Path(source) else {})
            try:
                for moment in _report(player.play(file, bool(annotate or timeline), photo), file, origin, as_json):
                    if annotator:
                        annotator.add(moment)
                    if table:
                        table.add(origin.get("file", source), moment)
            except FootageError as error:
                if annotator:
                    raise
                output.fail(str(error))


def _report(moments: Iterator[Moment], file: Path, origin: dict[str, str], as_json: bool) -> Iterator[Moment]:
    label, photo = origin.get("file", origin["source"]), is_photo(file)
    quiet, too_far, flaw, fault = True, False, None, None
    with closing(tqdm(unit="s of video", disable=None, leave=False, delay=2, bar_format="{n:.0f} {unit}")) as bar:
        for moment in moments:
            bar.update(moment.t - bar.n)
            flaw = next((track.flaw for track in moment.pipeline.tracks), None) or flaw
            fault = moment.pipeline.mounting.fault
            for event in moment.events:
                quiet, too_far = False, too_far or event.prompt == "closer"
                bar.clear()
                miss = moment.pipeline.nearest(event) if event.type == "stranger" else None
                if as_json:
                    output.print_json(msgspec.to_builtins(event) | _fields(miss) | origin | {"t": round(moment.t, 3)})
                elif not photo:
                    click.echo(f"{label}  {moment.t:6.2f} s  {event.describe()}{_words(miss)}")
                elif event.type != "left":
                    click.echo(f"{label}  {event.describe()}{_words(miss)}")
            yield moment
    if fault and not photo:
        output.note(f"{label}: {fault}")
    if too_far:
        output.note(f"{label}: a face is too small; use footage with more pixels, or from closer")
    nothing = f"{label}: no usable face{f' ({flaw})' if flaw else ''}"
    if quiet and photo and "file" not in origin:
        raise FootageError(f"{nothing}; use a clear, close view from the front")
    if quiet:
        output.note(nothing)


def _fields(miss: Match | None) -> dict[str, object]:
    """Not `name` or `person`, which a script would take for a match."""
    if miss is None:
        return {}
    return {"nearest": miss.person.name, "distance": round(miss.distance, 3), "radius": round(miss.radius, 3)}


def _words(miss: Match | None) -> str:
    if miss is None:
        return ""
    doubt = ", but too like someone else or a correction" if miss.distance <= miss.radius else ""
    return f" (nearest {miss.person.name}, distance {miss.distance:.2f}, radius {miss.radius:.2f}{doubt})"


def _check_outputs(files: list[Path], annotate: Path | None, timeline: Path | None) -> None:
    if annotate and (len(files) != 1 or is_photo(files[0])):
        raise click.UsageError("--annotate takes exactly one clip")
    for path, suffix in ((annotate, ".mp4"), (timeline, ".csv")):
        if path and path.suffix.lower() != suffix:
            raise click.UsageError(f"{path} must end in {suffix}")
        if path and not path.parent.is_dir():
            raise RefusedError(f"there is no folder {path.parent} to write {path.name} in; make it first")
        if path and path.exists() and any(file.exists() and path.samefile(file) for file in files):
            raise RefusedError(f"{path} is one of the inputs; choose another name for the output")
