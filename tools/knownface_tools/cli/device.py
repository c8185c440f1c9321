"""Commands for a running daemon: status, watch, verify, pause and resume."""

import secrets
import time
from contextlib import suppress
from typing import Any

import click
import msgspec

from knownface.base.errors import RefusedError
from knownface.base.events import Event
from knownface.base.home import companion_folder, home_folder
from knownface.base.socket_path import socket_path
from knownface.client.targets import Outcome
from knownface.commands import requests
from knownface.ipc import control
from knownface_tools.cli import output
from knownface_tools.cli.output import json_option


def _ask(request: requests.Live, progress: requests.Progress = lambda _: None) -> list[Outcome]:
    """Goes straight to the socket, which the desktop's user can reach though the system's home is closed to them."""
    if output.devices():
        return output.succeeded(output.target().ask(request, progress))
    return [Outcome(None, control.call(socket_path(str(home_folder())), request, progress))]


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the daemon's health and who is present."""
    for number, outcome in enumerate(_ask(requests.Status())):
        if as_json:
            output.print_json(outcome.result())
        else:
            click.echo("\n" * bool(number), nl=False)
            output.print_fields(outcome.result())


@click.command()
@json_option
def watch(as_json: bool) -> None:
    """Follow events until interrupted: those of this computer's daemon or, with none, of every paired device."""
    if not output.devices() and control.is_running(socket_path(str(home_folder()))):
        reply = _ask(requests.Events())[0].result()
        while True:
            reply = _ask(requests.Events(reply["boot"], reply["after"]))[0].result()
            for event in reply["events"]:
                _print_event(event, as_json)
    if not (output.devices() or (companion_folder() / "companion.bin").exists()):
        raise RefusedError("no daemon runs here and no device is paired; start knownfaced, or run: knownface pair")
    from knownface.mqtt.publisher import topic
    from knownface_tools.cli.remote import fleet

    def heard(_topic: str, payload: bytes) -> None:
        with suppress(msgspec.DecodeError, RecursionError, TypeError):
            _print_event(msgspec.json.decode(payload, type=dict[str, Any]), as_json)

    for link in fleet().links.values():
        link.broker.subscribe(topic(link.device, "event"), heard)
    while True:
        time.sleep(3600)


def _print_event(event: dict[str, Any], as_json: bool) -> None:
    line = f"{time.strftime('%X')}  {event.get('device')}  {msgspec.convert(event, Event).describe()}"
    if as_json:
        output.print_json(event)
    else:
        click.echo(output.plain(line))


@click.command()
@click.argument("name")
def verify(name: str) -> None:
    """Ask NAME for proof that they are there. Prints the signed event, and exits with 0 only if they gave it."""
    if "all" in output.devices() or len(output.devices()) > 1:
        raise RefusedError("proof comes from one device; name one with --device")
    for outcome in _ask(requests.Verify(name, secrets.token_hex(16)), lambda step: output.note(step["text"])):
        output.print_json(outcome.result())


@click.command()
@click.argument("minutes", type=click.FloatRange(0, 1440, min_open=True), default=60.0)
def pause(minutes: float) -> None:
    """Let go of the camera, say for a call, for 60 minutes or as given. A login can still open it briefly."""
    for outcome in _ask(requests.Pause(minutes * 60)):
        click.echo(f"{output.prefix(outcome)}paused for {minutes:g} minutes")


@click.command()
def resume() -> None:
    """End a pause."""
    for outcome in _ask(requests.Pause(0)):
        click.echo(f"{output.prefix(outcome)}resumed")
