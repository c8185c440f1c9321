"""A Pi 5's header made of files, which this process and the ones that it starts take for the real one."""

import fcntl
import os
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

_FAKE = str(Path(__file__).with_name("fake_gpio"))


class Board:
    """A pin is "high" or "low" while driven, and else "pulled-up" or "pulled-down". It stays so when it is let go."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "gpiochip0").write_text("gpio-brcmstb@107d508500")
        self.plug_in()

    def plug_in(self, label="pinctrl-rp1"):
        (self.folder / "header").write_text(label)
        (self.folder / "header").rename(self.folder / "gpiochip15")

    def unplug(self):
        (self.folder / "gpiochip15").unlink()

    def press(self, pin):
        (self.folder / f"{pin}.pressed").touch()

    def history(self, pin):
        """Each mode that the pin was given, with its time.monotonic()."""
        path = self.folder / str(pin)
        lines = path.read_text().splitlines() if path.exists() else []
        return [(float(time), mode) for time, mode in map(str.split, lines)]

    def modes(self, pin):
        return [mode for _, mode in self.history(pin)]

    def is_high(self, pin):
        return self.modes(pin)[-1:] == ["high"]

    def pulses(self, pin):
        return self.modes(pin).count("high")

    @contextmanager
    def holding(self, pin):
        """Claim a pin as another program would, once it is free."""
        with (self.folder / str(pin)).open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield


@contextmanager
def fake_board(folder):
    paths = os.pathsep.join(filter(None, (_FAKE, os.environ.get("PYTHONPATH"))))
    with (
        mock.patch.dict(os.environ, FAKE_GPIO=str(folder), PYTHONPATH=paths),
        mock.patch.object(sys, "path", [_FAKE, *sys.path]),
    ):
        yield Board(folder)
