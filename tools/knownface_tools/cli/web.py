"""web and kiosk."""

import os
import secrets
import sys
import tempfile
import threading
import webbrowser
from contextlib import closing
from pathlib import Path

import click

from knownface.base.home import home_folder
from knownface_tools.web.server import address_of, listening, serve_until_stopped

_PORT = click.IntRange(0, 65535)


@click.command()
@click.option("--port", type=_PORT, default=0, help="Listen on this port, and not on any free one.")
@click.option("--browser/--no-browser", default=True, help="Open the page in your browser.")
def web(port: int, browser: bool) -> None:
    """Manage people, doors and devices in a browser. Prints the page's address, which holds a secret."""
    from knownface_tools.cli import output
    from knownface_tools.web.app import make_app
    from knownface_tools.web.targets import OpenTargets

    token, place = secrets.token_urlsafe(32), "all" if "all" in output.devices() else ",".join(output.devices())
    with closing(OpenTargets()) as targets, tempfile.TemporaryDirectory(prefix="knownface-") as private:
        if place:
            targets.open(place)
        with listening(make_app(targets, token, place), port) as server:
            address = f"{address_of(server)}#token={token}"
            click.echo(address)
            output.note("Open that address on this computer, and keep it to yourself. Ctrl-C stops the server.")
            if browser and _has_own_desktop():
                _open_browser(address, Path(private))
            serve_until_stopped(server)


def _has_own_desktop() -> bool:
    """Under sudo the browser would run as root, and with no display a text browser would take the terminal."""
    display = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return bool(display) and "SUDO_USER" not in os.environ


def _open_browser(address: str, private: Path) -> None:
    """By way of a file, as every user can read a browser's command line."""
    launcher = private / "knownface.html"
    launcher.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={address}">')
    threading.Thread(target=webbrowser.open, args=(launcher.as_uri(),), daemon=True).start()


@click.command()
@click.option("--port", type=_PORT, default=8420, show_default=True)
@click.option(
    "--words", type=click.Path(path_type=Path), metavar="FILE", help="What it says, if not the home's kiosk.toml."
)
def kiosk(port: int, words: Path | None) -> None:
    """Serve a full-screen page that greets people, and shows the daemon's prompts and the door's decisions."""
    from knownface.client.targets import Local
    from knownface_tools.web.kiosk import Follower, make_kiosk
    from knownface_tools.web.kiosk_words import Words, read_words

    file = words or home_folder() / "kiosk.toml"
    follower = Follower(Local(), read_words(file) if words or os.path.exists(file) else Words())
    with listening(make_kiosk(follower), port) as server:
        click.echo(address_of(server))
        serve_until_stopped(server)
