"""A sheet and the log, across two doors."""

import cv2

from knownface.audit.database import AuditLog
from knownface.audit.entries import Entry
from knownface_tools.demo import faces

ALL = ("--device", "all")


def test_an_import_waits_for_a_door_that_is_off_and_does_not_call_it_done(club, tmp_path):
    cv2.imwrite(str(tmp_path / "Eve.jpg"), faces.orl_frames(5, [1], 1)[0])
    (sheet := tmp_path / "club.csv").write_text("name,group,hours\nEve,Members,Tue\nAnn,,Sat 10-14\n")
    command = (*ALL, "people", "import", sheet, "--allow")
    with club.hall.off():
        said = club.a.fails(*command)
        assert "door: Eve: enrolled" in said and "hall: 2 of the rows" in said
        assert "0 changed, 0 unchanged, 0 failed, 2 waiting" in said
        waiting = club.a.devices()["hall"]["waiting"]
        assert "hall: earlier changes still wait" in club.a.fails(*command)
        assert club.a.devices()["hall"]["waiting"] == waiting
    club.caught_up(club.a)
    assert club.door.rules() == club.hall.rules() == {"Ann": "Sat 10:00-14:00", "Eve": "Tue 00:00-24:00"}
    assert club.door.ids() == club.hall.ids()
    assert club.a(*command) == "0 changed, 2 unchanged, 0 failed\n"


def test_the_logs_of_two_doors_are_paged_and_merged_by_time(club):
    for first, door in enumerate((club.door, club.hall)):
        AuditLog(door.folder).write([Entry("opened", detail=str(n), time=n) for n in range(first, 7000, 2)])
    entries = club.a.json(*ALL, "log", "--outcome", "opened")
    assert [(e["device"], e["detail"]) for e in entries] == [(("door", "hall")[n % 2], str(n)) for n in range(7000)]
    with club.hall.off():
        said = club.a.fails(*ALL, "log", "--outcome", "opened", "-n", 1, "--csv")
    assert "error: hall:" in said and ",opened,,,6998," in said
