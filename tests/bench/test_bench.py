import pytest


@pytest.mark.parametrize("profile", ["standard", "paper"])
def test_bench_reports_every_stage_and_scene_and_leaves_the_gallery_alone(cli, clips, profile):
    cli("init", "--profile", profile, "--capacity", 10)
    report = cli.json("bench")
    assert (len(report["stage_ms"]), len(report["scene_ms_per_video_s"]), report["people"]) == (6, 3, 10)
    assert cli.gallery_bytes() is None
    assert "no usable face" in cli.fails("bench", clips.empty)
