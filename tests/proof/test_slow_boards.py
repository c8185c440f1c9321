"""The challenge where encodings lag behind the frames, or frames are few."""

import statistics
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.proof_trials import times
from harness.slow_board import Costs, SlowBoard
from knownface.gallery.store import Store
from knownface.proof.cooldown import Cooldown
from knownface.proof.turn import TURN, Turn
from knownface.tracking.pipeline import Pipeline
from knownface_tools.demo import faces


def made(yaws):
    """A turn to the left through views that are not encoded yet, and the views."""
    views = [SimpleNamespace(n=n, yaw=yaw, vouched=None, fades=lambda *_: False) for n, yaw in enumerate([0.0, *yaws])]
    turn, done = Turn(views[0], 0.0, 1), False
    for view in views[1:]:
        turn.follow(view)
        done = done or turn.is_made()
    return turn, views


@given(st.lists(st.floats(-0.05, 0.5), max_size=12), st.sets(st.integers(0, 12)))
def test_a_turn_stands_only_if_the_right_faces_views_make_it_by_themselves(yaws, impostors):
    turn, _ = made(yaws)
    while unchecked := [view for view in turn.witnesses() if view.vouched is None]:
        for view in unchecked:
            view.vouched = view.n not in impostors
    if way := [view.yaw for view in turn.witnesses()]:
        assert not impostors & {view.n for view in turn.witnesses()}
        assert abs(way[0]) <= 0.07
        assert way[-1] >= TURN
        assert max(b - a for a, b in zip([0.0, *way[1:]], way[1:], strict=False)) <= 0.72 * way[-1] + 1e-9


def test_a_refused_view_gives_way_to_the_next():
    turn, views = made([0.01, 0.11, 0.12, 0.22, 0.24])
    assert [view.n for view in turn.witnesses()] == [1, 2, 4]
    views[2].vouched = views[4].vouched = False
    assert [view.n for view in turn.witnesses()] == [1, 3, 5]
    views[3].vouched = False
    assert turn.witnesses() == []


def test_a_refund_undoes_one_charge_and_starts_no_wait():
    failures = {}
    cooldown = Cooldown(failures, 0)
    for t in (1, 2, 3, 100):
        cooldown.charge("a", t)
    cooldown.refund("a")
    assert (failures, cooldown.remaining_s("a", 100)) == ({"a": 3}, 0)


@pytest.mark.parametrize(("board", "named_s", "verified_s"), [("pi4", 0.4, 3.9), ("zero2", 0.8, 4.6)])
def test_people_pass_on_a_slow_board(trials, board, named_s, verified_s):
    results = trials.on(board).followers(10)
    assert len(times(results)) >= 9
    assert statistics.median(result.named_s for result in results) <= named_s
    assert statistics.median(times(results)) <= verified_s


def test_another_face_gains_nothing_from_the_frames_that_a_slow_board_skips(trials):
    slow = trials.on("zero2")
    assert times(slow.borrowed_ways(10) + slow.borrowed_turns(5) + slow.swapped_photos(5)) == []


def test_a_camera_that_is_too_slow_says_so_before_anything_is_at_stake(trials):
    for result in trials.on("instant", fps=3).followers(3):
        assert "the camera is too slow" in result.refusal
        assert "under 4.5 frames a second" in result.fault
        assert not (result.prompted or result.charged)


def test_nobody_is_charged_for_turns_that_fall_between_frames(trials):
    results = trials.on("instant", fps=5).followers(10)
    assert len(times(results)) >= 6
    assert not any(result.charged for result in results)


@pytest.mark.parametrize(("costs", "fps", "culprit"), [(Costs(encode_s=2), 20, "computer"), (Costs(), 3, "camera")])
@pytest.mark.parametrize("stays", [False, True])
def test_the_fault_lasts_as_long_as_its_cause(enrolled, models, costs, fps, culprit, stays):
    board = SlowBoard(models, costs, fps)
    pipeline = board.pipeline(Store(enrolled.open()).recogniser())

    def show(frame, seconds):
        for _ in board.frames(pipeline, board.t + seconds):
            pipeline.step(frame, board.t)

    (owner,), (empty, *_) = faces.orl_frames(5, [9], 1), faces.empty_frames(1)
    show(owner, 4)
    show(owner if stays else empty, 20)
    assert f"{culprit} is too slow" in pipeline.fault
    board.costs, board.fps = Costs(), 20
    show(owner if stays else empty, 7)
    assert pipeline.fault is None


@pytest.mark.parametrize(("gap_s", "is_named"), [(1.3, True), (2, False)])
def test_a_camera_that_is_too_slow_to_name_anyone_says_that(enrolled, models, gap_s, is_named):
    pipeline = Pipeline(models, Store(enrolled.open()).recogniser())
    events = [e for n, frame in enumerate(faces.orl_frames(5, [9], 5)) for e in pipeline.step(frame, n * gap_s)]
    assert (bool(events), "for anyone to be recognised" in pipeline.fault) == (is_named, not is_named)
