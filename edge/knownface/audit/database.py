"""audit.db: the log and the counts of failed challenges, in SQLite. Commands and the daemon both write to it."""

import logging
import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from knownface.audit import entries
from knownface.audit.entries import MAX_TEXT, Entry, Shelf
from knownface.audit.format_1 import DAMAGED, OldJournal
from knownface.base.errors import DamagedError, StorageError

log = logging.getLogger(__name__)

_FORMAT = 2
_BUSY_S = 10.0
_COLUMNS = "what, person, detail, actor, reason, nearest, distance, time, clock_set"  # as an Entry's fields
_SCHEMA = (
    # `id` gives the true order, which a Pi's clock may not. `place` counts along one shelf.
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, shelf INTEGER, place INTEGER, what TEXT, person TEXT, detail TEXT,"
    " actor TEXT, reason TEXT, nearest TEXT, distance REAL, time INTEGER, clock_set INTEGER, UNIQUE (shelf, place))",
    "CREATE TABLE failures (person TEXT PRIMARY KEY, count INTEGER)",
    f"PRAGMA user_version = {_FORMAT}",
)


class AuditLog:
    """No connection stays open, and SQLite's plain rollback journal is used, so a read-only home can be read."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "audit.db"

    def record(self, *new: Entry) -> None:
        """Writes now. It only warns if it cannot, since what the entries tell of has happened all the same."""
        try:
            if new:
                self.write(new)
        except StorageError as error:
            log.warning("not in the audit log: %s", error)

    def write(self, new: Sequence[Entry], failures: Mapping[str, int] | None = None) -> None:
        try:
            self._write(new, failures)
        except DamagedError:  # a log is no reason to keep a door shut, so set it aside for whoever can read it
            with self._explained("move"):
                self.path.replace(self.path.with_suffix(".damaged"))
            self._write([Entry("fault", detail=DAMAGED), *new], failures)

    def failures(self) -> dict[str, int]:
        with self._reading() as database:
            return dict(database.execute("SELECT person, count FROM failures"))

    def latest(
        self,
        count: int,
        *,
        before: int | None = None,
        since: int | None = None,
        until: int | None = None,
        people: Sequence[str] = (),
        what: Sequence[str] = (),
    ) -> list[tuple[int, Entry]]:
        """Newest first, each with the number to give as `before` for older ones. In `what`, 'changes' is them all."""
        tests = {"id < ?": before, "time >= ?": since, "time < ?": until}
        where = [test for test, value in tests.items() if value is not None]
        values = [value for value in tests.values() if value is not None]
        if people:
            where.append(f"person IN ({', '.join('?' * len(people))})")
        if what:
            where.append(f"(what IN ({', '.join('?' * len(what))}) OR ({'changes' in what} AND +shelf = 1))")
        query = f"SELECT id, {_COLUMNS} FROM entries WHERE {' AND '.join(where) or 1} ORDER BY id DESC LIMIT ?"
        with self._reading() as database:
            return [(row[0], Entry(*row[1:])) for row in database.execute(query, [*values, *people, *what, count])]

    def _write(self, new: Sequence[Entry], failures: Mapping[str, int] | None) -> None:
        with self._explained("write"):
            self._create()
            with closing(self._connect()) as database:
                database.execute("BEGIN IMMEDIATE")
                old = None if self._is_set_up(database) else self._set_up(database)
                _insert(database, new)
                if failures is not None:
                    _set_failures(database, failures)
                database.commit()
            if old:
                old.retire()

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with self._explained("read"):
            if self.path.exists():
                with closing(self._connect()) as database:
                    if self._is_set_up(database):
                        yield database
                        return
            with closing(sqlite3.connect(":memory:")) as database:  # nothing has been written since format 1
                self._set_up(database)
                yield database

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, timeout=_BUSY_S, isolation_level=None)

    def _create(self) -> None:
        """SQLite would let everyone read it. It gives its rollback journal this file's mode and owner."""
        with suppress(FileExistsError):
            self.path.touch(0o600, exist_ok=False)
            if sys.platform != "win32" and os.geteuid() == 0:  # under sudo, the daemon still owns its files
                folder = self.path.parent.stat()
                os.chown(self.path, folder.st_uid, folder.st_gid, follow_symlinks=False)

    def _is_set_up(self, database: sqlite3.Connection) -> bool:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > _FORMAT:
            raise StorageError(f"{self.path} was written by a newer knownface; upgrade this one")
        return bool(version)

    def _set_up(self, database: sqlite3.Connection) -> OldJournal:
        for statement in _SCHEMA:
            database.execute(statement)
        old = OldJournal(self.path.parent)
        _insert(database, old.entries)
        _set_failures(database, old.failures)
        return old

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            if type(error) is sqlite3.DatabaseError:  # every other trouble has a subclass
                raise DamagedError(f"{self.path} is damaged; move it aside to begin a new log") from None
            cause = getattr(error, "strerror", error)
            raise StorageError(f"cannot {verb} {self.path}: {cause}; check its owner and the disk") from None


def _insert(database: sqlite3.Connection, new: Iterable[Entry]) -> None:
    last = "SELECT coalesce(max(place), 0) FROM entries WHERE shelf = ?"
    places = {shelf: database.execute(last, [shelf]).fetchone()[0] for shelf in Shelf}
    rows = []
    for e in new:
        places[shelf := e.shelf] += 1
        detail, by = _fit(e.detail), e.by and _fit(e.by)
        fields = e.what, e.person, detail, by, e.reason, e.nearest, e.distance, e.time, e.clock_set
        rows.append((shelf, places[shelf], *fields))
    database.executemany(f"INSERT INTO entries (shelf, place, {_COLUMNS}) VALUES (?,?,?,?,?,?,?,?,?,?,?)", rows)
    oldest = [(shelf, place - entries.KEPT) for shelf, place in places.items()]
    database.executemany("DELETE FROM entries WHERE shelf = ? AND place <= ?", oldest)


def _fit(text: str) -> str:
    return text.encode(errors="replace")[:MAX_TEXT].decode(errors="ignore")


def _set_failures(database: sqlite3.Connection, failures: Mapping[str, int]) -> None:
    database.execute("DELETE FROM failures")
    database.executemany("INSERT INTO failures VALUES (?, ?)", failures.items())
