"""Put a daemon together with its socket, its log and its broker."""

import logging
import signal
import sys
from contextlib import ExitStack, closing, suppress

import msgspec

from knownface.audit.journal import Journal
from knownface.base.errors import UnreachableError
from knownface.base.home import Home
from knownface.capture.source import open_source
from knownface.daemon.footprint import release_idle_pages, share_one_heap
from knownface.daemon.loop import Daemon
from knownface.daemon.serving import Serving
from knownface.gallery.store import Store
from knownface.ipc.control import ControlServer
from knownface.vision.models import open_models

_FIRST_CONNECTION_S = 2.0  # events are never queued, so give the broker a moment before making any


def run(home: Home, loop: bool, wait_for_camera: bool) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    # Through logging, which outlives a full disk or a closed pipe.
    events = logging.Logger("events")
    events.addHandler(logging.StreamHandler(sys.stdout))
    logging.raiseExceptions = False
    with ExitStack() as stack:
        share_one_heap()
        release_idle_pages()
        models = open_models(home.settings)
        release_idle_pages()
        source = stack.enter_context(closing(open_source(home.settings.camera, loop)))
        daemon = Daemon(Store(home), models, source, stack.enter_context(closing(Journal(home.folder))))
        daemon.on_event.append(lambda event: events.info("%s", msgspec.json.encode(event).decode()))
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(daemon, "stopping", True))
        serving = Serving(daemon)
        stack.enter_context(closing(ControlServer(home.socket, serving)))
        if home.settings.mqtt.broker:
            connect(daemon, serving, stack)
        daemon.run(wait_for_camera)


def connect(daemon: Daemon, serving: Serving, stack: ExitStack) -> None:
    from knownface.mqtt.broker import Broker
    from knownface.mqtt.endpoint import Endpoint
    from knownface.mqtt.home_assistant import HomeAssistant
    from knownface.mqtt.publisher import Publisher

    settings = daemon.store.home.settings
    broker = stack.enter_context(closing(Broker.of(settings.mqtt)))
    publisher = stack.enter_context(closing(Publisher(broker, settings.device_id)))
    endpoint = stack.enter_context(closing(Endpoint(broker, daemon.store, daemon.boot, serving)))
    daemon.on_event.append(publisher.event)
    daemon.on_state.append(publisher.state)
    daemon.fault_sources += [lambda: endpoint.fault, broker.complaint]
    if settings.mqtt.home_assistant:
        daemon.on_gallery.append(HomeAssistant(broker, settings.device_id, publisher.send_state).update)
    broker.start()
    with suppress(UnreachableError):
        broker.wait(_FIRST_CONNECTION_S)
