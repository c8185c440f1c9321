"""Puts a daemon together with its log, its socket and its broker."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from knownface.audit.writer import AuditWriter
from knownface.base.errors import UnreachableError
from knownface.base.home import Home
from knownface.base.messages import Caller
from knownface.capture.source import Source
from knownface.commands.request import Context, Progress, Request
from knownface.commands.table import Serve, carry_out
from knownface.daemon.learner import Learner
from knownface.daemon.loop import Daemon
from knownface.door.parts import DoorParts
from knownface.gallery.store import Store
from knownface.ipc.server import SocketServer
from knownface.keys.keyring import Keyring

_FIRST_CONNECTION_S = 2.0  # events are never queued, so give the broker a moment before making any


@contextmanager
def assemble(home: Home, source: Source, parts: DoorParts, clock: Callable[[], float]) -> Iterator[Daemon]:
    """A daemon that answers requests, and is ready to be run or stepped. The door's parts close with it."""
    store, keyring = Store(home), Keyring(home.folder)
    with ExitStack() as stack:
        for part in parts.hardware:
            stack.callback(part.close)
        audit = stack.enter_context(closing(AuditWriter(home.folder)))
        daemon = Daemon(store, keyring.identity(), source, parts, audit, clock)
        learner = stack.enter_context(closing(Learner(store, daemon.own.access.pipeline, audit.record)))
        daemon.reporter.on_event.append(learner.event)

        def serve(request: Request[Any], caller: Caller, progress: Progress) -> Any:
            return carry_out(request, Context(store, caller, progress, daemon.handle))

        server = stack.enter_context(closing(SocketServer(home.socket, serve)))
        daemon.reporter.fault_sources.append(lambda: server.fault)
        connect = _attach_broker(daemon, store, keyring, serve, stack) if home.settings.mqtt.broker else None
        daemon.start()
        server.start()
        if connect:
            connect()
        yield daemon


def _attach_broker(
    daemon: Daemon, store: Store, keyring: Keyring, serve: Serve, stack: ExitStack
) -> Callable[[], None]:
    """Gives what connects it. Imports are local, as a daemon with no broker need not load TLS."""
    from knownface.mqtt.broker import Broker
    from knownface.mqtt.endpoint import Endpoint
    from knownface.mqtt.home_assistant import HomeAssistant
    from knownface.mqtt.publisher import Publisher

    settings, reporter = store.home.settings, daemon.reporter
    broker = stack.enter_context(closing(Broker.of(settings.mqtt)))
    publisher = stack.enter_context(closing(Publisher(broker, settings.device_id)))
    endpoint = stack.enter_context(closing(Endpoint(broker, store, keyring, reporter.boot, serve)))
    reporter.on_event.append(publisher.event)
    reporter.on_state.append(publisher.state)
    if settings.mqtt.home_assistant:
        home_assistant = HomeAssistant(broker, settings.device_id, publisher.send_state)
        daemon.on_gallery.append(home_assistant.update)
        reporter.on_event.append(home_assistant.event)

    def connect() -> None:
        broker.start()
        with suppress(UnreachableError):
            broker.wait(_FIRST_CONNECTION_S)
        reporter.fault_sources += [lambda: endpoint.fault, broker.complaint]

    return connect
