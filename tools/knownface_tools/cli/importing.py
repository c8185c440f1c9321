"""people import."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, cast, get_args

import click

from knownface.base.errors import FootageError, RefusedError
from knownface.client.targets import Outcome, Target, WaitingError
from knownface.commands.enroll import Enroll
from knownface.commands.request import Change, Changed
from knownface.door.dates import Order
from knownface.gallery.withdrawals import Seen
from knownface_tools.cli import output
from knownface_tools.cli.output import PATH
from knownface_tools.importing.plan import LeftAloneError, Planner, Step, send
from knownface_tools.importing.sheet import Row, Sheet, read_sheet

if TYPE_CHECKING:
    from knownface.client.fleet import Fleet


@dataclass
class _Job:
    step: Step
    changes: list[Change] = field(default_factory=list)


@click.command("import")
@click.argument("sheet_file", metavar="SHEET.csv", type=PATH)
@click.option("--photos", type=PATH, metavar="DIR", help="The folder of photos, if they are not beside the sheet.")
@click.option("--allow", is_flag=True, help="Give door access by each row's dates and hours.")
@click.option("--dates", type=click.Choice(get_args(Order)), help="How to read a date such as 01/02/2027.")
@click.option("--dry-run", "--plan", is_flag=True, help="Show what would change, and change nothing.")
def import_people(sheet_file: Path, photos: Path | None, allow: bool, dates: Order | None, dry_run: bool) -> None:
    """Enroll the people in a spreadsheet's CSV file, each from the photo that bears their name.

    The columns are name and, if you like, group, from, until, hours and photo. An empty cell keeps what the person
    has. Anyone who is enrolled already keeps their samples, and access that you have taken away is not given back.
    """
    sheet, target = read_sheet(sheet_file, dates, grants=allow), output.target()
    if sheet.ignored:
        output.note(f"ignoring the columns {', '.join(repr(column[:40]) for column in sheet.ignored)}")
    seen = target.seen()  # before the slow part, so that a denial that is made meanwhile wins
    command = " ".join(["knownface", *(f"--device {device}" for device in output.devices())])
    planner, jobs, left_alone = Planner(target, allow, command), [], 0
    for row in sheet.rows:
        try:
            jobs.append(_Job(planner.step(row)))
        except LeftAloneError as error:
            output.note(f"line {row.line}: {row.name!r}: {error}")
            left_alone += 1
        except RefusedError as error:
            sheet.fail(row, error)
    if new := [job for job in jobs if job.step.enrolls]:
        _learn_faces(new, photos or sheet_file.parent, sheet, target)
    for job in jobs:
        if (job.changes or job.step.known) and (access := job.step.access()):
            job.changes.append(access)
    for line, failure in sorted(sheet.failures.items()):
        output.fail(f"line {line}: {failure}")
    due = [job for job in jobs if job.changes]
    if output.devices() and (dry_run or not due):  # the plan counts on what waits, which is not yet done
        for device in cast("Fleet", target).overview():
            if device["behind"]:
                output.fail(f"{device['device']}: earlier changes still wait for it; see: knownface devices")
    done = _show_plan(due) if dry_run else _carry_out(due, target, seen, sheet)
    counts = {
        "to change" if dry_run else "changed": done,
        "unchanged": sum(job.step.changes_nothing for job in jobs),
        "failed": len(sheet.failures),
    }
    if left_alone:
        counts["left alone"] = left_alone
    if waiting := sum(job.step.row.line not in sheet.failures for job in due) - done:
        counts["waiting"] = waiting
    click.echo(", ".join(f"{count} {word}" for word, count in counts.items()))
    if not allow:
        output.note("nobody gains door access from this; for that, add --allow")


def _learn_faces(jobs: list[_Job], photos: Path, sheet: Sheet, target: Target) -> None:
    from tqdm import tqdm

    from knownface.vision.models import open_models
    from knownface_tools.cli.enroll import looks_from
    from knownface_tools.importing.photos import PhotoFolder

    folder, settings = PhotoFolder(photos), target.settings()
    models = open_models(settings)
    for job in tqdm(jobs, unit="person", disable=None, leave=False, delay=1):
        row = job.step.row
        try:
            job.changes.append(Enroll(row.name, looks_from(folder.of(row.name, row.photo), models, settings)))
        except (FootageError, RefusedError) as error:
            sheet.fail(row, error)


def _show_plan(jobs: list[_Job]) -> int:
    for job in jobs:
        click.echo(f"{job.step.row.name}: would {job.step.describe()}")
    return len(jobs)


def _carry_out(jobs: list[_Job], target: Target, seen: Seen, sheet: Sheet) -> int:
    """Gives how many rows every device has said are done."""
    if not jobs:
        return 0
    founded, rows = send([job.changes for job in jobs], seen, target.change)
    for made in (outcome for group in founded for outcome in group):
        if made.reply and made.reply.new:
            output.note(f"{output.prefix(made)}made the group {made.reply.name}, which has no limits of its own")
    waiting, done = Counter[tuple[str, str]](), 0
    for job, outcomes in zip(jobs, rows, strict=True):
        by_device = list(zip(*outcomes, strict=True))
        for answers in by_device:
            # After a refused enrollment, the rest could only say that there is no such person.
            error = next((answer.error for answer in answers if answer.error), None)
            if isinstance(error, WaitingError):
                waiting[output.prefix(answers[0]), str(error)] += 1
            elif error:
                output.fail(f"{output.prefix(answers[0])}line {job.step.row.line}: {sheet.fail(job.step.row, error)}")
            if good := [answer for answer in answers if not answer.error]:
                _say_done(job.step.row, good)
        done += job.step.row.line not in sheet.failures and not any(a.error for row in by_device for a in row)
    for (device, why), count in waiting.items():
        output.fail(f"{device}{count} of the rows: {why}")
    return done


def _say_done(row: Row, answers: list[Outcome[Changed]]) -> None:
    replies = [answer.result() for answer in answers]
    for note in (note for reply in replies for note in reply.notes):
        output.note(note)
    last = replies[-1]
    parts = ["enrolled"] * replies[0].new + [f"in {last.group}"] * bool(last.group)
    parts.append(f"door: {last.rule.describe()}" if last.rule else "no door access")
    click.echo(f"{output.prefix(answers[0])}{row.name}: {'; '.join(parts)}")
