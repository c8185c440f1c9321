"""The kiosk's server. It gives out only what is on the screen now, and tells the daemon when a page shows that."""

import threading
import time
from contextlib import suppress

import msgspec
from flask import Flask, request

from knownface.base.errors import KnownfaceError
from knownface.base.home import Home
from knownface.client.targets import Local
from knownface.commands.proof import Showing
from knownface.commands.status import Events, Presence, Status
from knownface_tools.web.kiosk_words import Words
from knownface_tools.web.screen import Screen, Sight
from knownface_tools.web.server import guarded_app
from knownface_tools.web.wire import Json

_RETRY_S = 0.5
_POLL_S = 1.0  # the page reports after each answer, and both it and the daemon take a long silence for a fault


class Follower:
    def __init__(self, local: Local, words: Words) -> None:
        self._local, self._words = local, words
        self._changed, self._reporting = threading.Condition(), threading.Lock()
        self._no_daemon = Sight("trouble", words.no_daemon)
        self._sight, self._number = self._no_daemon, 0
        threading.Thread(target=self._follow, name="follower", daemon=True).start()

    def next_after(self, number: int | None) -> Json:
        """With the words that the page needs while this server is away."""
        with self._changed:
            self._changed.wait_for(lambda: self._number != number, _POLL_S)
            more = {"number": self._number, "language": self._words.language, "lost": self._words.reconnecting}
            return msgspec.structs.asdict(self._sight) | more

    def report(self, kind: str) -> Json:
        """Tell the daemon what a page shows. One at a time, as the daemon takes few connections from one user."""
        with self._reporting, suppress(KnownfaceError):  # the follower says so if the daemon is away
            self._local.call(Showing(kind))
        return {}

    def _follow(self) -> None:
        while True:
            try:
                self._follow_one_run()
            except KnownfaceError:
                self._show(self._no_daemon)
                time.sleep(_RETRY_S)

    def _follow_one_run(self) -> None:
        """The first answer's events are history, and an old prompt must not be shown as a new one."""
        news = msgspec.structs.replace(self._local.call(Events()), events=[])
        health, boot, is_near = self._local.call(Status()), news.boot, False
        screen = Screen(self._words, health.door, "turn" if health.proof == "turn" else "challenge", _has_button())
        while news.boot == boot:
            is_near = bool(news.state.strangers) and (is_near or self._stranger_is_near())
            self._show(screen.step(news, is_near, time.monotonic()))
            news = self._local.call(Events(boot, news.after))

    def _stranger_is_near(self) -> bool:
        return any(face.verdict == "stranger" for face in self._local.call(Presence()).faces)

    def _show(self, sight: Sight) -> None:
        with self._changed:
            if sight != self._sight:
                self._sight, self._number = sight, self._number + 1
                self._changed.notify_all()


def _has_button() -> bool:
    """Settings that cannot be read, as in the midst of an edit, are no reason to blank the screen."""
    try:
        return Home.open().settings.door.button_pin is not None
    except KnownfaceError:
        return False


def make_kiosk(follower: Follower) -> Flask:
    app = guarded_app("kiosk_static")
    app.add_url_rule("/screen", "screen", lambda: follower.next_after(request.args.get("after", type=int)))
    app.add_url_rule("/showing", "showing", lambda: follower.report(request.args.get("kind", "")), methods=["POST"])
    return app
