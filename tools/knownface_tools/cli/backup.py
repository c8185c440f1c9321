"""backup and restore."""

import os
import sys
from pathlib import Path

import click

from knownface.base.errors import RefusedError, RemovedError
from knownface.base.files import write_atomically
from knownface.client import backup as backups
from knownface_tools.cli import output
from knownface_tools.cli.output import PATH


def _passphrase(confirm: bool) -> str:
    given = os.environ.get("KNOWNFACE_PASSPHRASE")
    if not (given or sys.stdin.isatty()):
        raise RefusedError("there is no terminal at which to ask for the passphrase; set KNOWNFACE_PASSPHRASE")
    return given or str(click.prompt("Passphrase", hide_input=True, confirmation_prompt=confirm, err=True))


@click.command()
@click.argument("file", type=PATH)
def backup(file: Path) -> None:
    """Save the gallery in FILE, encrypted. The passphrase is asked for, or read from KNOWNFACE_PASSPHRASE."""
    if file.exists():
        raise RefusedError(f"{file} exists already; choose another name, or delete it first")
    data, count = backups.make(output.target(), _passphrase(confirm=True))
    write_atomically(file, data)
    click.echo(f"saved {count} {'person' if count == 1 else 'people'} in {file}")


@click.command()
@click.argument("file", type=PATH)
def restore(file: Path) -> None:
    """Add the people in FILE to the gallery. Those who have been removed stay removed."""
    data = backups.read(file)
    for name, outcomes in backups.restore(output.target(), data, _passphrase(confirm=False)):
        left_out = [outcome for outcome in outcomes if isinstance(outcome.error, RemovedError)]
        for outcome in left_out:
            output.note(f"{output.prefix(outcome)}{name}: {outcome.error}")
        for outcome in output.succeeded([outcome for outcome in outcomes if outcome not in left_out], f"{name}: "):
            click.echo(f"{output.prefix(outcome)}restored {name}")
