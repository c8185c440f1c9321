"""devices."""

from collections import Counter

import click

from knownface.client import align as alignment
from knownface.client.fleet import Fleet
from knownface_tools.cli import output
from knownface_tools.cli.consent import confirm, yes_option
from knownface_tools.cli.output import json_option
from knownface_tools.text import plain

_COLUMNS = ("device", "name", "difference", "remedy")

source_option = click.option(
    "--from", "source", metavar="DEVICE", help="The device whose names, samples and access win where they differ."
)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def devices(context: click.Context, as_json: bool) -> None:
    """List the paired devices. `behind` counts the people with changes that a device has not yet taken."""
    if context.invoked_subcommand:
        return
    fleet = output.fleet()
    rows = fleet.overview()
    output.print_table(rows, ("device", "role", "online", "status", "camera", "people", "behind", "present"), as_json)
    for row in [] if as_json else rows:
        lines = [row["trouble"]] * (row["trouble"] not in (None, row["status"]))
        for change in row["waiting"]:
            where = "on the broker" if change["on_broker"] else "only on this computer"
            lines.append(f"waiting, {where}: {change['what']} {change['name']}")
        for line in lines + [f"refused: {refusal}" for refusal in row["refused"]]:
            click.echo(plain(f"{row['device']}: {line}"))
    fleet.dismiss({(row["device"], refusal["version"]) for row in rows for refusal in row["refusals"]})


@devices.command()
@source_option
@json_option
def diff(source: str | None, as_json: bool) -> None:
    """Show where the devices differ, and what `align` would do about it."""
    _show(output.fleet(), source, as_json)


@devices.command()
@source_option
@yes_option
def align(source: str | None, yes: bool) -> None:
    """Give the devices one roster, without enrolling anyone again. Where they disagree, what admits less wins."""
    plan = _show(fleet := output.fleet(), source)
    if steps := sum(bool(one.change) for one in plan.differences):
        confirm(f"Make these {steps} changes?", yes)
        done = alignment.carry_out(fleet, plan)
        good = [o for one, outcome in done for o in output.succeeded([outcome], f"{one.name}: {one.remedy}: ")]
        for device, count in Counter(outcome.device for outcome in good).items():
            click.echo(f"{device}: made {count} {'change' if count == 1 else 'changes'}")
    if left := len(plan.differences) - steps:
        output.fail(f"{left} of these need your decision; see their remedies above")


def _show(fleet: Fleet, source: str | None, as_json: bool = False) -> alignment.Plan:
    plan = alignment.compare(fleet, source)
    for device, why in plan.left_out.items():
        output.fail(f"{device}: not compared: {why}")
    rows = [{column: getattr(one, column) for column in _COLUMNS} for one in plan.differences]
    output.print_table(rows, _COLUMNS, as_json, "no differences" + " among the rest" * bool(plan.left_out))
    return plan
