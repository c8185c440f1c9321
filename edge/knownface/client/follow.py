"""Follow a daemon's events, starting with who is present, across its restarts."""

import time
from collections.abc import Callable, Iterator

from knownface.base.errors import UnreachableError
from knownface.base.state import DaemonEvent
from knownface.commands.status import Events, News

_RETRY_S = 0.5


def follow(ask: Callable[[Events], News]) -> Iterator[DaemonEvent]:
    """Everyone who arrives also leaves, even if the daemon dies first. Only the first request raises if unanswered."""
    here: dict[tuple[str, int], DaemonEvent] = {}
    news: News | None = ask(Events())
    question = Events()
    while True:
        for event in news.events if news and news.boot == question.boot else ():  # else they are history
            if event.type in ("arrived", "stranger"):
                here[event.boot, event.track] = event
            elif event.type == "left":
                here.pop((event.boot, event.track), None)
            yield event
        now = {(event.boot, event.track): event for event in news.arrivals} if news else {}
        yield from (_departure(event) for track, event in here.items() if track not in now)
        yield from (event for track, event in now.items() if track not in here)
        here, question = now, Events(news.boot, news.after) if news else Events()
        try:
            news = ask(question)
        except UnreachableError:
            news = None
            time.sleep(_RETRY_S)


def _departure(arrival: DaemonEvent) -> DaemonEvent:
    """The `left` that the daemon could not give. Its `seq` is 0."""
    device, boot, now = arrival.device, arrival.boot, round(time.time(), 3)
    return DaemonEvent("left", arrival.track, arrival.name, arrival.person, device=device, boot=boot, seq=0, time=now)
