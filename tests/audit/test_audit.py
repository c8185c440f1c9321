"""The audit log's storage: its bounds, its migration, and cards that fail."""

import resource
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from knownface.audit import entries
from knownface.audit.database import AuditLog
from knownface.audit.entries import Entry
from knownface.audit.writer import AuditWriter

ZOE = "43830bd130fc6d92"


def written(folder, **filters):
    return [entry for _, entry in reversed(AuditLog(folder).latest(10**6, **filters))]


@contextmanager
def full_card():
    """Unlike a file's mode, this limit holds for root too."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_noise_pushes_out_only_noise_and_the_file_stops_growing(tmp_path, monkeypatch):
    assert entries.KEPT >= 100_000
    monkeypatch.setattr(entries, "KEPT", 500)
    log, sizes = AuditLog(tmp_path), []
    kept = [Entry("opened", ZOE), Entry("allow", ZOE, "any time", "root"), Entry("denied", ZOE, reason="expired")]
    log.write(kept)
    for flood in range(8):
        log.write([Entry("denied", detail="x" * 9999, time=500 * flood + n) for n in range(500)])
        sizes.append(log.path.stat().st_size)
    assert written(tmp_path)[:3] == kept
    assert [entry.time for entry in written(tmp_path)[3:]] == list(range(3500, 4000))
    assert sizes[-1] <= sizes[2] * 1.02 and sizes[-1] < 400_000
    assert log.path.stat().st_mode & 0o077 == 0


def test_filters_and_pages(tmp_path):
    log = AuditLog(tmp_path)
    log.write([Entry(("opened", "denied", "remove")[n % 3], ZOE if n % 2 else None, time=n) for n in range(12)])

    def times(**filters):
        return [entry.time for entry in written(tmp_path, **filters)]

    assert times(since=3, until=9, what=["opened"]) == [3, 6]
    assert times(people=[ZOE], what=["changes", "denied"]) == [1, 5, 7, 11]
    assert times(before=log.latest(10)[-1][0]) == [0, 1]
    assert times(what=["') OR 1 --"]) == []


def test_format_1_is_read_where_it_lies_and_migrated_at_the_first_write(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "released/format-1/journal.bin", tmp_path)
    log, old = AuditLog(tmp_path), Entry("opened", ZOE, "challenge", time=1798881605, clock_set=True)
    with full_card():
        log.record(Entry("deny", ZOE))
        seen = written(tmp_path), log.failures()
    assert seen == ([old], {ZOE: 1})
    log.write([new := Entry("deny", ZOE)])
    assert (written(tmp_path), log.failures()) == ([old, new], {ZOE: 1})
    assert [path.name for path in tmp_path.iterdir()] == ["audit.db"]


@pytest.mark.parametrize("name", ["journal.bin", "audit.db"])
def test_a_damaged_log_is_set_aside(tmp_path, name):
    (tmp_path / name).write_bytes(b"torn" * 100)
    with closing(AuditWriter(tmp_path)) as writer:
        writer.record(Entry("opened", ZOE))
    assert (tmp_path / name).with_suffix(".damaged").read_bytes() == b"torn" * 100
    assert ([entry.what for entry in written(tmp_path)], writer.fault) == (["fault", "opened"], None)


def test_entries_wait_while_the_card_is_full_and_none_is_written_twice(tmp_path):
    with closing(AuditWriter(tmp_path)) as writer:
        with full_card():
            writer.record(Entry("opened", ZOE), *[Entry("denied")] * 2500, Entry("deny", ZOE))
            writer.failures[ZOE] = 3
            writer.save_failures()
            writer.flush()
            fault = writer.fault
        assert "cannot write" in fault
        writer.flush()
        assert writer.fault is None
    assert [entry.what for entry in written(tmp_path)] == ["opened", *["denied"] * 2000, "deny"]
    assert AuditLog(tmp_path).failures() == {ZOE: 3}


def test_recording_does_not_wait_for_the_file(tmp_path):
    AuditLog(tmp_path).write([])
    with closing(AuditWriter(tmp_path)) as writer, closing(sqlite3.connect(tmp_path / "audit.db")) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        for n in range(50):
            writer.record(Entry("opened", ZOE, time=n))
        holder.rollback()
    assert [entry.time for entry in written(tmp_path)] == list(range(50))
