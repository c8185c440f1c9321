import re
import shutil

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from harness.commands import Cli, named
from knownface_tools.demo import faces


def test_one_photo_is_enough_and_admits_no_stranger(cli, clips):
    assert "a new person, with 1 sample;" in cli("enroll", "Five", faces.orl_photo(5, 8))
    assert named(cli.identify(*clips.visit.values())) == ["Five"]


def test_photos_as_phones_and_scanners_save_them(enrolled, tmp_path):
    pillow_heif.register_heif_opener()
    face = Image.open(faces.orl_photo(5, 9))
    portrait = Image.new("RGB", (900, 1200), "gray")
    portrait.paste(face.resize((184, 224)), (600, 150))
    sideways = Image.Exif()
    sideways[0x0112] = 6
    alpha = face.convert("RGBA").resize((368, 448))
    alpha.putalpha(230)
    folder = tmp_path / "photos"
    folder.mkdir()
    portrait.rotate(90, expand=True).save(folder / "exif.JPG", exif=sideways)
    portrait.save(folder / "phone.heic")
    portrait.resize((6000, 8000)).save(folder / "48 megapixels.jpeg")
    portrait.convert("CMYK").save(folder / "cmyk.jpg")
    portrait.save(folder / "web.webp")
    alpha.save(folder / "alpha.png")
    face.save(folder / "grey.png")
    face.convert("P").save(folder / "palette.png")
    Image.fromarray(np.asarray(face).astype(np.uint16) * 257).save(folder / "16-bit.png")
    files = sorted(map(str, folder.iterdir()))
    assert [e["file"] for e in enrolled.identify(folder) if e.get("name") == "Five" and e["type"] == "arrived"] == files
    result = Cli(tmp_path / "fresh").run("enroll", "Five", folder)
    assert (result.returncode, result.stderr) == (0, "")


def test_each_skipped_file_has_its_reason(cli, tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    for number in range(1, 8):
        shutil.copy(faces.orl_photo(5, number), folder)
    shutil.copy(faces.orl_photo(30, 1), folder / "friend.pgm")
    cv2.imwrite(str(folder / "wall.png"), faces.empty_frames(1)[0])
    cv2.imwrite(str(folder / "blur.png"), cv2.blur(faces.orl_frames(5, [9], 1)[0], (12, 1)))
    (folder / "notes.txt").write_text("not a photo")
    (folder / ".DS_Store").write_text("clutter")
    result = cli.run("enroll", "Five", folder)
    reasons = dict(line.removeprefix(f"skipped {folder}/").split(": ", 1) for line in result.stderr.splitlines())
    assert reasons.keys() == {"friend.pgm", "wall.png", "blur.png", "notes.txt"}
    assert (reasons["friend.pgm"], reasons["wall.png"]) == ("someone else's face", "no face found")
    assert "blurred" in reasons["blur.png"]
    assert "7 samples" in result.stdout
    assert named(cli.identify(folder / "friend.pgm")) == []


def test_a_faceless_clip_or_an_empty_folder_changes_nothing(enrolled, clips, tmp_path):
    assert "no face found" in enrolled.fails("enroll", "New", clips.empty)
    (tmp_path / "nothing").mkdir()
    assert "empty" in enrolled.fails("enroll", "New", tmp_path / "nothing")


def test_footage_of_two_people_is_refused_unless_one_is_plainly_meant(cli, clips, tmp_path):
    one, other = faces.orl_frames(5, range(1, 6), 3), faces.orl_frames(22, range(1, 6), 3)
    both = [np.hstack([a[:, 40:120], b[:, 40:120]]) for a, b in zip(one, other, strict=True)]
    for frames in (one + other, both):
        assert "more than one person" in cli.fails("enroll", "Five", faces.write_clip(tmp_path / "two.mp4", frames))
    large = []
    for frame, behind in zip(one, other, strict=True):
        large.append(cv2.resize(frame, (400, 300)))
        large[-1][:120, :80] = behind[:, 40:120]
    result = cli.run("enroll", "Five", faces.write_clip(tmp_path / "behind.mp4", large))
    assert "someone else's face" in result.stderr
    assert named(cli.identify(clips.visit[5], clips.visit[22])) == ["Five"]


def test_someone_who_posed_beside_the_subject_might_be_meant(cli, footage):
    assert "more than one person" in cli.fails("enroll", "Either", footage / "together/both.mp4")


def test_a_face_has_one_name_and_a_name_one_face(enrolled, clips):
    assert "already enrolled as 'Five'" in enrolled.fails("enroll", "Alias", clips.visit[5])
    assert "does not look like" in enrolled.fails("enroll", "Five", clips.visit[30])
    assert "does not look like" in enrolled.fails("enroll", "Five", clips.visit[30], "--replace")
    assert "dropped 24" in enrolled("enroll", "Five", clips.visit[30], "--replace", "--force")
    assert named(enrolled.identify(clips.visit[5], clips.visit[30])) == ["Five"]


def test_looks_add_up_within_the_bound_and_repeat_harmlessly(enrolled, clips):
    before = enrolled.identify(clips.visit[5])[0]
    said = enrolled("enroll", "five", clips.visit[5])
    added, dropped = re.fullmatch(
        r"added (\d+) samples to Five and dropped (\d+), which leaves 32 samples\n", said
    ).groups()
    assert 24 + int(added) - int(dropped) == 32
    assert "nothing new for Five" in enrolled("enroll", "five", clips.visit[5])
    after = enrolled.identify(clips.visit[5])[0]
    assert after["distance"] < before["distance"] - 0.1
    assert (after["name"], after["person"]) == ("Five", before["person"])


def test_a_full_gallery_refuses_and_evicts_nobody(enrolled, clips):
    enrolled.configure("[gallery]\ncapacity = 2\n")
    assert "full" in enrolled.fails("enroll", "Thirty", clips.enroll[30])
    enrolled("enroll", "Five", clips.visit[5])
    enrolled.configure("[gallery]\ncapacity = 1\n")
    assert "raise gallery.capacity" in enrolled.fails("people", "list")


def test_a_folder_of_people_enrolls_whom_it_can_and_fails_for_the_rest(cli, clips, tmp_path):
    for name, clip in (("Zoe\u0308", clips.enroll[5]), ("李雷", clips.enroll[22]), ("Nobody", clips.empty)):
        (tmp_path / "people" / name).mkdir(parents=True)
        shutil.copy(clip, tmp_path / "people" / name)
    result = cli.run("enroll", "--folder", tmp_path / "people")
    assert result.returncode == 1
    assert "'Nobody': no usable face" in result.stderr
    assert cli.names() == ["Zoë", "李雷"]


@pytest.mark.parametrize("through_daemon", [False, True])
def test_the_camera_enrolls_with_guidance(cli, clips, tmp_path, through_daemon):
    source = faces.write_clip(tmp_path / "posing.mp4", faces.orl_frames(5, range(1, 9), 6))
    if through_daemon:
        with cli.daemon("--source", source, "--loop"):
            result = cli.run("enroll", "Five")
    else:
        result = cli.run("enroll", "Five", "--source", source)
    assert "Turn your head" in result.stderr
    assert named(cli.identify(clips.visit[5])) == ["Five"]


def test_a_missing_camera_is_one_line(enrolled):
    assert "no camera at /dev/video99" in enrolled.fails("enroll", "New", "--source", "99")
    assert "no camera at /dev/video99" in enrolled.fails("run", "--source", "/dev/video99")
