"""The request that lets go of the camera."""

from typing import Annotated

from msgspec import Meta

from knownface.base.errors import RefusedError
from knownface.base.messages import Caller
from knownface.commands.request import Context, Done, Request


class Pause(Request[Done], frozen=True):
    seconds: Annotated[float, Meta(ge=0, le=86400)]  # 0 resumes
    role = "workstation"
    needs_daemon = True

    def authorise(self, caller: Caller) -> None:
        if caller.role != "admin" and caller.uid is None:
            raise RefusedError("only an administrator may pause another device; pair with --role admin")
        super().authorise(caller)

    def run(self, context: Context) -> Done:
        context.daemon.send(lambda loop: setattr(loop, "paused_until", loop.t + self.seconds))
        return Done()
