"""bench."""

import itertools
import platform
from pathlib import Path

import click

from knownface.base.home import Home
from knownface.capture.footage import Clip
from knownface.capture.frame import FPS
from knownface.capture.picture import Picture
from knownface_tools.bench.synthetic import drawn_visitor
from knownface_tools.bench.timing import Bench
from knownface_tools.cli import output
from knownface_tools.cli.output import PATH, json_option

_MAX_FRAMES = 600
_BOARD = Path("/proc/device-tree/model")


@click.command()
@click.argument("clip", type=PATH, required=False)
@json_option
def bench(clip: Path | None, as_json: bool) -> None:
    """Time each stage and whole scenes with a full gallery. CLIP is of one person; without it, a drawn face is used."""
    settings = Home.open().settings
    if clip:
        video = Clip(clip)
        pictures = itertools.islice(video.pictures(), _MAX_FRAMES)
        frames, fps = [Picture(picture, settings.camera).frame for _, picture in pictures], video.fps
    else:
        frames, fps = drawn_visitor(15), FPS
    timer = Bench(settings, frames)
    stages, scenes = timer.stages(), timer.scenes(fps)
    machine = _BOARD.read_text().strip("\0") if _BOARD.exists() else f"{platform.system()} {platform.machine()}"
    about = {"machine": machine, "profile": settings.profile, "people": settings.gallery.capacity}
    if as_json:
        output.print_json(about | {"stage_ms": stages, "scene_ms_per_video_s": scenes})
        return
    output.print_fields(about)
    click.echo()
    output.print_table([{"stage": stage, "CPU ms": f"{ms:.3f}"} for stage, ms in stages.items()], ("stage", "CPU ms"))
    click.echo()
    rows = [{"scene": scene, "CPU ms a second": ms, "of one core": f"{ms / 10:.2f}%"} for scene, ms in scenes.items()]
    output.print_table(rows, ("scene", "CPU ms a second", "of one core"))
