"""The daemon's command."""

import click
from msgspec.structs import replace

from knownface.base.home import Home
from knownface.daemon import assembly


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--source", help="picamera, a webcam's number or path, an rtsp:// URL, a clip or a folder.")
@click.option("--broker", metavar="URL", help="mqtt://[USER:PASSWORD@]HOST[:PORT], or mqtts://.")
@click.option("--loop", is_flag=True, help="Play a clip or folder again at its end.")
@click.option("--wait-for-camera", is_flag=True, help="Start even if the camera is not there yet.")
def run(source: str | None, broker: str | None, loop: bool, wait_for_camera: bool) -> None:
    """Watch the camera. Events go to standard output, one JSON object a line, and to the broker if there is one."""
    home = Home.open()
    camera, mqtt = home.settings.camera, home.settings.mqtt
    settings = replace(
        home.settings,
        camera=replace(camera, source=source or camera.source),
        mqtt=replace(mqtt, broker=mqtt.broker if broker is None else broker),
    )
    assembly.run(Home(home.folder, settings), loop, wait_for_camera)
