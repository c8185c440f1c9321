"""Text hours, wherever format 1 kept them, open as their narrower reading."""

from pathlib import Path

from knownface.base.files import Record
from knownface.client.state import companion_file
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
