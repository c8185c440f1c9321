"""The request for what the camera sees."""

from contextlib import closing

import msgspec

from knownface.base.errors import RefusedError
from knownface.base.messages import Caller
from knownface.commands.request import Context, Request


class Png(msgspec.Struct, frozen=True):
    png: bytes


class Snapshot(Request[Png], frozen=True):
    """Only over the local socket: no image goes to a broker."""

    patience_s = 30.0  # a camera may have to open first
    needs_daemon = True

    def authorise(self, caller: Caller) -> None:
        if caller.uid is None:
            raise RefusedError("pictures never leave the device; take the snapshot there")
        super().authorise(caller)

    def run(self, context: Context) -> Png:
        import cv2

        with closing(context.daemon.watch(lambda loop: loop.frame)) as frames:
            frame = next(frame for frame in frames if frame is not None)
        return Png(cv2.imencode(".png", frame)[1].tobytes())
