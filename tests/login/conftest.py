from contextlib import contextmanager

import pytest

from harness.commands import until
from harness.scenes import Stage, daemon_on


@pytest.fixture
def desk(cli, turners, monkeypatch):
    """Starts the daemon, with an actor who follows only the prompts that a caller has confirmed as shown."""

    @contextmanager
    def desk(actor, speed=8):
        stage, shown = Stage(speed=speed), [None]
        with daemon_on(cli.open(), stage) as daemon:
            prover, confirm = daemon.access.prover, daemon.access.prover.confirm

            def cue():
                # The clock hurries only while no other process has to keep up with it.
                stage.speed = speed if prover.cue in (None, shown[-1]) else 0.5
                return shown[-1] if prover.cue else None

            monkeypatch.setattr(prover, "confirm", lambda *step: (shown.append(step[1]), confirm(*step)))
            stage.cue, stage.actor, daemon.stage = cue, actor, stage
            until(lambda: daemon.state["present"] or (daemon.frames and not actor))
            yield daemon

    return desk
