"""door open and door clear."""

import click

from knownface.commands.doorway import ClearWait, OpenDoor
from knownface_tools.cli import output


@click.command("open")
def open_door() -> None:
    """Open the door now, for whoever is there. The device's config.toml must have door.remote_open = true."""
    for outcome in output.ask(OpenDoor()):
        click.echo(f"{output.prefix(outcome)}opened")


@click.command()
@click.argument("name")
def clear(name: str) -> None:
    """End the wait that NAME earned by failing challenges, so that they can try at once."""
    for outcome in output.ask(ClearWait(name)):
        click.echo(f"{output.prefix(outcome)}{outcome.result().name} can try again now")
