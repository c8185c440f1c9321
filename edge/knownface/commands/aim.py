"""Requests for aiming the camera: see where faces are, change the view, and let pictures travel for a while."""

from contextlib import closing
from itertools import islice
from typing import Annotated

import msgspec
from msgspec import Meta

from knownface.audit.entries import Entry
from knownface.base import settings
from knownface.base.errors import RefusedError, SettingsError, UnreachableError
from knownface.base.home import Home
from knownface.base.messages import Caller
from knownface.base.settings import CameraSettings
from knownface.checkup.view import Aim, View, view_of
from knownface.commands.handle import LoopState
from knownface.commands.request import Context, Done, Request

MAX_SHARE_MINUTES = 30
_LINGER_S = 3.0  # a camera that opens on demand stays open between one look and the next
_TAKEN_UP_S = 5.0


class ShowView(Request[View], frozen=True):
    """The next moment in front of the camera. Ask a few times a second for a live diagram."""

    picture: bool = False
    patience_s = 30.0  # a camera may have to open first
    needs_daemon = True
    one_device = "each camera is aimed by itself"

    def run(self, context: Context) -> View:
        def look(loop: LoopState) -> View | None:
            if self.picture and context.caller.uid is None and loop.t >= loop.pictures_until:
                raise RefusedError(
                    "pictures never leave the device unless they are switched on there; "
                    "on it, run: sudo knownface aim --share-pictures 10",
                    "pictures_off",
                )
            loop.viewed_until = loop.t + _LINGER_S
            return view_of(loop.picture, loop.tracks, self.picture) if loop.picture else None

        with closing(context.daemon.watch(look)) as steps:
            # Every other picture of an infrared camera's is black.
            return max(islice(filter(None, steps), 2), key=lambda view: view.light)


class SetAim(Request[Aim], frozen=True, omit_defaults=True):
    """Saves the given keys in config.toml. The reply is all of them, as they now stand."""

    rotation: int | None = None
    zoom: float | None = None
    mirrored: bool | None = None
    near: float | None = None
    masks: tuple[tuple[float, float, float, float], ...] | None = None  # in place of those that there are
    one_device = ShowView.one_device

    @property
    def verb(self) -> str:
        return "aim" if self._changes() else ""

    def detail(self, reply: Aim) -> str:
        return ", ".join(f"{key} {value}" for key, value in self._changes().items())

    def check(self) -> None:
        try:
            settings.validate(self._changes(), CameraSettings, "camera")
        except SettingsError as error:
            raise RefusedError(str(error)) from None

    def run(self, context: Context) -> Aim:
        from knownface.base.settings_edit import edit_settings

        store = context.store
        if changes := self._changes():
            edit_settings(store.home.config, "camera", changes)
        aim = Aim.of(Home.open(store.home.folder).settings.camera)
        if daemon := context.running:
            daemon.wait(lambda _: Aim.of(store.home.settings.camera) == aim, _TAKEN_UP_S)
            if daemon.send(lambda _: Aim.of(store.home.settings.camera)) != aim:
                raise UnreachableError("saved, but the daemon has not taken it up; see: knownface status")
        return aim

    def _changes(self) -> dict[str, object]:
        return {key: value for key, value in msgspec.structs.asdict(self).items() if value is not None}


class SharePictures(Request[Done], frozen=True):
    """Lets paired administrators ask for pictures. A restart ends it too."""

    minutes: Annotated[float, Meta(ge=0, le=MAX_SHARE_MINUTES)]  # 0 ends it
    needs_daemon = True

    def authorise(self, caller: Caller) -> None:
        if caller.uid is None and self.minutes:
            raise RefusedError("pictures are switched on only at the device; run this there, without --device")
        super().authorise(caller)

    def run(self, context: Context) -> Done:
        def share(loop: LoopState) -> None:
            loop.pictures_until = loop.t + 60 * self.minutes
            detail = f"pictures, for {self.minutes:g} minutes" if self.minutes else "no more pictures"
            loop.audit.record(Entry("share", detail=detail, by=context.caller.name))

        context.daemon.send(share)
        return Done()
