"""evaluate."""

import os
from pathlib import Path
from typing import get_args

import click
import msgspec

from knownface.base.errors import RefusedError
from knownface.base.home import Home, home_folder
from knownface.base.settings import MAX_PEOPLE, GallerySettings, ProfileName, Settings
from knownface.vision.models import open_models
from knownface_tools.cli import output
from knownface_tools.cli.output import PATH, json_option
from knownface_tools.evaluation import gates, page, tables
from knownface_tools.evaluation.cache import remembering
from knownface_tools.evaluation.dataset import pool, read_sets
from knownface_tools.evaluation.papers import paper_tables
from knownface_tools.evaluation.report import Report, measure
from knownface_tools.evaluation.trial import Trial
from knownface_tools.text import plain


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--profile", type=click.Choice(get_args(ProfileName)), help="Instead of the home's.")
@click.option("--out", type=PATH, default=".", metavar="DIR", help="Where to write evaluation.json and .html.")
@click.option("--papers", is_flag=True, help="Also repeat the experiments of both papers.")
@click.option("--check", is_flag=True, help="Fail on a wrong name, or a figure under the profile's target.")
@json_option
def evaluate(folder: Path, profile: ProfileName | None, out: Path, papers: bool, check: bool, as_json: bool) -> None:
    """Measure accuracy on the footage in DIR, with the home's settings. Your gallery is not used or changed.

    DIR holds enroll/PERSON/ to learn from, and probe/PERSON/ with one file for each visit; or several folders like
    that, which share one gallery. Whoever is only under probe/ is a stranger. Start a visit's name with same-day or
    other-day to count it apart. Footage of nobody goes in empty/.
    """
    sets = read_sets(folder)
    dataset = pool(folder, sets)
    settings = _settings(profile, len(dataset.people))
    models = remembering(open_models(settings))
    out.mkdir(parents=True, exist_ok=True)
    if not os.access(out, os.W_OK):  # before the long part
        raise RefusedError(f"cannot write to {out.absolute()}; choose another folder with --out")
    report = measure(Trial(dataset, settings, models))
    report.papers = paper_tables(sets) if papers else []
    data = msgspec.json.encode(report)
    (out / "evaluation.json").write_bytes(data + b"\n")
    (out / "evaluation.html").write_text(page.render(report), encoding="utf-8")
    if as_json:
        click.echo(data)
    else:
        _print(report)
    output.note(f"wrote {out / 'evaluation.json'} and {out / 'evaluation.html'}")
    if check and (shortfalls := gates.shortfalls(report)):
        raise RefusedError(f"{'; '.join(shortfalls)}; see Faults in the report")


def _settings(profile: ProfileName | None, people: int) -> Settings:
    if people > MAX_PEOPLE:
        raise RefusedError(f"a gallery holds at most {MAX_PEOPLE} people, not {people}; evaluate a part at a time")
    home = Home.open().settings if home_folder().exists() else Settings()
    gallery = GallerySettings(max(people, home.gallery.capacity), home.gallery.samples)
    return Settings(
        profile or home.profile, strictness=home.strictness, camera=home.camera, gallery=gallery, paper=home.paper
    )


def _print(report: Report) -> None:
    click.echo(plain(tables.heading(report)))
    for table in tables.summary(report) + report.papers:
        click.echo(f"\n{table.title}")
        output.print_table(table.rows, list(table.rows[0]))
        if table.note:
            click.echo(click.wrap_text(table.note, 110))
