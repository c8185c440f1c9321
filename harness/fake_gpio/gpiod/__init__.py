"""Stands in for libgpiod, with the files of a harness.board.Board for a kernel. checks/booted.sh runs the real ones."""

import errno
import fcntl
import os
import time
from contextlib import AbstractContextManager
from pathlib import Path
from types import SimpleNamespace

from gpiod.line import Bias, Direction, Value


def _chip(path):
    return Path(os.environ["FAKE_GPIO"], Path(path).name)


def is_gpiochip_device(path):
    return _chip(path).exists()


class LineSettings:
    def __init__(self, direction, edge_detection=None, bias=None, *, debounce_period=None, output_value=None):
        if direction is Direction.OUTPUT:
            self.mode = "high" if output_value is Value.ACTIVE else "low"
        else:
            self.mode = "pulled-up" if bias is Bias.PULL_UP else "pulled-down"


class Chip(AbstractContextManager):
    def __init__(self, path):
        self._file = _chip(path)

    def __exit__(self, *_):
        pass

    def get_info(self):
        return SimpleNamespace(label=self._file.read_text())

    def request_lines(self, config, consumer):
        return LineRequest(self._file, config)


class LineRequest:
    def __init__(self, chip, config):
        (pin,) = config
        self._chip, self._pressed = chip, chip.with_name(f"{pin}.pressed")
        self._history = chip.with_name(str(pin)).open("a", buffering=1)
        try:
            fcntl.flock(self._history, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.release()
            raise OSError(errno.EBUSY, os.strerror(errno.EBUSY)) from None
        self.reconfigure_lines(config)

    def get_value(self, pin):
        if not self._chip.exists():
            raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))

    def reconfigure_lines(self, config):
        ((pin, settings),) = config.items()
        self.get_value(pin)
        self._history.write(f"{time.monotonic()} {settings.mode}\n")

    def wait_edge_events(self, timeout):
        return self._pressed.exists()

    def read_edge_events(self):
        self._pressed.unlink()
        return ["falling"]

    def release(self):
        self._history.close()
