"""`knownfaced`: its command line."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from msgspec.structs import replace

from knownface.base.home import Home
from knownface.base.program import run_program


def start(arguments: Sequence[str] | None = None, name: str = "knownfaced") -> None:
    about = "Watch the camera. Events go to standard output, one JSON object a line, and to the broker if there is one."
    parser = argparse.ArgumentParser(name, description=about, allow_abbrev=False)
    parser.add_argument("--source", help="picamera, a webcam's number or path, a URL, a clip or a folder")
    parser.add_argument("--broker", metavar="URL", help="mqtt://[USER:PASSWORD@]HOST[:PORT], or mqtts://")
    parser.add_argument("--loop", action="store_true", help="play a clip or folder again at its end")
    parser.add_argument("--wait-for-camera", action="store_true", help="start even if the camera is not there yet")
    options, home = parser.parse_args(arguments), Home.open()
    camera, mqtt = home.settings.camera, home.settings.mqtt
    settings = replace(
        home.settings,
        camera=replace(camera, source=options.source or camera.source),
        mqtt=replace(mqtt, broker=mqtt.broker if options.broker is None else options.broker),
    )
    from knownface.daemon.process import run  # only now, as numpy and OpenCV read their settings when they load

    run(Home(home.folder, settings), options.loop, options.wait_for_camera)


def main() -> NoReturn:
    run_program(start)
