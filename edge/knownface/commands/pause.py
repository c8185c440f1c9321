"""The request that lets go of the camera, and the file that keeps it so across a restart."""

import threading
import time
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from knownface.audit.entries import Entry
from knownface.base.errors import RefusedError, StorageError
from knownface.base.files import Record
from knownface.base.messages import Caller
from knownface.commands.handle import LoopState
from knownface.commands.request import Context, Done, Request

_one_at_a_time = threading.Lock()


class _Saved(msgspec.Struct):
    began: float = 0.0  # Unix time
    seconds: float = 0.0


def _file(folder: Path) -> Record[_Saved]:
    return Record(folder / "pause.bin", _Saved, 2)


def pause_left_s(folder: Path) -> float:
    """What remains of the last pause. A clock that has gone back cannot make that more than was asked for."""
    try:
        saved = _file(folder).read()
    except StorageError:  # it is no reason to keep a door shut
        return 0.0
    return max(0.0, saved.seconds - max(0.0, time.time() - saved.began))


class Pause(Request[Done], frozen=True):
    seconds: Annotated[float, Meta(ge=0, le=86400)]  # 0 resumes
    role = "workstation"
    patience_s = 30.0  # a challenge may have to end first
    needs_daemon = True

    def authorise(self, caller: Caller) -> None:
        if caller.role != "admin" and caller.uid is None:
            raise RefusedError("only an administrator may pause another device; pair with --role admin")
        super().authorise(caller)

    def run(self, context: Context) -> Done:
        what, detail = ("pause", f"for {self.seconds / 60:g} minutes") if self.seconds else ("resume", "")

        def pause(loop: LoopState) -> bool:
            if self.seconds:
                # A user's own program could otherwise call off each challenge whose side did not suit its video.
                if loop.access.prover.at_stake and context.caller.role != "admin":
                    return False
                loop.access.call_off()
            loop.paused_until = loop.t + self.seconds
            loop.audit.record(Entry(what, detail=detail, by=context.caller.name))
            return True

        with _one_at_a_time:
            while not context.daemon.send(pause):
                pass  # each try waits for a step of the frame loop
            try:
                _file(context.store.home.folder).write(_Saved(time.time(), self.seconds))
            except StorageError as error:
                raise StorageError(f"{what}d, but a restart would undo that: {error}") from None
        return Done()
