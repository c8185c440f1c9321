"""Timelines: first the policy alone, then the agent with a real daemon and logind's stand-in."""

import getpass
import os
import sys
from functools import partial
from pathlib import Path

import pytest

from harness.commands import until
from harness.logind import private_logind
from harness.scenes import Stage, daemon_on
from knownface.base.errors import CameraError, RefusedError
from knownface_tools.login import mapping
from knownface_tools.login.agent import Agent
from knownface_tools.login.agent_settings import AgentSettings
from knownface_tools.login.desktop import Desktop
from knownface_tools.login.seat import Seat, Seen
from knownface_tools.login.trusted_daemon import TrustedDaemon
from knownface_tools.login.unlock import try_unlock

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


def agent_at(daemon, login, logind, **settings):
    """Gives a function that seats an actor for so many seconds, and says what the agent asked of logind meanwhile."""
    agent, stage = Agent(AgentSettings(**settings), TrustedDaemon(login, getpass.getuser()), Desktop()), daemon.stage

    def happens(actor, seconds):
        stage.actor, end, logind.calls = actor, stage.t + seconds, []
        while (t := stage.t) < end:
            agent.step(t)
            until(lambda t=t: stage.t >= t + 0.3)
        return logind.calls

    return happens


def test_a_day_at_the_desk(desk, turners, login, logind):
    with desk(turners.owner, speed=10) as daemon:
        happens = agent_at(daemon, login, logind)
        assert happens(turners.owner, 3) + happens(None, 8) + happens(turners.owner, 2) == []
        assert happens(None, 18) == ["Lock"]
        assert happens(turners.other, 5) + happens(None, 2) + happens(turners.photo, 8) + happens(None, 7) == []
        assert happens(turners.owner, 10) == ["Unlock"]
        assert any("Turn your head" in text for text in logind.on_lock_screen)
        assert happens(turners.owner, 2) + happens(turners.stranger, 7) == ["Lock"]
        assert happens(turners.owner, 10) == ["Unlock"]
        logind.properties["LockedHint"] = True
        assert happens(turners.owner, 10) + happens(CameraError("missing", "gone"), 20) == []
        assert "the desktop's own timer" in logind.notices[-1]


def test_ignoring_the_prompts_never_leads_to_a_wait_and_a_password_takes_it_back(desk, turners, login, logind):
    logind.properties["LockedHint"] = True
    with desk(turners.photo, speed=20) as daemon:
        ask = partial(try_unlock, TrustedDaemon(login, getpass.getuser()), Desktop(), sound=False)
        assert all(ask() for _ in range(4))
        assert sum(daemon.audit.failures.values()) == 1
        daemon.stage.actor, logind.on_lock_screen = turners.owner, []
        assert ask()
        assert (logind.calls, sum("Turn" in text for text in logind.on_lock_screen)) == (["Unlock"], 3)

        logind.properties["LockedHint"], daemon.stage.actor = True, turners.photo
        happens = agent_at(daemon, login, logind)
        assert ask()
        assert happens(None, 0.1) == []
        assert daemon.audit.failures
        logind.properties["LockedHint"] = False
        assert happens(None, 0.1) == []
        assert not daemon.audit.failures


@pytest.mark.parametrize(
    ("shell", "hidden", "asked"),
    [
        ("gnome", None, True),
        ("gnome", "show-in-lock-screen", False),
        ("gnome", "show-banners", False),
        ("plasma", "osd", False),
        ("other", None, False),
    ],
)
def test_a_turn_is_asked_for_only_where_the_prompt_shows(
    desk, turners, login, monkeypatch, tmp_path, shell, hidden, asked
):
    settings = " ".join(f"{key} {str(key != hidden).lower()}" for key in ("show-banners", "show-in-lock-screen"))
    (tmp_path / "gsettings").write_text(f"#!/bin/sh\necho {settings}")
    (tmp_path / "gsettings").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with private_logind(monkeypatch, shell) as logind, desk(turners.owner) as daemon:
        logind.properties["LockedHint"], logind.osd_enabled = True, hidden != "osd"
        assert try_unlock(TrustedDaemon(login, getpass.getuser()), Desktop(), sound=False) == asked
        assert (logind.calls, bool(logind.on_lock_screen)) == (["Unlock"] * asked, asked)
        assert daemon.audit.failures == {}


def test_a_second_try_shows_nothing_while_the_first_runs(desk, turners, login, logind):
    def try_meanwhile(prompt, text):
        assert prompt != "front" or not try_unlock(TrustedDaemon(login, getpass.getuser()), Desktop(), sound=False)

    logind.properties["LockedHint"] = True
    with desk(turners.photo), pytest.raises(RefusedError, match="no smooth turn"):
        TrustedDaemon(login, getpass.getuser()).verify(10, try_meanwhile, at_screen=True)
    assert logind.on_lock_screen == logind.calls == []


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


def test_a_face_that_has_been_unmapped_unlocks_nothing(desk, turners, login, logind):
    logind.properties["LockedHint"], daemon = True, TrustedDaemon(login, getpass.getuser())
    login.accounts.clear()
    mapping.save(login)
    with desk(turners.owner):
        assert try_unlock(daemon, Desktop(), sound=False)
    assert logind.calls == []


def test_a_loudspeaker_that_does_not_work_leaves_the_screens_prompts(desk, turners, login, logind, monkeypatch):
    logind.properties["LockedHint"] = True
    monkeypatch.setattr("knownface.door.speaker._SOUNDS", Path("/nowhere"))
    with desk(turners.owner):
        try_unlock(TrustedDaemon(login, getpass.getuser()), Desktop(), sound=True)
    assert logind.calls == ["Unlock"]
