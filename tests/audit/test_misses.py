import math

from harness.scenes import Stage, daemon_on


def test_a_daemon_with_no_door_logs_whom_a_stranger_was_nearest_to_and_publishes_none_of_it(cli, turners):
    stage = Stage(turners.stranger, speed=math.inf)
    with daemon_on(cli.open(), stage, threaded=False) as daemon:
        while stage.t < 4:
            daemon.step()
    (miss,), (told,) = cli.json("log", "--outcome", "stranger"), daemon.events
    assert miss["nearest"] in ("Owner", "Other") and 0.9 < miss["distance"] < 1.6
    assert not {"name", "person", "distance", "nearest"} & told.keys()
    assert "stranger" not in cli("log", "--outcome", "changes")
