"""people."""

from pathlib import Path

import click

from knownface.commands.people import ListPeople, Refute, Remove, RemoveSample, Rename, Show, UndoCorrection
from knownface_tools.cli import output
from knownface_tools.cli.consent import confirm, yes_option
from knownface_tools.cli.importing import import_people
from knownface_tools.cli.output import PATH, json_option


@click.group(commands=[import_people])
def people() -> None:
    """The people in the gallery."""


@people.command("list")
@json_option
def list_people(as_json: bool) -> None:
    """Everyone who is enrolled."""
    columns = ("name", "samples", "radius", "enrolled_at", "warnings")
    empty = "nobody is enrolled; start with: knownface enroll NAME"
    output.print_table(output.rows(ListPeople(), lambda reply: reply.people), columns, as_json, empty)


@people.command()
@click.argument("name")
@json_option
def show(name: str, as_json: bool) -> None:
    """One person's thresholds, where each sample came from, and their corrections."""
    for outcome in output.ask(Show(name)):
        reply = output.labelled(outcome, outcome.result())
        if as_json:
            output.print_json(reply)
        else:
            samples, corrections = reply.pop("sample_list"), reply.pop("corrections")
            output.print_fields(reply)
            click.echo()
            for sample in samples:
                sample["note"] = "does not belong" if sample["stray"] else "learned" if sample["learned"] else ""
            output.print_table(samples, ("id", "added_at", "origin", "note"))
            if corrections:
                click.echo()
                _print_corrections(corrections)


def _print_corrections(corrections: list[output.Row], as_json: bool = False) -> None:
    rows = corrections if as_json else [row | {"correction": row["id"]} for row in corrections]
    output.print_table(rows, ("correction", "added_at", "origin", "views", "forced"), as_json, "no corrections")


@people.command()
@click.argument("name")
def export(name: str) -> None:
    """Print all that is stored about a person, as JSON, to give to them."""
    for outcome in output.ask(Show(name, with_templates=True)):
        output.print_json(output.labelled(outcome, outcome.result()))


@people.command()
@click.argument("name")
@click.argument("new_name")
def rename(name: str, new_name: str) -> None:
    """Change a name. The person's id stays."""
    output.change(Rename(name, new_name), lambda reply: f"renamed to {reply.name}")


@people.command()
@click.argument("name")
@click.option("--sample", metavar="ID", help="Remove only this sample or learned look, as named by a match.")
@yes_option
def remove(name: str, sample: str | None, yes: bool) -> None:
    """Erase a person's name and templates."""
    if sample is not None:
        output.change(RemoveSample(name, sample), lambda reply: f"removed it; {reply.samples} samples are left")
        return
    confirm(f"Remove {name} for good?", yes, "nobody was removed")
    output.change(Remove(name), lambda reply: f"removed {reply.name}")


@people.command("not")
@click.argument("name")
@click.argument("paths", nargs=-1, type=PATH)
@click.option("--force", is_flag=True, help="Even if the face matches NAME's own samples, as a twin's does.")
@click.option("--list", "listing", is_flag=True, help="List NAME's corrections.")
@click.option("--undo", metavar="ID", help="Take this correction back.")
@json_option
def refute(name: str, paths: tuple[Path, ...], force: bool, listing: bool, undo: str | None, as_json: bool) -> None:
    """Say that the face in these clips or photos is not NAME, so that it stops matching them."""
    if bool(paths) + listing + (undo is not None) != 1:
        raise click.UsageError("give one of: clips or photos of the other person, --list, --undo ID")
    if as_json and not listing:
        raise click.UsageError("--json goes with --list")
    if listing:
        _print_corrections(output.rows(Show(name), lambda reply: reply.corrections), as_json)
    elif undo is not None:
        output.change(UndoCorrection(name, undo), lambda reply: f"that face may match {reply.name} again")
    else:
        from knownface.vision.models import open_models
        from knownface_tools.cli.enroll import looks_from

        settings = output.target().settings()
        output.change(
            Refute(name, looks_from(paths, open_models(settings), settings), force),
            lambda reply: "; ".join([f"that face no longer matches {reply.name}", *reply.notes]),
        )
