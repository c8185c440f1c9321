"""The daemon as a process: its real camera, pins and clock, its output, and how it ends."""

import ctypes
import logging
import signal
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress

import msgspec

from knownface.base.errors import KnownfaceError
from knownface.base.home import Home
from knownface.capture.source import open_source
from knownface.daemon.assembly import assemble
from knownface.daemon.output import Output
from knownface.door.parts import open_parts

_M_ARENA_MAX = -8


def run(home: Home, loop: bool, wait_for_camera: bool) -> None:
    _share_one_heap()
    failed: list[str] = []
    stopping = threading.Event()

    def worker_failed(failure: threading.ExceptHookArgs) -> None:
        failed.append(failure.thread.name if failure.thread else "a thread")
        logging.error("%s failed", failed[-1], exc_info=failure.exc_value)
        stopping.set()

    # A worker that cannot recover ends the process, so that systemd starts a whole one again.
    threading.excepthook = worker_failed
    with ExitStack() as stack:
        out = stack.enter_context(closing(Output(1, "standard output")))
        err = stack.enter_context(closing(Output(2, "standard error")))
        logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[logging.StreamHandler(err)])
        source = stack.enter_context(closing(open_source(home.settings.camera, loop)))
        daemon = stack.enter_context(assemble(home, source, open_parts(home.settings), time.monotonic))
        daemon.reporter.on_event.append(lambda event: out.write(msgspec.json.encode(event).decode() + "\n"))
        daemon.reporter.fault_sources += [out.fault, err.fault]
        daemon.on_gallery.append(lambda _: _give_memory_back())
        _give_memory_back()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopping.set())
        daemon.run(wait_for_camera, stopping)
    if failed:
        raise KnownfaceError(f"the {failed[0]} thread failed, for the reason above; start the daemon again")


def _share_one_heap() -> None:
    """glibc gives each thread a heap of its own, and what a passing thread frees there stays with it."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _give_memory_back() -> None:
    """glibc keeps what has been freed in the middle of its heap, and loading a gallery frees a lot."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
