"""How commands reach their target and print what came back."""

import json
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from knownface.base.home import companion_folder
from knownface.client.targets import Local, Outcome, Target
from knownface.commands.request import Change, Changed, Progress, Reply, Request
from knownface_tools.text import cell

if TYPE_CHECKING:
    from knownface.client.fleet import Fleet

Row = dict[str, Any]


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":  # a script's unset variable, which would stand for the current folder
            self.fail("it is empty; give a file or a folder", param, ctx)
        return super().convert(value, param, ctx)


PATH = _Path(path_type=Path, readable=False)  # the readers give better errors than click would
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def devices() -> list[str]:
    return list(click.get_current_context().obj or ())


def target() -> Target:
    """The devices named with --device, or this computer."""
    context = click.get_current_context()
    if "target" not in context.meta:
        context.meta["target"] = fleet() if devices() else Local()
    opened: Target = context.meta["target"]
    return opened


def fleet() -> "Fleet":
    """The devices named with --device, or all of them."""
    from knownface.client.fleet import Fleet  # TLS is slow to load

    opened = Fleet(companion_folder(), devices() or ["all"])
    click.get_current_context().call_on_close(opened.close)
    return opened


def ask(request: Request[Reply], progress: Progress = lambda _: None) -> list[Outcome[Reply]]:
    """The outcomes of the devices that did it. The others' failures are reported."""
    return succeeded(target().ask(request, progress))


def note(text: str) -> None:
    click.echo(text, err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(msgspec.to_builtins(value), ensure_ascii=False))


def succeeded(outcomes: Iterable[Outcome[Reply]], subject: str = "") -> list[Outcome[Reply]]:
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


def prefix(outcome: Outcome[Any]) -> str:
    return f"{outcome.device}: " if outcome.device else ""


def labelled(outcome: Outcome[Any], row: msgspec.Struct) -> Row:
    fields: Row = msgspec.to_builtins(row)
    return {"device": outcome.device, **fields} if outcome.device else fields


def change(request: Change, say: Callable[[Changed], str]) -> None:
    for outcome in succeeded(target().change([request])[0]):
        click.echo(prefix(outcome) + say(outcome.result()))


def rows(request: Request[Reply], pick: Callable[[Reply], Iterable[msgspec.Struct]]) -> list[Row]:
    """One list from every device's reply."""
    outcomes = ask(request)
    if not outcomes:
        raise SystemExit(1)
    return [labelled(o, row) for o in outcomes for row in pick(o.result())]


def print_table(table: Sequence[Row], columns: Sequence[str], as_json: bool = False, empty: str = "") -> None:
    if as_json:
        print_json(table)
    elif not table:
        note(empty)
    else:
        columns = list(dict.fromkeys(["device", *columns] if "device" in table[0] else columns))
        lines = [[column.replace("_", " ") for column in columns]]
        lines += [[cell(row.get(column)) for column in columns] for row in table]
        widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
        padded = ((c + " " * (w - _width(c)) for c, w in zip(line, widths, strict=True)) for line in lines)
        click.echo("\n".join("  ".join(line).rstrip() for line in padded))


def print_fields(reply: Row) -> None:
    for key, value in reply.items():
        click.echo(f"{key.replace('_', ' '):14} {cell(value)}")


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
