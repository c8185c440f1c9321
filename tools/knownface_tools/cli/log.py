"""log."""

import csv
import io
import sys
from datetime import datetime
from operator import itemgetter
from typing import TYPE_CHECKING, cast

import click
from msgspec.structs import asdict, replace

from knownface.base.errors import KnownfaceError, RefusedError
from knownface.client.targets import Local, Outcome
from knownface.commands.log import Log, LogEntry, ReadLog
from knownface_tools.cli import output
from knownface_tools.cli.moments import read_period
from knownface_tools.cli.output import Row, json_option
from knownface_tools.text import inert

if TYPE_CHECKING:
    from knownface.client.fleet import Fleet

_LATEST = 50
_OUTCOMES = ("opened", "denied", "verified", "refused", "stranger", "fault", "changes")
_CSV_COLUMNS = ("time", "what", "name", "reason", "detail", "by", "nearest", "distance", "person", "clock_set")


@click.command()
@click.option(
    "--since", metavar="WHEN", help="Such as 2027-01-05, '2027-01-05 18:00', yesterday, 'last tuesday' or 2h."
)
@click.option("--until", metavar="WHEN", help="The same. A day includes all of that day.")
@click.option("--person", metavar="NAME", help="Only entries about this person.")
@click.option("--outcome", "outcomes", multiple=True, type=click.Choice(_OUTCOMES), help="Only these. Repeat it.")
@click.option(
    "--count", "-n", type=click.IntRange(1), help=f"How many at most. [default: {_LATEST}; all with a filter]"
)
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet. Gives all entries unless -n is set.")
def log(
    since: str | None,
    until: str | None,
    person: str | None,
    outcomes: tuple[str, ...],
    count: int | None,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Show the door's decisions, requests for proof and changes, oldest first, in this computer's time zone."""
    if as_json and as_csv:
        raise click.UsageError("give either --json or --csv")
    start, end = None if since is None else read_period(since)[0], None if until is None else read_period(until)[1]
    if start is not None and end is not None and start >= end:
        raise RefusedError("--since is after --until, so nothing can match; change one of them")
    filtered = bool(since or until or person or outcomes)
    count = count or (sys.maxsize if filtered or as_csv else _LATEST)
    rows = _gather(ReadLog(count, start, end, person, list(outcomes)))
    if as_json:
        output.print_json(rows)
        return
    for row in rows:
        row["time"] = row["local_time"]
    if as_csv:
        _print_csv(rows)
        return
    for row in rows:
        if not row["clock_set"]:
            row["time"] += " ?"
        if row["nearest"]:
            row["detail"] += f"; nearest was {row['nearest']}, at {row['distance']:.2f}"
    empty = "no entry matches" if filtered else "the log is empty"
    output.print_table(rows, ("time", "what", "name", "detail", "by"), empty=empty)
    if not all(row["clock_set"] for row in rows):
        output.note("a time with ? may be wrong, as network time had not set the device's clock")


def _gather(request: ReadLog) -> list[Row]:
    """Every device's entries as one list, with the latest `count` kept."""
    outcomes = output.ask(request)
    if not outcomes:
        raise SystemExit(1)
    rows = [
        ({"device": outcome.device} if outcome.device else {}) | asdict(entry)
        for outcome in outcomes
        for entry in _every_page(request, outcome)
    ]
    if len(outcomes) > 1:  # one device's own order holds even where its clock was wrong
        rows.sort(key=lambda row: str(row["time"]))
    rows = rows[-request.count :]
    for row in rows:
        row["local_time"] = datetime.fromisoformat(row["time"]).astimezone().isoformat(" ")
    return rows


def _every_page(request: ReadLog, first: Outcome[Log]) -> list[LogEntry]:
    source = cast("Fleet", output.target()).links[first.device] if first.device else cast(Local, output.target())
    page = first.result()
    pages, left = [page.entries], request.count - len(page.entries)
    try:
        while page.before is not None and left:
            page = source.call(replace(request, count=left, before=page.before))
            pages.append(page.entries)
            left -= len(page.entries)
    except KnownfaceError as error:
        output.fail(f"{output.prefix(first)}older entries are missing: {error}")
    return [entry for entries in reversed(pages) for entry in entries]


def _print_csv(rows: list[Row]) -> None:
    columns, text = ("device",) * bool(output.devices()) + _CSV_COLUMNS, io.StringIO()
    for row in rows:
        for column in ("name", "detail", "by", "nearest"):
            row[column] = row[column] and inert(row[column])
    csv.writer(text).writerows([columns, *map(itemgetter(*columns), rows)])
    # Without the mark, Excel takes UTF-8 for the system's old code page.
    click.echo(text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig"), nl=False)
