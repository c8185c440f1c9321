"""Commands for a running daemon: status, watch, verify, pause and resume."""

import secrets
import time
from contextlib import suppress

import click
import msgspec

from knownface.base.errors import RefusedError
from knownface.base.home import companion_folder
from knownface.base.state import DaemonEvent
from knownface.client.follow import follow
from knownface.client.targets import Local
from knownface.commands.pause import Pause
from knownface.commands.proof import Verify
from knownface.commands.status import Status
from knownface_tools.cli import output
from knownface_tools.cli.output import json_option
from knownface_tools.text import plain


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the daemon's health and who is present."""
    for number, outcome in enumerate(output.ask(Status())):
        if as_json:
            output.print_json(outcome.result())
        else:
            click.echo("\n" * bool(number), nl=False)
            output.print_fields(msgspec.to_builtins(outcome.result()))


@click.command()
@json_option
def watch(as_json: bool) -> None:
    """Follow events until interrupted: those of this computer's daemon or, with none, of every paired device."""
    if not output.devices() and (local := Local()).daemon_runs:
        for event in follow(local.call):
            _print_event(event, as_json)
    if not (output.devices() or (companion_folder() / "companion.bin").exists()):
        raise RefusedError("no daemon runs here and no device is paired; start knownfaced, or run: knownface pair")
    from knownface.mqtt.topics import topic

    def heard(_topic: str, payload: bytes) -> None:
        with suppress(msgspec.DecodeError, RecursionError):
            _print_event(msgspec.json.decode(payload, type=DaemonEvent), as_json)

    fleet = output.fleet()
    if all(complaints := [broker.complaint() for broker in fleet.brokers.values()]):
        raise RefusedError(complaints[0])
    for link in fleet.links.values():
        link.broker.subscribe(topic(link.device, "event"), heard)
    while True:
        time.sleep(3600)


def _print_event(event: DaemonEvent, as_json: bool) -> None:
    if as_json:
        output.print_json(event)
    else:
        click.echo(plain(f"{time.strftime('%X')}  {event.device}  {event.describe()}"))


@click.command()
@click.argument("name")
def verify(name: str) -> None:
    """Ask NAME for proof that they are there. Prints the signed event, and exits with 0 only if they gave it."""
    for outcome in output.ask(Verify(name, secrets.token_hex(16)), lambda step: output.note(step["text"])):
        output.print_json(outcome.result())


@click.command()
@click.argument("minutes", type=click.FloatRange(0, 1440, min_open=True), default=60.0)
def pause(minutes: float) -> None:
    """Let go of the camera, say for a call, for 60 minutes or as given. A login can still open it briefly."""
    for outcome in output.ask(Pause(minutes * 60)):
        click.echo(f"{output.prefix(outcome)}paused for {minutes:g} minutes")


@click.command()
def resume() -> None:
    """End a pause."""
    for outcome in output.ask(Pause(0)):
        click.echo(f"{output.prefix(outcome)}resumed")
