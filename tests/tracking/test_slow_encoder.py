"""Encodings that come in after their frames have gone."""

import itertools
import threading
import time
from types import SimpleNamespace

import pytest

from harness.slow_board import BOARDS, Costs, SlowBoard
from knownface.gallery.store import Store
from knownface.tracking.encoder_queue import EncoderQueue
from knownface.tracking.pipeline import Pipeline
from knownface.vision import sface
from knownface_tools.demo.faces import orl_frames

FIVE, STRANGER = (orl_frames(subject, [9], 1)[0] for subject in (5, 30))


@pytest.fixture
def recogniser(enrolled):
    return Store(enrolled.open()).recogniser()


@pytest.mark.parametrize("swap_s", [0.5, 0.7, 1.5, 1.65, 1.8])
def test_a_late_encoding_never_names_the_face_that_has_come_since(models, recogniser, swap_s):
    board = SlowBoard(models, BOARDS["zero2"])
    pipeline, events = board.pipeline(recogniser), {}
    for taken_at in board.frames(pipeline, swap_s + 2.5):
        events |= {e.type: board.t for e in pipeline.step(FIVE if taken_at < swap_s else STRANGER, board.t)}
        assert taken_at < swap_s + 0.25 or not any(track.named for track in pipeline.tracks)
    assert list(events) == ["arrived", "left", "stranger"]
    assert events["left"] - swap_s <= 1


@pytest.mark.parametrize(("costs", "fps"), [("instant", 30), ("instant", 15), ("instant", 7), ("pi4", 20), ("pi4", 10)])
@pytest.mark.parametrize("swap_s", [1.5, 1.6, 1.7, 1.8])
def test_a_settled_face_that_is_swapped_leaves_within_a_second(models, recogniser, costs, fps, swap_s):
    board = SlowBoard(models, BOARDS[costs], fps)
    pipeline, events = board.pipeline(recogniser), {}
    for taken_at in board.frames(pipeline, swap_s + 1):
        events |= {e.type: board.t for e in pipeline.step(FIVE if taken_at < swap_s else STRANGER, board.t)}
    assert events["arrived"] < swap_s < events["left"] <= swap_s + 1


@pytest.mark.parametrize(("encode_s", "fault"), [(0.3, False), (1.5, True)])
def test_a_board_that_is_too_slow_says_so(models, recogniser, encode_s, fault):
    board = SlowBoard(models, Costs(encode_s, 0.025))
    pipeline = board.pipeline(recogniser)
    for _ in board.frames(pipeline, 4):
        pipeline.step(FIVE, board.t)
    assert pipeline.tracks[0].named or pipeline.tracks[0].asked
    assert ("this computer is too slow" in (pipeline.fault or "")) == fault


def test_frames_go_on_while_the_worker_encodes_and_its_failure_reaches_the_loop(models, recogniser):
    ticks, release, threads = itertools.count(), threading.Event(), []

    def encode(frame, face):
        threads.append(threading.current_thread())
        if len(threads) > 1:
            assert release.wait(20)
        if len(threads) > 3:
            raise MemoryError
        return models.encoder.encode(frame, face)

    pipeline = Pipeline(
        models, recogniser, queue=EncoderQueue(SimpleNamespace(encode=encode), lambda: next(ticks) / 10)
    )
    assert [event for n in range(10) for event in pipeline.step(FIVE, n / 20)] == []
    assert pipeline.queue.length == 2
    release.set()
    pipeline.tracks[0].asked[-1].encoding.result(20)
    assert [event.name for event in pipeline.expire(0.5)] == ["Five"]
    assert threading.current_thread() not in threads[1:]
    with pytest.raises(MemoryError):
        pipeline.step(STRANGER, 0.8)  # a quick worker has failed before this step ends
        for _ in range(2000):
            pipeline.expire(0.8)
            time.sleep(0.01)


def test_a_slow_board_encodes_on_its_spare_cores_to_the_same_template(models, model_folder, monkeypatch):
    opened, network = [], sface.Network
    monkeypatch.setattr(sface, "QUICK_S", 0)
    monkeypatch.setattr(sface.os, "cpu_count", lambda: 4)
    monkeypatch.setattr(sface, "Network", lambda path, threads=1: opened.append(threads) or network(path, threads))
    (face,) = models.detector.detect(FIVE)
    threaded = sface.SFace(model_folder, live=True)
    assert threaded.encode(FIVE, face).template @ models.encoder.encode(FIVE, face).template > 0.9999
    assert opened == [1, 3][: 1 + sface.THREADS_PAY]
