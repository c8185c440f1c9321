"""Checks this computer, whether or not its daemon runs."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import cached_property

from knownface.base.home import Home
from knownface.capture.source import open_source
from knownface.checkup.camera import Glimpse, check_camera
from knownface.checkup.findings import Check, Finding, Verdict, examine
from knownface.checkup.home import broker_verdict, home_checks, models_verdict
from knownface.checkup.view import View, view_of
from knownface.client.targets import Local
from knownface.commands.aim import ShowView
from knownface.commands.doctor import Examine
from knownface.gallery.records import Gallery
from knownface.gallery.store import Store, recogniser_for
from knownface.mqtt.broker import Broker
from knownface.tracking.encoder_queue import EncoderQueue
from knownface.tracking.pipeline import Pipeline
from knownface.vision.models import FaceModels, open_models


class Doctor:
    def __init__(self, home: Home, with_picture: bool = False) -> None:
        self._home, self._local, self._with_picture = home, Local(home), with_picture
        self._running = self._local.daemon_runs
        self._models: FaceModels | None = None
        self._views: list[View] = []

    def examine(self) -> Iterator[Finding]:
        checks: dict[str, Check] = home_checks(self._home) | {"models": self._load_models, "broker": self._broker}
        if self._running:  # it has the camera
            checks |= {
                "daemon": lambda: self._as_daemon_says("daemon"),
                "camera": lambda: self._as_daemon_says("camera"),
            }
        else:
            checks |= {"daemon": lambda: [("warning", "not running; start knownfaced")], "camera": self._camera}
        return examine(checks)

    def view(self) -> View | None:
        """With its picture, once the camera has been examined."""
        if self._running:
            return self._local.call(ShowView(picture=True))
        return max(self._views, key=lambda view: view.light, default=None)

    @cached_property
    def _daemons_findings(self) -> list[Finding]:
        return self._local.call(Examine()).findings

    def _as_daemon_says(self, check: str) -> list[Verdict]:
        return [(finding.level, finding.text) for finding in self._daemons_findings if finding.check == check]

    def _load_models(self) -> Iterator[Verdict]:
        self._models = open_models(self._home.settings, live=True)
        yield models_verdict(self._home)

    def _broker(self) -> Iterator[Verdict]:
        if self._home.settings.mqtt.broker:
            with closing(Broker.of(self._home.settings.mqtt)) as broker:
                broker.start()
                broker.wait(8)
        yield broker_verdict(self._home, "connected to")

    def _camera(self) -> Iterator[Verdict]:
        nobody = recogniser_for(Gallery(), Store(self._home).profile)
        models = self._models
        pipeline = Pipeline(models, nobody, queue=EncoderQueue(models.encoder, time.monotonic)) if models else None
        with closing(self._glimpses(pipeline)) as glimpses:
            yield from check_camera(glimpses, faces=bool(pipeline))
        if pipeline and pipeline.fault:
            yield "failed", pipeline.fault

    def _glimpses(self, pipeline: Pipeline | None) -> Generator[Glimpse, None, None]:
        frames, busy_s = 0, 0.0
        with closing(open_source(self._home.settings.camera)) as source:
            while not source.ended:
                if picture := source.next_picture(0.25):
                    t = time.monotonic()
                    if pipeline:
                        pipeline.step(picture, t)
                    view = view_of(picture, pipeline.tracks if pipeline else [], self._with_picture)
                    frames, busy_s, self._views = frames + 1, busy_s + time.monotonic() - t, [*self._views[-1:], view]
                    yield Glimpse(view, t, frames, busy_s)
