"""Text hours, wherever format 1 kept them, open as their narrower reading."""

from pathlib import Path

import msgspec

from knownface.base.files import Record
from knownface.base.home import Home
from knownface.client import backup
from knownface.client.state import companion_file
from knownface.client.targets import Local
from knownface.gallery.records import FORMAT, Gallery

RELEASED = Path(__file__).parents[1] / "released/format-1"
RULE = {"hours": "Mon-Fri 9:00-5:00, 19:00-21:00", "until": None}
READING = "Mon-Fri 09:00-17:00, Mon-Fri 19:00-21:00"


def test_in_a_gallery(tmp_path):
    gallery = Record(RELEASED / "gallery.bin", dict).read()
    gallery["people"][0]["door"] = RULE
    Record(path := tmp_path / "gallery.bin", dict).write(gallery)
    assert Record(path, Gallery, FORMAT).read().people[0].door.describe() == READING


def test_in_a_change_that_still_waits(tmp_path):
    state = Record(RELEASED / "companion.bin", dict).read()
    ((person, changes),) = state["devices"]["released"]["pending"].items()
    changes.append([2, {"type": "SetDoor", "who": person, "rule": RULE}])
    Record(tmp_path / "companion.bin", dict).write(state)
    _, change = companion_file(tmp_path).read().devices["released"].waiting[-1]
    assert change.rule.describe() == READING


def test_in_a_backup(tmp_path, monkeypatch):
    data = (RELEASED / "gallery.backup").read_bytes()
    start = data.index(b"\n") + 1
    box = backup._box("first release", data[start : start + 16])
    monkeypatch.setattr(backup, "_box", lambda *_: box)  # the key is slow to derive
    gallery = msgspec.msgpack.decode(box.decrypt(data[start + 16 :]))
    gallery["people"][0]["door"] = RULE
    saved = backup.unlock(data[: start + 16] + box.encrypt(msgspec.msgpack.encode(gallery)), "first release")
    backup.restore(local := Local(Home.open(tmp_path)), saved, rules=True)
    assert [rule.describe() for gallery in (saved, local.store.read()) for rule in gallery.rules().values()] == [
        READING
    ] * 2
