import getpass
import glob
import os
from contextlib import contextmanager

import pytest

from harness.commands import until
from harness.logind import private_logind
from harness.scenes import Stage, daemon_on
from knownface.commands.accounts import Login
from knownface_tools.login import mapping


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


@pytest.fixture
def login(cli, turners, tmp_path, monkeypatch):
    # Whoever runs the tests may have no password. test_pam.py locks an account.
    monkeypatch.setattr("knownface_tools.login.unlock.check_not_locked", lambda _: None)
    (tmp_path / "etc/knownface").mkdir(0o755, parents=True)
    login = Login(str(tmp_path / "etc/knownface/login.toml"))
    login.socket, login.daemon_uid = cli.open().socket, os.getuid()
    login.accounts[getpass.getuser()] = cli.json("people", "show", "Owner")["person"]
    mapping.save(login)
    return login


@pytest.fixture
def logind(monkeypatch):
    with private_logind(monkeypatch) as logind:
        yield logind


@pytest.fixture
def password_module(tmp_path):
    """pam_wrapper's pam_matrix, which reads passwords from a file of the test's own, under the name of pam_unix."""
    if not (modules := glob.glob("/usr/lib/*/pam_wrapper/pam_matrix.so")):
        pytest.skip("needs Debian's libpam-wrapper")
    (tmp_path / "pam_unix.so").symlink_to(modules[0])
    return tmp_path / "pam_unix.so"
