"""What the first release stored opens whole. tests/released holds its files; never write those again."""

from pathlib import Path

import msgspec

from knownface.base.files import Record
from knownface.gallery.records import FORMAT, Calibration, Gallery, Person, Sample

RELEASED = Path(__file__).parents[1] / "released/format-1"


def test_a_gallery_keeps_its_people_and_drops_its_old_thresholds(tmp_path):
    gallery = Record(RELEASED / "gallery.bin", Gallery, FORMAT).read()
    (person,) = gallery.people
    assert (person.name, len(person.samples), len(person.templates), gallery.trained) == ("Zoë", 4, 4 * 256, None)
    rewritten = Record(tmp_path / "gallery.bin", Gallery, FORMAT)
    rewritten.write(gallery)
    assert rewritten.read() == gallery


def test_refuted_faces_become_one_correction_wherever_a_person_travels():
    old = {"id": "a" * 16, "name": "Ann", "enrolled_at": 7, "enrolled_by": "local", "door": None}
    old |= {"samples": [["s", 7, "ann.jpg"]], "templates": b"t" * 256, "refuted": b"r" * 512}
    person = msgspec.msgpack.decode(msgspec.msgpack.encode(old), type=Person)
    assert (person.samples, person.learned, person.refuted) == ([Sample("s", 7, "ann.jpg")], [], b"r" * 512)
    assert len(person.corrections) == 1
    assert msgspec.convert(msgspec.to_builtins(person), Person) == person


def test_a_calibration_keeps_its_cap_and_its_count():
    old = msgspec.msgpack.encode({"cap": 0.8, "people": 3, "strangers": 12, "rate": 0.01})
    assert msgspec.msgpack.decode(old, type=Calibration) == Calibration(0.8, 3, 12, 0.01)
