"""`knownface log`, on logs that are written straight into the home."""

import csv
import io
import time
from datetime import date, datetime, timedelta
from types import SimpleNamespace

import msgspec
import pytest

from knownface.audit.database import AuditLog
from knownface.audit.entries import Entry
from knownface.base import network_time
from knownface.base.errors import RefusedError
from knownface.client.targets import Local
from knownface.commands.log import ReadLog
from knownface.gallery.store import Store
from knownface.keys.envelope import MAX_BYTES
from knownface_tools.cli.moments import read_period

BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"


def at(text):
    return int(datetime.fromisoformat(text).timestamp())


def ids(cli):
    return [person["person"] for person in cli.json("people", "list")]


def test_a_day_is_the_whole_local_day_and_times_show_their_zone(enrolled):
    five, other = ids(enrolled)
    times = ["27 23:59:59+01:00", "28 00:00:00+01:00", "28 23:59:59+02:00", "29 00:00:00+02:00"]  # a day of 23 hours
    times = [f"2021-03-{time}" for time in times]
    log = [Entry("opened", five, time=at(time)) for time in times]
    noon = at("2021-03-28 12:00Z")
    AuditLog(enrolled.home).write([*log, Entry("opened", other, time=noon), Entry("denied", five, time=noon)])
    enrolled.env["TZ"] = BERLIN
    filters = ("log", "--since", "2021-03-28", "--until", "28 March 2021", "--person", "five", "--outcome", "opened")
    assert [row["time"] for row in csv.DictReader(io.StringIO(enrolled(*filters, "--csv")))] == times[1:3]
    assert [line[:25] for line in enrolled(*filters).splitlines()[1:]] == times[1:3]
    (last,) = enrolled.json(*filters, "-n", "1")
    assert (last["time"], last["local_time"], last["name"]) == ("2021-03-28T21:59:59Z", times[2], "Five")
    assert "nobody called" in enrolled.fails("log", "--person", "Six")
    assert "nothing can match" in enrolled.fails("log", "--since", "today", "--until", "yesterday")


def test_an_export_is_whole_in_order_and_inert_in_a_spreadsheet(enrolled):
    five, _ = ids(enrolled)
    enrolled("people", "rename", five, name := "=1+1;@Zoë" + "\U0001f600" * 70)
    wordy = {"person": five, "nearest": five, "by": "+" + "x" * 300}
    AuditLog(enrolled.home).write([Entry("denied", detail=f"-{n} " + "x" * 300, **wordy) for n in range(4000)])
    assert len(msgspec.msgpack.encode(Local(enrolled.open()).call(ReadLog(10**6)))) < 0.8 * MAX_BYTES
    exported = enrolled("log", "--outcome", "denied", "--csv")
    assert exported.startswith("\ufefftime,what,name,")
    rows = list(csv.DictReader(io.StringIO(exported[1:])))
    assert [row["detail"].split()[0] for row in rows] == [f"'-{n}" for n in range(4000)]
    assert (rows[0]["name"], rows[0]["by"][:2]) == ("'" + name.replace(";", ";'"), "'+")
    assert [len(enrolled.json("log", *count)) for count in ((), ("-n", 3500))] == [50, 3500]


def test_entries_under_a_former_id_are_still_the_persons(enrolled):
    with Store(enrolled.open()).edit() as gallery:
        gallery.find("Five").former_ids = ["0" * 16]
    AuditLog(enrolled.home).write([Entry("opened", "0" * 16)])
    (entry,) = Local(enrolled.open()).call(ReadLog(who="Five", what=["opened"])).entries
    assert entry.name == "Five"


def test_a_time_from_a_clock_that_was_not_set_is_marked(cli, monkeypatch):
    cli.configure("")
    monkeypatch.setattr(network_time.os.path, "exists", lambda _: False)
    for state in (5, 0):  # the kernel's answers before and after network time comes
        kernel = SimpleNamespace(adjtimex=lambda _, state=state: state)
        monkeypatch.setattr(network_time, "_libc", lambda kernel=kernel: kernel)
        AuditLog(cli.home).write([Entry("opened")])
    monkeypatch.undo()
    assert [" ? " in line for line in cli("log").splitlines()[1:]] == [True, False]
    assert [row["clock_set"] for row in csv.DictReader(cli("log", "--csv").splitlines())] == ["False", "True"]
    cli.configure("[door]\ntrust_clock = true")
    assert [entry.clock_set for entry in Local(cli.open()).call(ReadLog()).entries] == [True, True]


def test_moments_are_read_as_people_type_them():
    today = date.today()
    tuesday = next(day for back in range(1, 8) if (day := today - timedelta(back)).weekday() == 1)
    assert read_period("last Tuesday") == read_period("tue") == (at(f"{tuesday}"), at(f"{tuesday + timedelta(1)}"))
    assert read_period("yesterday 18:30")[0] == at(f"{today - timedelta(1)} 18:30")
    assert read_period("8:00") == read_period(f"{today} 08:00") == (at(f"{today} 08:00"), at(f"{today} 08:01"))
    assert read_period(f"{today} 08:00:30")[1] == at(f"{today} 08:00:31")
    assert read_period("2027-01-05T18:00:00Z")[0] == at("2027-01-05 19:00+01:00")
    for text, seconds in (("now", 0), ("2h", 7200), ("7 days ago", 7 * 86400), ("30m", 1800)):
        assert abs(time.time() - seconds - read_period(text)[0]) < 30
    for text in ("", "soon", "01/02/2027", "25:00", "9999-12-31", "3 months"):
        with pytest.raises(RefusedError, match="YYYY-MM-DD"):
            read_period(text)
