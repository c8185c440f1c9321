"""Many people at once, from a sheet or from a folder of people: planned, shown, and then saved in one go.

The plan is made from the files' names alone. The page then sends each person's files to a draft, one person at a time.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec
from flask import Blueprint
from msgspec import Meta

from knownface.base.errors import FootageError, RefusedError
from knownface.capture.footage import files_in
from knownface.client.targets import Target
from knownface.commands.enroll import Enroll
from knownface.commands.request import Change
from knownface.door.dates import Order
from knownface.gallery import names
from knownface.gallery.withdrawals import Seen
from knownface_tools.importing.photos import PhotoFolder
from knownface_tools.importing.plan import Planner, send
from knownface_tools.importing.sheet import Row, read_sheet
from knownface_tools.web import wire, wording
from knownface_tools.web.drafts import Drafts
from knownface_tools.web.folders import Tree, private_tree
from knownface_tools.web.held import Held
from knownface_tools.web.targets import OpenTargets
from knownface_tools.web.wire import Json


class _Given(msgspec.Struct):
    paths: Annotated[list[Annotated[str, Meta(max_length=1000)]], Meta(max_length=wire.MAX_PATHS)]
    sheet: bytes | None = None
    allow: bool = False
    dates: Order | None = None


class _Face(msgspec.Struct):
    job: Annotated[int, Meta(ge=0)]
    draft: str


@dataclass
class _Job:
    name: str
    plan: str  # in words; empty if nothing is to change
    files: list[str] = field(default_factory=list)
    known: bool = False  # someone of that name is enrolled
    access: Change | None = None
    enrollment: Enroll | None = None

    @property
    def changes(self) -> list[Change]:
        """Someone new whose face could not be read gets nothing else either."""
        return [c for c in (self.enrollment, self.access) if c] if self.enrollment or self.known else []


@dataclass
class _Batch:
    seen: Seen  # from before the slow part, so that a denial that is made meanwhile wins
    jobs: list[_Job] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def batch_routes(targets: OpenTargets, drafts: Drafts) -> Blueprint:
    api, batches = Blueprint("batches", __name__), Held[_Batch]()

    @api.post("/batches")
    def plan() -> Json:
        given, target = wire.body(_Given, wire.MAX_LIST_BYTES), targets.open(wire.place())
        batch = _Batch(target.seen())
        with private_tree() as tree:
            for path in given.paths:
                tree.place(path).touch()
            batch.jobs += (_from_folder if given.sheet is None else _from_sheet)(given, tree, target, batch.problems)
        jobs = [{"name": job.name, "plan": job.plan, "files": job.files} for job in batch.jobs]
        problems = [wording.for_the_page(tree.shown(problem)) for problem in batch.problems]
        behind = [row["device"] for row in targets.overview(wire.place()) if row["waiting"]] if wire.place() else []
        return {"batch": batches.add(batch), "jobs": jobs, "problems": problems, "behind": behind}

    @api.post("/batches/<id>/face")
    def take_face(id: str) -> Json:
        face = wire.body(_Face)
        for job in batches[id].jobs[face.job :][:1]:
            job.enrollment = Enroll(job.name, drafts[face.draft].looks())
        return {}

    @api.post("/batches/<id>/save")
    def save(id: str) -> list[list[list[Json]]]:
        """For each job and each of its changes, an outcome for each device."""
        batch = batches[id]
        batches.discard(id)
        _, rows = send([job.changes for job in batch.jobs], batch.seen, partial(targets.change, wire.place()))
        return [list(map(wire.plain, row)) for row in rows]

    return api


def _from_folder(_given: _Given, tree: Tree, target: Target, problems: list[str]) -> Iterator[_Job]:
    known = {names.key(person.name) for people in target.held().values() for person in people.values()}
    people, left_over = PhotoFolder(tree.top).everyone()
    problems += [f"{path} is not in a person's folder" for path in left_over]
    for name, paths in people:
        try:
            plan = "get another look" if names.key(name) in known else "be enrolled"
            yield _Job(names.clean(name), plan, _files(tree, paths))
        except RefusedError as error:
            problems.append(f"{paths[0]}: {error}")


def _from_sheet(given: _Given, tree: Tree, target: Target, problems: list[str]) -> Iterator[_Job]:
    with private_tree() as own:
        (file := own.place("the sheet")).write_bytes(given.sheet or b"")
        sheet = read_sheet(file, given.dates, grants=given.allow)
    planner = Planner(target, given.allow)
    folders = [PhotoFolder(top) for top in tree.tops]
    for row in sheet.rows:
        try:
            step = planner.step(row)
        except RefusedError as error:
            sheet.fail(row, error)
            continue
        files = _photos_of(row, tree, folders) if step.enrolls else []
        if step.enrolls and not files:
            sheet.fail(row, FootageError(f"there is no photo called {row.photo or row.name!r}; add it"))
        if files or (step.known and (step.access() or not step.enrolls)):
            plan = step.describe() if files or not step.enrolls else "be changed only where they are enrolled"
            yield _Job(row.name, plan, files, step.known, step.access())
    problems += [f"line {line}: {failure}" for line, failure in sorted(sheet.failures.items())]
    problems += [f"the column {column[:40]!r} is ignored" for column in sheet.ignored]


def _photos_of(row: Row, tree: Tree, folders: list[PhotoFolder]) -> list[str]:
    for folder in folders:
        with suppress(FootageError):
            return _files(tree, folder.of(row.name, row.photo))
    return []


def _files(tree: Tree, paths: list[Path]) -> list[str]:
    return [tree.paths[file] for path in paths for file in files_in(path) if file in tree.paths]
