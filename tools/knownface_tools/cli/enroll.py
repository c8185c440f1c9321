"""enroll."""

import os
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace as with_changes
from tqdm import tqdm

from knownface.base.errors import FootageError, RefusedError
from knownface.base.home import Home, home_folder
from knownface.base.settings import CameraSettings, Settings
from knownface.capture.source import open_source
from knownface.client.targets import Local, Outcome, Target
from knownface.commands.enroll import Enroll, EnrollAtCamera
from knownface.commands.request import Changed
from knownface.enrollment.collector import Collector
from knownface.enrollment.guide import Guide
from knownface.gallery import names
from knownface.gallery.records import FaceSamples
from knownface.gallery.reports import FEW_SAMPLES
from knownface.recognition.presets import profile_for
from knownface.vision.models import FaceModels, open_models
from knownface_tools.cli import output
from knownface_tools.cli.output import PATH
from knownface_tools.importing.photos import PhotoFolder


@click.command()
@click.argument("name", required=False)
@click.argument("paths", nargs=-1, type=PATH)
@click.option(
    "--folder",
    type=PATH,
    metavar="DIR",
    help="Enroll everyone in a folder of 'Full Name.jpg', or of a subfolder for each.",
)
@click.option("--source", help="The camera to use on this computer, if not the usual one.")
@click.option("--at-device", is_flag=True, help="With --device: use the device's camera, not this computer's.")
@click.option(
    "--replace", is_flag=True, help="Drop the person's earlier samples and learned looks instead of adding to them."
)
@click.option("--force", is_flag=True, help="Accept a face that is like someone else's, or unlike this person's.")
@click.option(
    "--dry-run", "--plan", is_flag=True, help="With --folder: show who would be enrolled, and change nothing."
)
def enroll(
    name: str | None,
    paths: tuple[Path, ...],
    folder: Path | None,
    source: str | None,
    at_device: bool,
    replace: bool,
    force: bool,
    dry_run: bool,
) -> None:
    """Learn NAME from clips, photos or folders; with no path, from the camera. Enroll again to add a look."""
    if (name is None) == (folder is None):
        raise click.UsageError("give either a NAME or --folder DIR")
    if dry_run and not folder:
        raise click.UsageError("--dry-run goes with --folder")
    if bool(paths or folder) + bool(source) + at_device > 1:
        raise click.UsageError("give only one of: paths, --source, --at-device")
    target = output.target()
    if name is not None:
        if Path(name).suffix and os.path.isfile(name):
            raise RefusedError(f"{name} is a file; put the person's name first: knownface enroll NAME {name}")
        name = names.clean(name)
        target.check_room(name)
        if not (paths or source) and (at_device or (isinstance(target, Local) and target.daemon_runs)):
            _report(target.ask(EnrollAtCamera(name, replace, force), _Coach()))
            return
    settings = target.settings()
    models = open_models(settings)
    if name is None:
        looks = _folder_of_people(folder or Path(), models, settings)
    elif paths:
        looks = [(name, looks_from(paths, models, settings))]
    else:
        looks = [(name, _at_camera(_own_camera(source), models, settings))]
    if dry_run:
        for name, own in looks:
            click.echo(f"{name}: would be enrolled with {_samples(len(own.origins))}")
        return
    _enroll_all(target, [Enroll(name, own, replace, force) for name, own in looks], many=bool(folder))


def looks_from(paths: Sequence[Path], models: FaceModels, settings: Settings) -> FaceSamples:
    collector = Collector(models, profile_for(settings))
    with tqdm(unit="file", disable=None, leave=False, delay=1) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        collector.add_paths(paths, progress)
    return _finish(collector)


def _finish(collector: Collector) -> FaceSamples:
    try:
        looks = collector.finish()
    except RefusedError:
        if len({file for file, _ in collector.skipped}) > 1:  # of a single file, the error says it all
            _print_notes(collector.notes())
        raise
    _print_notes(collector.notes())
    return looks


def _print_notes(notes: list[str]) -> None:
    for line in notes:
        output.note(line)


def _folder_of_people(folder: Path, models: FaceModels, settings: Settings) -> list[tuple[str, FaceSamples]]:
    people, others = PhotoFolder(folder).everyone()
    for entry in others:
        output.note(f"skipped {entry}: not in a person's folder, nor in a folder of named photos")
    looks = []
    for name, paths in tqdm(people, unit="person", disable=None, leave=False, delay=1):
        try:
            looks.append((names.clean(name), looks_from(paths, models, settings)))
        except (FootageError, RefusedError) as error:
            output.fail(f"{name!r}: {error}")
    return looks


def _own_camera(source: str | None) -> CameraSettings:
    """This computer's, also when the person is for another device: it may be mirrored, or one of a list."""
    camera = Home.open().settings.camera if os.access(home_folder() / "config.toml", os.R_OK) else CameraSettings()
    return with_changes(camera, source=source or camera.source)


def _at_camera(camera: CameraSettings, models: FaceModels, settings: Settings) -> FaceSamples:
    guide, coach = Guide(Collector(models, profile_for(settings))), _Coach()
    with closing(open_source(camera)) as source:
        while not (guide.done or source.ended):
            if picture := source.next_picture(0.25):
                guide.step(picture, time.monotonic())
                coach(guide.progress())
    return _finish(guide.collector)


class _Coach:
    """Prints each new hint, with a mark for every pose that is covered."""

    def __init__(self) -> None:
        self._line = ""

    def __call__(self, progress: dict[str, Any]) -> None:
        marks = "".join("#" if share == 1 else "." for share in progress["poses"].values())
        if (line := f"[{marks}] {progress['hint']}") != self._line:
            output.note(line)
            self._line = line


def _enroll_all(target: Target, enrollments: list[Enroll], many: bool) -> None:
    for enrollment, outcomes in zip(enrollments, target.change(enrollments), strict=True):
        _report(outcomes, f"{enrollment.name!r}: " if many else "")


def _report(outcomes: list[Outcome[Changed]], subject: str = "") -> None:
    for outcome in output.succeeded(outcomes, subject):
        reply = outcome.result()
        _print_notes(reply.notes)
        advice = "; a short clip or more photos would help" if reply.samples < FEW_SAMPLES else ""
        click.echo(f"{output.prefix(outcome)}{_what_happened(reply)}{advice}")


def _what_happened(reply: Changed) -> str:
    total = _samples(reply.samples)
    if reply.added is None:
        return f"{reply.name} is enrolled with {total}"
    if reply.new:
        return f"enrolled {reply.name}, a new person, with {total}"
    if not (reply.added or reply.dropped):
        return f"nothing new for {reply.name}, who still has {total}"
    return f"added {_samples(reply.added)} to {reply.name} and dropped {reply.dropped}, which leaves {total}"


def _samples(count: int) -> str:
    return f"{count} sample{'s' * (count != 1)}"
