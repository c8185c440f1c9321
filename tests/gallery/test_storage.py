import resource
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.commands import named
from harness.crashes import crash_trials
from knownface.base.errors import StorageError
from knownface.base.files import Record
from knownface.client.state import companion_file
from knownface.gallery.records import FORMAT, Gallery
from knownface_tools.demo import faces


def test_a_damaged_gallery_is_reported_and_never_overwritten(enrolled, clips):
    whole = enrolled.gallery_bytes()
    for data in (b"", whole[:-1], whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]):
        (enrolled.home / "gallery.bin").write_bytes(data)
        for command in (("enroll", "New", clips.enroll[7]), ("people", "list"), ("run", "--source", clips.empty)):
            assert "gallery.bin is damaged" in enrolled.fails(*command)


@given(st.data())
def test_any_flipped_bit_is_detected(tmp_path_factory, data):
    record = Record(tmp_path_factory.getbasetemp() / "flipped.bin", Gallery)
    record.write(Gallery("standard", removed=["0" * 16]))
    damaged = bytearray(record.path.read_bytes())
    damaged[data.draw(st.integers(0, len(damaged) - 1))] ^= 1 << data.draw(st.integers(0, 7))
    record.path.write_bytes(damaged)
    with pytest.raises(StorageError, match="damaged"):
        record.read()


def test_a_newer_format_is_left_alone(enrolled):
    Record(enrolled.home / "gallery.bin", Gallery, FORMAT + 1).write(Gallery())
    assert "newer knownface" in enrolled.fails("people", "rename", "Five", "Other")


def test_files_of_the_first_release_open_whole(cli, clips):
    """tests/released holds what that release wrote, from the ORL faces. Never write those files again."""
    shutil.copytree(Path(__file__).parents[1] / "released/format-1", cli.home)
    cli.env = {"KNOWNFACE_PASSPHRASE": "first release"}
    (person,) = cli.json("people", "list")
    assert (person["name"], person["samples"], person["door"]) == ("Zoë", 4, "Mon-Fri 08:00-18:00, until 2999-01-01")
    assert named(cli.identify(clips.visit[5], clips.visit[30])) == ["Zoë"]
    assert [entry["name"] for entry in cli.json("log")] == ["Zoë"]
    assert [key["role"] for key in cli.json("keys", "list")] == ["admin"]
    assert companion_file(cli.home).read().devices["released"].pending
    (cli.home / "gallery.bin").unlink()
    cli("restore", cli.home / "gallery.backup", "--door-rules", "--logins", "--yes")
    assert cli.json("people", "list") == [person]


def test_files_of_the_second_release_open_whole(cli, clips):
    shutil.copytree(Path(__file__).parents[1] / "released/format-2", cli.home)
    cli.env = {"KNOWNFACE_PASSPHRASE": "second release"}
    person = cli.json("people", "show", "Zoë")
    assert (person["samples"], person["refuted_faces"], person["group"]) == (4, 1, "Members")
    assert person["door"] == "Mon-Fri 08:00-18:00, until 2999-01-01"
    assert named(cli.identify(clips.visit[5], clips.visit[30])) == ["Zoë"]
    assert [entry["what"] for entry in cli.json("log")] == ["enroll", "correct", "group", "allow", "pair"]
    assert [key["label"] for key in cli.json("keys", "list")] == ["laptop"]
    assert companion_file(cli.home).read().devices["released"].pending
    for name in ("gallery.bin", "keys.bin"):
        (cli.home / name).unlink()
    cli("restore", cli.home / "gallery.backup", "--door-rules", "--logins", "--yes")
    assert cli.json("people", "show", "Zoë") == person


def test_a_disk_that_fills_mid_write_leaves_the_old_gallery(enrolled, clips):
    def nearly_full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert "cannot write" in enrolled.fails("enroll", "Seven", clips.enroll[7], preexec_fn=nearly_full)
    assert sorted(path.name for path in enrolled.home.iterdir()) == [
        "audit.db",
        "config.toml",
        "gallery.bin",
        "keys.bin",
    ]


def test_commands_at_once_lose_no_change(cli):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: cli("enroll", f"s{n}", faces.orl_photo(n, 1)), range(1, 7)))
    assert cli.names() == [f"s{n}" for n in range(1, 7)]


def test_500_kills_leave_the_old_gallery_or_the_new_one(tmp_path):
    outcomes = crash_trials(tmp_path, 500)
    assert outcomes.keys() == {"old", "new"}
    assert sum(outcomes.values()) == 500
