"""backup and restore."""

import os
import sys
from pathlib import Path

import click

from knownface.base.errors import RefusedError, RemovedError
from knownface.base.files import write_atomically
from knownface.client import backup as backups
from knownface.commands.access import AllowLogin
from knownface.commands.accounts import Login
from knownface.commands.backup import Restore, RestoreRule
from knownface.commands.request import Change, Changed
from knownface.gallery.records import Gallery
from knownface.gallery.withdrawals import ConflictError
from knownface_tools.cli import output
from knownface_tools.cli.consent import confirm, yes_option
from knownface_tools.cli.output import PATH


def _passphrase(twice: bool) -> str:
    given = os.environ.get("KNOWNFACE_PASSPHRASE")
    if not (given or sys.stdin.isatty()):
        raise RefusedError("there is no terminal at which to ask for the passphrase; set KNOWNFACE_PASSPHRASE")
    return given or str(click.prompt("Passphrase", hide_input=True, confirmation_prompt=twice, err=True))


@click.command()
@click.argument("file", type=PATH)
def backup(file: Path) -> None:
    """Save the gallery in FILE, encrypted. The passphrase is asked for, or read from KNOWNFACE_PASSPHRASE."""
    if file.exists():
        raise RefusedError(f"{file} exists already; choose another name, or delete it first")
    data, count = backups.make(output.target(), _passphrase(twice=True))
    write_atomically(file, data)
    click.echo(f"saved {count} {'person' if count == 1 else 'people'} in {file}")


@click.command()
@click.argument("file", type=PATH)
@click.option("--door-rules", is_flag=True, help="Also bring back their door rules, after showing them.")
@click.option("--logins", is_flag=True, help="Also let their faces log in to the accounts that are mapped to them.")
@yes_option
def restore(file: Path, door_rules: bool, logins: bool, yes: bool) -> None:
    """Add the faces in FILE to the gallery. They get no access unless you ask, and the removed stay removed."""
    saved = backups.unlock(backups.read(file), _passphrase(twice=False))
    if door_rules or logins:
        _show_access(saved, door_rules, logins)
        confirm("Give this access?", yes)
    failed, arrived = set[tuple[str | None, str]](), set[str]()
    for name, change, outcomes in backups.restore(output.target(), saved, door_rules, logins):
        for outcome in outcomes:
            if (outcome.device, change.about) in failed:  # with no face, the rest needs no telling
                continue
            if isinstance(outcome.error, RemovedError | ConflictError):
                output.note(f"{output.prefix(outcome)}{name}: {outcome.error}")
            elif output.succeeded([outcome], f"{name}: ") and (text := _what_changed(name, change, outcome.result())):
                click.echo(output.prefix(outcome) + text)
            if isinstance(change, Restore) and outcome.error:
                failed.add((outcome.device, change.about))
            elif isinstance(change, Restore) and outcome.result().changed:
                arrived.add(change.about)
    if not door_rules and (withheld := len(arrived & saved.rules().keys())):
        output.note(f"the door rules of {withheld} of them were not restored; to see those, add --door-rules")
    if arrived and not logins:
        output.note("restored faces log nobody in; to change that, add --logins")


def _show_access(saved: Gallery, door_rules: bool, logins: bool) -> None:
    accounts = {} if output.devices() or not logins else Login().accounts
    rows = []
    for person in saved.people:
        rule = saved.rule_of(person) if door_rules else None
        mapped = [account for account, face in accounts.items() if face == person.id] or ["any that is mapped"]
        if rule or (logins and not person.login_held):
            login = [] if person.login_held else mapped
            rows.append({"name": person.name, "door": rule and rule.describe(), "logins": login})
    columns = ["name", *["door"] * door_rules, *["logins"] * logins]
    output.note("The backup holds this access, which may have been taken away since it was made:")
    output.print_table(rows, columns, empty="none")


def _what_changed(name: str, change: Change, reply: Changed) -> str | None:
    if isinstance(change, Restore):
        return f"restored {name}" if reply.changed else f"{reply.name} is here already, and stays as they are"
    if not reply.changed:
        return None
    if isinstance(change, RestoreRule):
        return f"{reply.name} has a door rule again: {(reply.rule or change.rule).describe()}"
    return f"{reply.name} may log in again" if isinstance(change, AllowLogin) else f"restored the {name}"
