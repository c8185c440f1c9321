"""door."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Any

import click
from msgspec import UNSET

from knownface.client.targets import Outcome, WaitingError
from knownface.commands.access import Allow, CheckDoor, DeleteGroup, ListGroups, SetDoor, SetGroupRule
from knownface.commands.people import ListPeople
from knownface.commands.request import Change, Changed
from knownface.door import hours as week
from knownface.door.reasons import WORDS
from knownface.door.rules import RuleChange
from knownface_tools.cli import output
from knownface_tools.cli.doorway import clear, open_door
from knownface_tools.cli.output import json_option


@click.group(commands=[open_door, clear])
def door() -> None:
    """Who may open the door. Nobody may, until allowed."""


def _not_empty(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    """A script's unset variable must not lift a limit."""
    if value is not None and not value.strip():
        raise click.BadParameter("it is empty; to lift that limit, give 'none'")
    return value


def _rule_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--until",
            metavar="DATE",
            callback=_not_empty,
            help="The last day, or 'never'. One that has passed ends access.",
        ),
        click.option("--from", "first", metavar="DATE", callback=_not_empty, help="The first day, or 'none'."),
        click.option("--hours", help="Such as 'Mon-Fri 08:00-18:00, Sat 10-14', or 'any time', in the device's time."),
    ):
        command = option(command)
    return command


@door.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@_rule_options
@click.option(
    "--group",
    metavar="GROUP",
    callback=_not_empty,
    help="Put them in this group, whose rule limits them too. With 'none' they leave theirs, and keep its limits.",
)
def allow(names: tuple[str, ...], hours: str | None, first: str | None, until: str | None, group: str | None) -> None:
    """Let each NAME in. The parts of their rule that you do not give stay as they are."""
    change = RuleChange.typed(hours, first, until)
    moved = UNSET if group is None else None if group.strip().lower() == "none" else group
    _read_back(change, _change_all([Allow(name, change, moved) for name in names], _access))


@door.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def deny(names: tuple[str, ...]) -> None:
    """Stop letting each NAME in. They stay enrolled."""
    _change_all([SetDoor(name, None) for name in names], _access)


@door.command()
@click.argument("name")
@_rule_options
@click.option("--delete", is_flag=True, help="Delete the group, which must have no members.")
def group(name: str, hours: str | None, first: str | None, until: str | None, delete: bool) -> None:
    """Make the group NAME, or change parts of the rule that its members share."""
    if not delete:
        change = RuleChange.typed(hours, first, until)
        _read_back(change, _change_all([SetGroupRule(name, change)], _access))
    elif (hours, first, until) == (None, None, None):
        output.change(DeleteGroup(name), lambda reply: f"deleted the group {reply.name}")
    else:
        raise click.UsageError("--delete goes with no other option")


@door.command("groups")
@json_option
def list_groups(as_json: bool) -> None:
    """Each group, and the rule that its members share."""
    table = output.rows(ListGroups(), lambda reply: reply.groups)
    output.print_table(table, ("group", "members", "door"), as_json, "no groups; start with: knownface door group NAME")


@door.command("list")
@json_option
def list_rules(as_json: bool) -> None:
    """Everyone who has a rule, and when it lets them in."""
    allowed = [row for row in output.rows(ListPeople(), lambda reply: reply.people) if row["door"]]
    columns = ["name", "door", *["group"] * any(row["group"] for row in allowed)]
    output.print_table(allowed, columns, as_json, "nobody is allowed; start with: knownface door allow NAME")


@door.command()
@click.argument("name")
@click.option(
    "--at",
    type=click.DateTime(["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S"]),
    metavar="'YYYY-MM-DD HH:MM'",
    help="In the device's time. Without it, now.",
)
@json_option
def check(name: str, at: datetime | None, as_json: bool) -> None:
    """Say whether NAME's rule admits them at a moment. The exit status is 0 if so on every device, and else 1."""
    outcomes = output.ask(CheckDoor(name, at))
    for outcome in outcomes:
        reply, moment = outcome.result(), f"on {at:%a %Y-%m-%d at %H:%M}" if at else "now"
        verdict = f"may not come in {moment}: {WORDS[reply.reason]}" if reply.reason else f"may come in {moment}"
        if as_json:
            output.print_json(output.labelled(outcome, reply))
        else:
            click.echo(f"{output.prefix(outcome)}{reply.name} {verdict}" + (f" ({reply.door})" if reply.door else ""))
    if not all(outcome.result().admitted for outcome in outcomes):
        raise SystemExit(1)


def _change_all(changes: list[Change], say: Callable[[Changed], str]) -> list[Outcome[Changed]]:
    rows = output.target().change(changes)
    for change, row in zip(changes, rows, strict=True):
        for outcome in output.succeeded(row, f"{change.about!r}: " if len(changes) > 1 else ""):
            click.echo(output.prefix(outcome) + say(outcome.result()))
    return [outcome for row in rows for outcome in row]


def _access(reply: Changed) -> str:
    if reply.new and reply.rule:  # if its name was a slip, nobody's access has changed
        return f"made the new group {reply.name}, which has no members yet: {reply.rule.describe()}"
    who = reply.name if reply.person else f"members of {reply.name} who are allowed"
    if not reply.rule:
        return f"{who} may not come in"
    group = f" (group {reply.group})" if reply.person and reply.group else ""
    ended = reply.rule.until and reply.rule.until < date.today()
    return f"{who} {'may no longer' if ended else 'may'} come in: {reply.rule.describe()}{group}"


def _read_back(change: RuleChange, outcomes: list[Outcome[Any]]) -> None:
    """Only a device can give the whole rule, so for one that has yet to answer, give the parts that were typed."""
    if any(isinstance(outcome.error, WaitingError) for outcome in outcomes):
        parts = [] if change.hours is UNSET else [week.describe(change.hours)]
        dates = (("from", change.first), ("until", change.until))
        parts += [f"{word} {day or 'any day'}" for word, day in dates if day is not UNSET]
        output.note(f"the waiting change was read as: {', '.join(parts) or 'their present rule, or else any time'}")
