"""The kiosk's server. It follows the daemon on one connection, and gives out only what is on the screen now."""

import threading
import time

from flask import Flask, request
from msgspec.structs import replace

from knownface.base.errors import KnownfaceError
from knownface.client.targets import Local
from knownface.commands.status import Events
from knownface_tools.web.screen import NO_DAEMON, Screen, Sight
from knownface_tools.web.server import guarded_app
from knownface_tools.web.wire import Json

_RETRY_S = 0.5
_POLL_S = 2.0  # the page takes a longer silence for a fault


class Follower:
    def __init__(self, local: Local) -> None:
        self._local = local
        self._changed = threading.Condition()
        self._sight, self._number = NO_DAEMON, 0
        threading.Thread(target=self._follow, name="follower", daemon=True).start()

    def next_after(self, number: int | None) -> Json:
        with self._changed:
            self._changed.wait_for(lambda: self._number != number, _POLL_S)
            return {"number": self._number, "kind": self._sight.kind, "text": self._sight.text}

    def _follow(self) -> None:
        while True:
            try:
                self._follow_one_run()
            except KnownfaceError:
                self._show(NO_DAEMON)
                time.sleep(_RETRY_S)

    def _follow_one_run(self) -> None:
        """The first answer's events are history, and an old prompt must not be shown as a new one."""
        screen, news = Screen(), replace(self._local.call(Events()), events=[])
        boot = news.boot
        while news.boot == boot:
            self._show(screen.step(news.events, news.state, time.monotonic()))
            news = self._local.call(Events(boot, news.after))

    def _show(self, sight: Sight) -> None:
        with self._changed:
            if sight != self._sight:
                self._sight, self._number = sight, self._number + 1
                self._changed.notify_all()


def make_kiosk(follower: Follower) -> Flask:
    app = guarded_app("kiosk_static")
    app.add_url_rule("/screen", "screen", lambda: follower.next_after(request.args.get("after", type=int)))
    return app
