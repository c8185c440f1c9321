"""The booted machine's hardware, and the people in front of it. This runs on the machine, with no library."""

import itertools
import math
import os
import subprocess
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

RELAY, LEFT, RIGHT, BUTTON = 17, 23, 24, 27
CAMERA, VIVID = "/dev/video10", "/dev/video20"
PICTURES = Path("/pictures")
_CHIPS = Path("/sys/kernel/config/gpio-sim")
_SPEAKER = Path("/proc/asound/card0/pcm0p/sub0/status")
_FPS = 15
_DEGREES_A_FRAME = 3
_T = TypeVar("_T")


def sh(command: str, check: bool = True) -> str:
    """Gives both streams together."""
    result = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert result.returncode == 0 or not check, f"{command}\n{result.stdout}"
    return result.stdout.strip()


def until(condition: Callable[[], _T], timeout_s: float = 60, every_s: float = 0.25) -> _T:
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(every_s)
    return value


def plug_in_hardware() -> None:
    """The header is not the first chip, as on a Pi 5 with some kernels."""
    sh("modprobe gpio-sim && modprobe snd-dummy && modprobe v4l2loopback video_nr=10,11")
    sh("modprobe vivid node_types=1 vid_cap_nr=20 num_inputs=1 input_types=0")
    for name, label in ("other", "gpio-brcmstb"), ("header", "pinctrl-rp1"):
        (_CHIPS / name / "bank").mkdir(parents=True)
        (_CHIPS / name / "bank/label").write_text(label)
        (_CHIPS / name / "bank/num_lines").write_text("28")
        (_CHIPS / name / "live").write_text("1")
    sh("udevadm settle")


def switch_header(on: bool) -> None:
    (_CHIPS / "header/live").write_text(str(int(on)))
    _pin.cache_clear()


@cache
def _pin(number: int) -> Path:
    device, chip = ((_CHIPS / "header" / name).read_text().strip() for name in ("dev_name", "bank/chip_name"))
    return Path("/sys/devices/platform", device, chip, f"sim_gpio{number}")


def is_high(pin: int) -> bool:
    try:
        return (_pin(pin) / "value").read_text() == "1\n"
    except OSError:  # the chip is gone
        return False


def press_button() -> None:
    for pull in "pull-down", "pull-up":
        (_pin(BUTTON) / "pull").write_text(pull)
        time.sleep(0.1)


class Feed(threading.Thread):
    """Plays frames into a v4l2loopback device, which then offers this one format."""

    def __init__(self, device: str, code: str, frame: Callable[[], bytes]) -> None:
        super().__init__(daemon=True)
        self._frame, self._stopping = frame, threading.Event()
        sh(f"v4l2-ctl -d {device} -c keep_format=0")
        self._device = os.open(device, os.O_RDWR)
        sh(f"v4l2-ctl -d {device} --set-fmt-video-out 'width=320,height=240,pixelformat={code}'")
        os.write(self._device, frame())
        self.start()

    def run(self) -> None:
        while not self._stopping.wait(1 / _FPS - time.monotonic() % (1 / _FPS)):
            os.write(self._device, self._frame())
        os.close(self._device)

    def close(self) -> None:
        self._stopping.set()
        self.join()


class Doorstep:
    """Whoever stands at the camera. They see only the LEDs, and turn towards one that is lit alone.

    They turn slowly, as this machine has one slow core.
    """

    def __init__(self) -> None:
        self.who, self.looking_around, self.heard_sound = "nobody", False, False
        self._angle, self._takes = 0, itertools.cycle(range(8))
        self._seen = [0] * (_FPS // 4)
        self.lock = Lock()
        Feed(CAMERA, "YUYV", self._frame)

    def visit(self, who: str, patience_s: float = 25) -> bool:
        """Ring, follow the prompts and leave. Gives whether the door opened."""
        before, self.who = len(self.lock.pulses_s), who
        press_button()
        deadline = time.monotonic() + patience_s
        until(lambda: len(self.lock.pulses_s) > before or time.monotonic() > deadline)
        self.who = "nobody"
        time.sleep(3)
        return len(self.lock.pulses_s) > before

    def _frame(self) -> bytes:
        self._seen.append(45 * (is_high(LEFT) - is_high(RIGHT)))
        self.heard_sound |= "RUNNING" in _SPEAKER.read_text()
        goal, take = self._seen.pop(0), next(self._takes)
        if self.looking_around:
            goal = round(30 * math.sin(time.monotonic()))
        self._angle += max(-_DEGREES_A_FRAME, min(_DEGREES_A_FRAME, goal - self._angle))
        angle = 0 if self.who == "nobody" else 15 * round(self._angle / 15)
        return (PICTURES / f"{self.who}_{angle}_{take}").read_bytes()


class Lock(threading.Thread):
    """Times every pulse on the relay's pin."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.pulses_s: list[float] = []
        self.start()

    def run(self) -> None:
        while True:
            until(lambda: is_high(RELAY), math.inf, 0.02)
            opened_at = time.monotonic()
            until(lambda: not is_high(RELAY), math.inf, 0.005)
            self.pulses_s.append(time.monotonic() - opened_at)
