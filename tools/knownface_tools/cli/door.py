"""door."""

from datetime import date, datetime

import click

from knownface.commands.access import SetDoor
from knownface.commands.people import ListPeople
from knownface.door.rules import RuleChange
from knownface_tools.cli import output
from knownface_tools.cli.doorway import clear, open_door
from knownface_tools.cli.output import json_option


@click.group(commands=[open_door, clear])
def door() -> None:
    """Who may open the door. Nobody may, until allowed."""


@door.command()
@click.argument("name")
@click.option("--hours", default="", help="Such as 'Mon-Fri 08:00-18:00, Sat 10:00-14:00', in the device's time zone.")
@click.option("--until", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="A guest's last day.")
def allow(name: str, hours: str, until: datetime | None) -> None:
    """Let NAME in. This replaces their earlier rule."""
    rule = RuleChange.typed(hours.strip() or None, until=f"{until:%Y-%m-%d}" if until else None).applied_to(None)
    if rule.until and rule.until < date.today():
        raise click.BadParameter(f"{rule.until} is in the past", param_hint="--until")
    output.change(SetDoor(name, rule), lambda reply: f"{reply.name} may come in: {rule.describe()}")


@door.command()
@click.argument("name")
def deny(name: str) -> None:
    """Stop letting NAME in. They stay enrolled."""
    output.change(SetDoor(name, None), lambda reply: f"{reply.name} may not come in")


@door.command("list")
@json_option
def list_rules(as_json: bool) -> None:
    """Everyone who is allowed, and when."""
    allowed = [row for row in output.rows(ListPeople(), lambda reply: reply.people) if row["door"]]
    output.print_table(allowed, ("name", "door"), as_json, "nobody is allowed; start with: knownface door allow NAME")
