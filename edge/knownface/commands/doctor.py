"""The request by which a running device checks itself."""

from collections.abc import Iterator
from contextlib import closing

import msgspec

from knownface.checkup.findings import Finding, Verdict, examine
from knownface.checkup.view import view_of
from knownface.commands.handle import LoopState
from knownface.commands.request import Context, Request


class Findings(msgspec.Struct, frozen=True):
    findings: list[Finding]


class Examine(Request[Findings], frozen=True):
    patience_s = 40.0  # a camera may have to open first
    needs_daemon = True

    def run(self, context: Context) -> Findings:
        from knownface.checkup.camera import Glimpse, check_camera
        from knownface.checkup.home import broker_verdict, home_checks, models_verdict

        home, daemon = context.store.home, context.daemon

        def glimpse(loop: LoopState) -> Glimpse | None:
            view = loop.picture and view_of(loop.picture, loop.tracks)
            return Glimpse(view, loop.t, loop.frames, loop.busy_s) if view else None

        def camera() -> Iterator[Verdict]:
            with closing(daemon.watch(glimpse)) as steps:
                yield from check_camera(filter(None, steps))

        def faults() -> Iterator[Verdict]:
            yield "ok", "running"
            yield from (("failed", fault) for fault in daemon.snapshot.state.faults)

        checks = home_checks(home) | {"daemon": faults, "camera": camera}
        checks |= {"models": lambda: [models_verdict(home)], "broker": lambda: [broker_verdict(home, "set to")]}
        return Findings(list(examine(checks)))
