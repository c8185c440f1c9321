"""How commands reach their target and print what came back."""

import json
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from knownface.client.targets import Outcome, Target, open_target
from knownface.commands.requests import Change, Reply, Request

PATH = click.Path(path_type=Path, readable=False)  # the readers give better errors than click would
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def devices() -> list[str]:
    return list(click.get_current_context().obj or ())


def target() -> Target:
    context = click.get_current_context()
    if "target" not in context.meta:
        context.meta["target"] = open_target(devices())
        context.call_on_close(context.meta["target"].close)
    opened: Target = context.meta["target"]
    return opened


def note(text: str) -> None:
    click.echo(text, err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


def succeeded(outcomes: Iterable[Outcome], subject: str = "") -> list[Outcome]:
    """Report each failure in a line, and make the command exit non-zero when it ends."""
    good = []
    for outcome in outcomes:
        if outcome.error:
            fail(f"{prefix(outcome)}{subject}{outcome.error}")
        else:
            good.append(outcome)
    return good


def fail(message: str) -> None:
    note(f"error: {message}")
    click.get_current_context().meta["failed"] = True


def prefix(outcome: Outcome) -> str:
    return f"{outcome.device}: " if outcome.device else ""


def labelled(outcome: Outcome, row: Reply) -> Reply:
    return {"device": outcome.device, **row} if outcome.device else row


def change(request: Change, say: Callable[[Reply], str]) -> None:
    for outcome in succeeded(target().change([request])[0]):
        click.echo(prefix(outcome) + say(outcome.result()))


def rows(request: Request, key: str) -> list[Reply]:
    """One list from every device's reply."""
    outcomes = succeeded(target().ask(request))
    if not outcomes:
        raise SystemExit(1)
    return [labelled(o, row) for o in outcomes for row in o.result()[key]]


def print_table(table: Sequence[Reply], columns: Sequence[str], as_json: bool = False, empty: str = "") -> None:
    if as_json:
        print_json(table)
    elif not table:
        note(empty)
    else:
        columns = list(dict.fromkeys(["device", *columns] if "device" in table[0] else columns))
        lines = [[column.replace("_", " ") for column in columns]]
        lines += [[cell(row.get(column)) for column in columns] for row in table]
        widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
        for line in lines:
            click.echo("  ".join(c + " " * (w - _width(c)) for c, w in zip(line, widths, strict=True)).rstrip())


def print_fields(reply: Reply) -> None:
    for key, value in reply.items():
        click.echo(f"{key.replace('_', ' '):14} {cell(value)}")


def cell(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(cell, value)) or "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return plain("-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value))


def plain(text: str) -> str:
    """Nothing that a terminal would obey."""
    return "".join(c for c in text if unicodedata.category(c) != "Cc")


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
