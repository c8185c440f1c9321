"""init, models and demo."""

from importlib.util import find_spec
from pathlib import Path
from typing import get_args

import click

from knownface.base.errors import ModelError, RefusedError
from knownface.base.home import Home, models_folder
from knownface.base.settings import MAX_PEOPLE, ProfileName
from knownface_tools.cli.output import PATH


@click.command()
@click.option("--profile", type=click.Choice(get_args(ProfileName)), help="standard (the default) or paper.")
@click.option("--device-id", metavar="ID", help="The name in MQTT topics. By default, the host name.")
@click.option("--capacity", type=click.IntRange(1, MAX_PEOPLE), help="How many people fit. By default, 100.")
def init(profile: str | None, device_id: str | None, capacity: int | None) -> None:
    """Make a home. Optional: the first use of any command makes a standard one."""
    given = {"profile": profile, "device_id": device_id, "gallery": capacity and {"capacity": capacity}}
    home = Home.open(first_settings={key: value for key, value in given.items() if value is not None})
    now = home.settings
    if (
        profile not in (None, now.profile)
        or device_id not in (None, now.device_id)
        or capacity not in (None, now.gallery.capacity)
    ):
        raise RefusedError(f"a home with other settings is there already; edit {home.config}, or set KNOWNFACE_HOME")
    click.echo(f"{now.profile} home for {now.device_id}: {home.config}")


@click.group()
def models() -> None:
    """The face models of the standard profile."""


@models.command()
@click.option("--from", "source", type=PATH, metavar="DIR", help="Take the two ONNX files from a folder.")
def pull(source: Path | None) -> None:
    """Download YuNet and SFace (11 MB), check them, and convert them for LiteRT."""
    if not all(map(find_spec, ("onnx", "ai_edge_litert"))):
        raise ModelError(f"this system has no converter; pull on a 64-bit one, and copy its files to {models_folder()}")
    from knownface_tools.models.pull import pull

    pull(models_folder(), source)
    click.echo(f"models ready in {models_folder()}")


@click.command()
def demo() -> None:
    """Enroll people, start a broker and the daemon, and show what a subscriber receives. Touches no real home."""
    from knownface_tools.demo.show import show

    show()
