"""`login test`: every step of a face login but the last, so that nothing opens and nobody is locked out."""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial

from knownface.base.errors import KnownfaceError, RefusedError
from knownface.commands.accounts import Login
from knownface.door.speaker import Speaker
from knownface_tools.login import pam_stack, services
from knownface_tools.login.agent_settings import read_agent_settings
from knownface_tools.login.faillock import Faillock
from knownface_tools.login.locality import desktop_in_front
from knownface_tools.login.pam_rules import PamFolders


def rehearse(login: Login, folders: PamFolders, account: str, say: Callable[[str], None]) -> None:
    """Says how each step went. Raises if any failed."""
    problems = []

    def step(name: str, check: Callable[[], None]) -> None:
        try:
            check()
            say(f"ok      {name}")
        except KnownfaceError as error:
            problems.append(f"{name}: {error}")
            say(f"failed  {name}: {error}")

    for service in login.services:
        step(f"PAM service {service}", partial(_check_lines, folders, service, login))
    if not login.services:
        say("note    no PAM service takes a face, so only the agent does; see: knownface login enable --help")
    step("no lockout by pam_faillock", lambda: Faillock(folders, account).check())
    if desktop_in_front(os.getuid()):
        if read_agent_settings().sound:
            step("spoken prompts", _check_sound)
        else:
            step("prompts on the lock screen", _check_lock_screen)
    else:
        say("note    the lock screen was not checked; for that, run this in your desktop, without sudo")
    step(f"the face of {account}", lambda: _take_challenge(login, account))
    if problems:
        raise RefusedError(problems[0])


def _check_lines(folders: PamFolders, service: str, login: Login) -> None:
    services.check_shows_prompts(login, service)
    if not pam_stack.is_current(folders, service, login.path):
        raise RefusedError(f"its lines are missing or out of date; run: sudo knownface login enable {service}")


def _check_lock_screen() -> None:
    from knownface_tools.login.lock_screen import lock_screen

    with lock_screen(awake=False) as show:
        show("front", "Face login can show its prompts")


def _check_sound() -> None:
    with closing(Speaker("default")) as speaker:
        speaker.deliver("front")


def _take_challenge(login: Login, account: str) -> None:
    """Through the very command that PAM runs, and with as bare an environment."""
    sys.stdout.flush()
    command = [*pam_stack.helper_command(login.path), "test"]
    helper = subprocess.run(command, env={"PAM_USER": account}, stderr=subprocess.PIPE, text=True)
    if helper.returncode:
        raise RefusedError(helper.stderr.strip().rpartition("\n")[2] or "the daemon does not answer; see its log")
