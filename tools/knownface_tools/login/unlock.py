"""One try at unlocking a desktop by face. The agent makes one at each return, and the PAM helper when a key is pressed.

The daemon takes one request for proof at a time, so whichever comes second is refused before it shows anything.
"""

import logging
import os
import pwd
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from knownface.base.errors import KnownfaceError, RefusedError, UnreachableError
from knownface.commands.accounts import Login
from knownface.door.speaker import Speaker
from knownface_tools.login.account_lock import check_not_locked
from knownface_tools.login.agent_settings import read_agent_settings
from knownface_tools.login.desktop import Desktop
from knownface_tools.login.faillock import Faillock
from knownface_tools.login.lock_screen import is_gnome_or_plasma, lock_screen
from knownface_tools.login.pam_rules import PamFolders
from knownface_tools.login.trusted_daemon import Show, TrustedDaemon

log = logging.getLogger(__name__)

_VERIFY_S = 15.0
_OPENING_S = 10.0
_COUNTING_S = 1.0  # an allowance for PAM to finish, once the lock screen has gone


def try_unlock(daemon: TrustedDaemon, desktop: Desktop, sound: bool, awake: bool = False) -> bool:
    """Says whether the person was asked to turn, which is when a failure can have been charged."""
    prompts: list[str] = []

    def show(prompt: str, text: str) -> None:
        prompts.append(prompt)
        if not (desktop.locked and desktop.active):
            raise RefusedError("the lock screen has gone")
        for way in list(ways):
            try:
                way(prompt, text)
            except UnreachableError:
                ways.remove(way)
                if not ways:
                    raise

    try:
        check_not_locked(daemon.account)
        faillock = Faillock(PamFolders(Path(daemon.login_file).parent.parent), daemon.account)
        # Only GNOME's and Plasma's entries in the tally are known, so elsewhere there must be room for one to stay.
        spare = 0 if is_gnome_or_plasma() else 1
        faillock.check(spare)
        with ExitStack() as stack:
            ways = _ways_to_prompt(stack, sound, awake)
            daemon.verify(_VERIFY_S, show if ways else None, at_screen=True)
            if not (desktop.locked and desktop.active):
                raise RefusedError("the lock screen has gone")
            faillock.check(spare)  # someone may have been guessing during the challenge
            log.info("unlocking")
            desktop.unlock()
        if faillock.in_use and _has_opened(desktop):
            faillock.take_back_closed_prompt()
    except KnownfaceError as error:
        log.info("not unlocking: %s", error)
    return "left" in prompts or "right" in prompts


def _has_opened(desktop: Desktop) -> bool:
    deadline = time.monotonic() + _OPENING_S
    while desktop.locked:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.2)
    time.sleep(_COUNTING_S)
    return desktop.active and not desktop.locked


def _ways_to_prompt(stack: ExitStack, sound: bool, awake: bool) -> list[Show]:
    ways: list[Show] = []
    try:
        ways.append(stack.enter_context(lock_screen(awake)))
    except UnreachableError as error:
        log.info("no prompts on the screen: %s", error)
    if sound:
        speaker = stack.enter_context(closing(Speaker("default")))
        ways.append(lambda prompt, _: speaker.deliver(prompt))
    return ways


def main(login_file: str, session: str) -> None:
    """Started by the PAM helper. There may be no agent, so this stays to see a password take its failure back."""
    with suppress(KnownfaceError):
        daemon, desktop = TrustedDaemon(Login(login_file), pwd.getpwuid(os.getuid()).pw_name), Desktop(session)
        if desktop.locked and try_unlock(daemon, desktop, read_agent_settings().sound, awake=True):
            while desktop.locked:
                time.sleep(1)
            daemon.forgive()
    os._exit(0)  # without waiting for a broker's thread


if __name__ == "__main__":
    main(*sys.argv[1:])
