import csv
import subprocess

import cv2
import numpy as np
import pytest

from harness.commands import named, need
from knownface.base.settings import Settings
from knownface.capture.footage import Clip, read_photo
from knownface.gallery.store import Store
from knownface.vision.models import open_models
from knownface_tools.demo import faces
from knownface_tools.video.replay import Player


def test_each_path_starts_afresh_on_its_own_clock(enrolled, clips):
    paths = [clips.visit[5], clips.visit[30], clips.empty, clips.visit[22]]
    events = enrolled.identify(*paths)
    assert [(e["type"], e.get("name"), e["source"]) for e in events if e["type"] != "left"] == [
        ("arrived", "Five", str(paths[0])),
        ("stranger", None, str(paths[1])),
        ("arrived", "Twenty-two", str(paths[3])),
    ]
    assert all(e["track"] == 1 and 0 <= e["t"] <= 1.5 for e in events)
    assert events[0]["person"].isascii()


def test_with_nobody_enrolled_everyone_is_a_stranger(cli, clips):
    assert [event["type"] for event in cli.identify(clips.visit[5])] == ["stranger", "left"]


def test_every_face_of_a_group_photo_is_told_once(enrolled, tmp_path):
    photo = np.full((1500, 2000, 3), 90, np.uint8)
    for n, subject in enumerate((5, 30, 22)):
        photo[600:824, 500 + 220 * n : 684 + 220 * n] = cv2.resize(read_photo(faces.orl_photo(subject, 9)), (184, 224))
    cv2.imwrite(str(tmp_path / "group.jpg"), photo)
    events = enrolled.identify(tmp_path / "group.jpg")
    assert sorted(named(events)) == ["Five", "Twenty-two"]
    assert len(named(events, "stranger")) == 1


def test_rotation_and_zoom_are_settings(enrolled, tmp_path):
    far = [cv2.copyMakeBorder(f, 240, 240, 320, 320, cv2.BORDER_REPLICATE) for f in faces.orl_frames(5, [9], 10)]
    clip = faces.write_clip(tmp_path / "far.mp4", [cv2.rotate(f, cv2.ROTATE_90_COUNTERCLOCKWISE) for f in far])
    assert enrolled.identify(clip) == []
    enrolled.configure("[camera]\nrotation = 90\nzoom = 4\n")
    assert named(enrolled.identify(clip)) == ["Five"]


@pytest.mark.parametrize("suffix", [".mp4", ".jpg"])
def test_bad_files_get_one_line(enrolled, clips, tmp_path, suffix):
    path = tmp_path / f"bad{suffix}"
    assert "No such file" in enrolled.fails("identify", path)
    whole = (
        clips.visit[5].read_bytes()
        if suffix == ".mp4"
        else cv2.imencode(".jpg", faces.carphone_frames()[0])[1].tobytes()
    )
    for data, cause in ((b"", "empty"), (b"some text", "not a"), (whole[: len(whole) // 2], "cut short")):
        path.write_bytes(data)
        assert cause in enrolled.fails("identify", path)
        assert cause in enrolled.fails("enroll", "Five", clips.visit[5], path)


def test_the_timeline_and_the_annotated_clip_follow_scene_cuts(enrolled, tmp_path):
    enrolled("people", "rename", "Five", '=Zoë, "5"')
    debate = [frame for subject in (5, 30, 22, 5) for frame in faces.orl_frames(subject, [9], 60)]
    clip = faces.write_clip(tmp_path / "debate.mp4", debate)
    enrolled("identify", clip, "--annotate", tmp_path / "out.mp4", "--timeline", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["name"] for row in rows] == ['\'=Zoë, "5"', "(stranger)", "Twenty-two", '\'=Zoë, "5"']
    assert all(3 * n <= float(row["start_s"]) < float(row["end_s"]) < 3 * n + 3 for n, row in enumerate(rows))
    pictures = [picture.astype(int) for _, picture in Clip(tmp_path / "out.mp4").pictures()]
    named_frames = [(picture[..., 1] - picture[..., 2] > 80).sum() > 200 for picture in pictures]
    assert len(pictures) == len(debate)
    assert all(named_frames[5:60])
    assert not any(named_frames[60:120])
    assert "one of the inputs" in enrolled.fails("identify", clip, "--annotate", clip)


def test_an_empty_or_mistyped_path_reads_nothing_and_wipes_nothing(enrolled, tmp_path):
    (tmp_path / "old.csv").write_text("keep")
    enrolled.fails("identify", tmp_path / "typo.mp4", "--timeline", tmp_path / "old.csv")
    assert (tmp_path / "old.csv").read_text() == "keep"
    for command in (("identify", ""), ("enroll", "Seven", ""), ("enroll", "--folder", "")):
        result = enrolled.run(*command)
        assert result.returncode and "is empty" in result.stderr


def test_the_annotated_copy_of_a_clip_with_an_unsteady_rate_keeps_its_times(enrolled, tmp_path):
    steady = faces.write_clip(tmp_path / "a.mp4", faces.orl_frames(5, [9], 40) + faces.empty_frames(40))
    thinned = ["-vf", "select='gte(n,40)+not(mod(n,5))'", "-vsync", "vfr"]
    subprocess.run([need("ffmpeg"), "-v", "error", "-i", steady, *thinned, tmp_path / "b.mp4"], check=True)
    enrolled("identify", tmp_path / "b.mp4", "--annotate", tmp_path / "out.mp4")
    marked = [t for t, picture in Clip(tmp_path / "out.mp4").pictures() if picture.std() > 30]
    assert marked[-1] == pytest.approx(2, abs=0.15)


def test_the_timeline_still_follows_cuts_after_a_proof_has_ended(enrolled, tmp_path):
    """The still face ignores its challenge, which is over before the cut."""
    frames = faces.orl_frames(5, [9], 90) + faces.orl_frames(30, [9], 30)
    player = Player(open_models(Settings()), Store(enrolled.open()).recogniser(), proof="challenge")
    failed = False
    for moment in player.play(faces.write_clip(tmp_path / "cut.mp4", frames), every_picture=True):
        failed = failed or any(event.prompt == "failed" for event in moment.events)
        assert moment.t < 4.49 or not any(track.named for track in moment.pipeline.tracks)
        assert moment.pipeline.rest_s(moment.t) == 0
    assert failed
