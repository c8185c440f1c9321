"""`people import` and flat folders, through the installed commands."""

import cv2
import pytest

from knownface_tools.demo import faces

SHEET = """Name;Group;Until;Hours;Phone
Zoë O'Neil;Members;31.12.2997;Mon,Wed 10-18;1
李雷;Staff;;;2
No Photo;Members;;;3
No Face;Members;;;4
Zoë's Double;Members;;;5
Vague;Members;;9-5;6
"""


@pytest.fixture
def photos(tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for name, subject in (("Zoë O'Neil", 5), ("李雷", 22), ("Zoë's Double", 5)):
        cv2.imwrite(str(folder / f"{name}.jpg"), faces.orl_frames(subject, [1], 1)[0])
    cv2.imwrite(str(folder / "No Face.png"), faces.empty_frames(1)[0])
    return folder


def roster(cli):
    return [(person["name"], person["group"], person["door"]) for person in cli.json("people", "list")]


def test_a_sheet_is_planned_imported_and_then_changes_nothing(cli, photos, tmp_path):
    (sheet := tmp_path / "club.csv").write_text(SHEET)
    command = ("people", "import", sheet, "--photos", photos)
    cli("door", "group", "Staff", "--hours", "weekdays")
    before = cli.gallery_bytes()
    plan = cli.run(*command, "--allow", "--dry-run").stdout
    assert "Zoë O'Neil: would be enrolled; join Members; be allowed Mon,Wed 10:00-18:00, until 2997-12-31" in plan
    assert cli.gallery_bytes() == before

    result = cli.run(*command)
    failures = [line for line in result.stderr.splitlines() if line.startswith("error: line")]
    causes = {4: "no photo of that name", 5: "no usable face", 7: "could mean", 6: "already enrolled as"}
    for failure, (line, cause) in zip(failures, causes.items(), strict=True):
        assert f"line {line}:" in failure and cause in failure
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "2 changed, 0 unchanged, 4 failed")
    assert roster(cli) == [("Zoë O'Neil", "Members", None), ("李雷", "Staff", None)]

    sheet.write_text("".join(SHEET.splitlines(keepends=True)[:3]))
    cli(*command, "--allow")
    zoe = ("Zoë O'Neil", "Members", "Mon,Wed 10:00-18:00, until 2997-12-31")
    assert roster(cli) == [zoe, ("李雷", "Staff", "Mon-Fri 00:00-24:00")]
    before = {path: path.read_bytes() for path in cli.home.iterdir()}
    assert cli(*command, "--allow") == "0 changed, 2 unchanged, 0 failed\n"
    assert {path: path.read_bytes() for path in cli.home.iterdir()} == before

    sheet.write_text("name,until,hours,group\nzoë o'neil,2020-01-01,,\n李雷,,,Members\n")
    cli(*command)
    assert roster(cli) == [zoe, ("李雷", "Members", "Mon-Fri 00:00-24:00")]
    cli(*command, "--allow")
    assert roster(cli)[0][2] == "Mon,Wed 10:00-18:00, until 2020-01-01"


def test_enroll_takes_a_flat_folder_of_named_photos(cli, photos):
    (photos / "Zoë's Double.jpg").rename(photos / "notes.txt").write_text("not a photo")
    assert "李雷: would be enrolled" in cli.run("enroll", "--folder", photos, "--dry-run").stdout
    assert cli.gallery_bytes() is None
    result = cli.run("enroll", "--folder", photos)
    assert result.returncode == 1 and "'No Face': no usable face" in result.stderr and "notes.txt" in result.stderr
    before = cli.gallery_bytes()
    assert cli.run("enroll", "--folder", photos).stdout.count("nothing new") == 2
    assert (cli.gallery_bytes(), cli.names()) == (before, ["Zoë O'Neil", "李雷"])
