"""The demo: the real commands, run one after another on a throwaway home."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import click

from knownface.base.errors import KnownfaceError, ModelError
from knownface.base.home import models_folder
from knownface.base.settings import MqttSettings, Settings
from knownface.mqtt.broker import Broker
from knownface.vision.models import open_models
from knownface_tools.demo import faces
from knownface_tools.demo.broker import embedded_broker

_ENROLLED, _STRANGER = (9, 11), 30  # ORL subjects


def show() -> None:
    click.echo("Faces: the ORL Database of Faces (AT&T Laboratories Cambridge), and the Carphone test sequence.")
    profile = _best_profile()
    with tempfile.TemporaryDirectory(prefix="knownface-demo") as temporary, embedded_broker() as url:
        folder = Path(temporary)
        _film(folder)
        _run(folder, "init", "--profile", profile, "--device-id", "demo")
        _run(folder, "enroll", "--folder", "people")
        click.echo(
            f"\nIn visits.mp4 come Carphone, ORL {_ENROLLED[0]}, a stranger and ORL {_ENROLLED[1]}, in new footage."
        )
        click.echo("Below is what a subscriber to knownface/demo/event receives.")
        with closing(Broker.of(MqttSettings(url))) as subscriber:
            subscriber.subscribe("knownface/demo/event", lambda _, payload: click.echo(payload.decode()))
            subscriber.start()
            subscriber.wait(10)
            _run(folder, "run", "--source", "visits.mp4", "--broker", url, quiet=True)
            time.sleep(0.3)  # for the last event to arrive
    click.echo("\nNext, with your own camera: knownface models pull; knownface enroll NAME; knownfaced")


def _best_profile() -> str:
    with suppress(ModelError):
        open_models(Settings())
        return "standard"
    from knownface_tools.models.pull import pull

    try:
        pull(models_folder())
    except KnownfaceError as error:
        click.echo(f"The models could not be fetched, so this demo uses the weaker paper profile.\n({error})")
        return "paper"
    return "standard"


def _film(folder: Path) -> None:
    carphone = faces.carphone_frames()
    faces.write_clip(folder / "people/Carphone/enroll.mp4", carphone[:14])
    for subject in _ENROLLED:
        faces.write_clip(folder / f"people/ORL {subject}/enroll.mp4", faces.orl_frames(subject, range(1, 9), each=3))
    visits = [faces.orl_frames(subject, (9, 10), each=12) for subject in (_ENROLLED[0], _STRANGER, _ENROLLED[1])]
    frames = [
        frame for visit in (carphone[14:26] + carphone[25:13:-1], *visits) for frame in visit + faces.empty_frames(1.8)
    ]
    faces.write_clip(folder / "visits.mp4", frames)


def _run(folder: Path, *arguments: str, quiet: bool = False) -> None:
    click.echo(f"\n$ knownface {shlex.join(arguments)}")
    environment = os.environ | {
        "KNOWNFACE_HOME": str(folder / "home"),
        "KNOWNFACE_MODELS": str(models_folder().absolute()),
    }
    command = [sys.executable, "-m", "knownface_tools", *arguments]
    if subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL if quiet else None).returncode:
        raise KnownfaceError("the demo stopped, for the reason above")
