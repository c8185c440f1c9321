"""Timelines: first the policy alone, then the agent with a real daemon and logind's stand-in."""

import getpass
import os
import sys

import pytest

from harness.commands import until
from harness.logind import private_logind
from harness.scenes import Stage, daemon_on
from knownface.base.errors import CameraError
from knownface.commands.accounts import Login
from knownface_tools.login import mapping
from knownface_tools.login.agent import Agent, AgentSettings
from knownface_tools.login.desktop import Desktop
from knownface_tools.login.seat import Seat, Seen
from knownface_tools.login.trusted_daemon import open_trusted_daemon

OWNER, STRANGER, COLLEAGUE = Seen("known", 40, "owner"), Seen("stranger", 40), Seen("known", 40, "colleague")
AVERTED, FAR_STRANGER, FAR_OWNER = Seen("undecided", 38), Seen("stranger", 22), Seen("known", 22, "owner")
LOCK, UNLOCK, BLIND = "locked by hand", "unlocked by password", None


@pytest.mark.parametrize(
    ("timeline", "actions"),
    [
        pytest.param([(5, [OWNER]), (30, [])], [(19.5, "lock")], id="leave"),
        pytest.param([(5, [OWNER]), (20, []), (30, [OWNER])], [(19.5, "lock"), (25, "verify")], id="return, one try"),
        pytest.param([(5, [OWNER]), (14, []), (5, [OWNER])], [], id="a short absence"),
        pytest.param([(5, [OWNER]), (40, [AVERTED]), (5, [OWNER])], [], id="look away"),
        pytest.param([(5, [OWNER]), (99, [AVERTED])], [(79.5, "lock")], id="never look back"),
        pytest.param([(5, [OWNER]), (8, []), (30, [AVERTED])], [(19.5, "lock")], id="someone who hides their face"),
        pytest.param([(5, [OWNER]), (9, [STRANGER])], [(8, "lock")], id="a stranger takes the seat"),
        pytest.param([(5, [OWNER]), (9, [COLLEAGUE])], [(8, "lock")], id="a colleague takes the seat"),
        pytest.param([(5, [OWNER]), (9, [STRANGER, FAR_OWNER])], [(8, "lock")], id="with the owner far behind"),
        pytest.param([(5, [OWNER]), (30, [OWNER, STRANGER])], [], id="a visitor beside the owner"),
        pytest.param([(5, [OWNER]), (9, [FAR_STRANGER]), (5, [OWNER])], [], id="a passer-by"),
        pytest.param([(5, [OWNER]), LOCK, (60, [OWNER])], [], id="manual lock"),
        pytest.param([(5, [OWNER]), LOCK, (2, []), (9, [OWNER])], [], id="manual lock and a glance away"),
        pytest.param([(5, [OWNER]), LOCK, (9, []), (5, [OWNER])], [(14, "verify")], id="manual lock, leave, return"),
        pytest.param([(5, [OWNER]), (6, []), LOCK, (1, []), (9, [OWNER])], [], id="look down, manual lock, look up"),
        pytest.param([(5, [OWNER]), LOCK, (60, BLIND), (5, [OWNER])], [], id="a dead camera is not leaving"),
        pytest.param([(5, [OWNER]), (60, BLIND), (20, [])], [(80, "lock")], id="the camera dies"),
        pytest.param([(5, [OWNER]), (20, []), UNLOCK, (60, [STRANGER])], [(19.5, "lock")], id="the password holds"),
    ],
)
def test_the_seat(timeline, actions):
    seat, t, locked, done = Seat("owner", 15), 0.0, False, []
    for entry in timeline:
        if entry in (LOCK, UNLOCK):
            locked = entry == LOCK
            continue
        for _ in range(2 * entry[0]):
            if action := seat.step(t, entry[1], locked):
                done.append((t, action))
                locked = locked or action == "lock"
            t += 0.5
    assert done == actions


@pytest.fixture
def login(cli, turners, tmp_path):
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


def test_a_day_at_the_desk(cli, turners, login, logind):
    stage = Stage(speed=10)
    with daemon_on(cli.open(), stage):
        agent = Agent(AgentSettings(), open_trusted_daemon(login, getpass.getuser()), Desktop())

        def happens(actor, seconds):
            stage.actor, end, logind.calls = actor, stage.t + seconds, []
            while (t := stage.t) < end:
                agent.step(t)
                until(lambda t=t: stage.t >= t + 0.3)
            return logind.calls

        assert happens(turners.owner, 3) + happens(None, 8) + happens(turners.owner, 2) == []
        assert happens(None, 18) == ["Lock"]
        assert happens(turners.other, 5) + happens(None, 2) + happens(turners.photo, 8) + happens(None, 7) == []
        assert happens(turners.owner, 10) == ["Unlock"]
        assert any("Turn your head" in notice for notice in logind.notices)
        assert happens(turners.owner, 2) + happens(turners.stranger, 7) == ["Lock"]
        assert happens(turners.owner, 10) == ["Unlock"]
        logind.properties["LockedHint"] = True
        assert happens(turners.owner, 10) + happens(CameraError("missing", "gone"), 20) == []
        assert "the desktop's own timer" in logind.notices[-1]


def test_the_command_runs_each_persons_programs_with_no_shell(cli, turners, login, logind, tmp_path):
    record = "import os, sys; print(os.environ['KNOWNFACE_EVENT'], os.environ['KNOWNFACE_NAME'], sys.argv[1])"
    command = f'["{sys.executable}", "-c", "{record}", "$HOME; *"]'
    (tmp_path / "agent.toml").write_text(f"lock_after_s = 3\n[people.owner]\narrive = {command}\nleave = {command}\n")
    stage = Stage(turners.owner, speed=1)
    options = ("--etc", tmp_path / "etc", "--config", tmp_path / "agent.toml")
    with daemon_on(cli.open(), stage), cli.background("agent", *options) as agent:
        until(agent.out)
        stage.actor = None
        until(lambda: "leave" in agent.out() and logind.calls == ["Lock"])
    assert agent.out().splitlines() == ["arrive Owner $HOME; *", "leave Owner $HOME; *"]
