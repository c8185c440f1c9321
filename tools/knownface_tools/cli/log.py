"""log."""

import click

from knownface.commands.log import ReadLog
from knownface_tools.cli import output
from knownface_tools.cli.output import json_option


@click.command()
@click.option("--count", "-n", type=click.IntRange(1), default=50, show_default=True, help="How many entries.")
@json_option
def log(count: int, as_json: bool) -> None:
    """Show the latest door decisions and requests for proof, oldest first."""
    entries = output.rows(ReadLog(count), lambda reply: reply.entries)
    output.print_table(entries, ("time", "what", "name", "detail"), as_json, "the log is empty")
