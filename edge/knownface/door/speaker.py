"""Spoken prompts, through ALSA's aplay.

Each recording in sounds/ is `espeak-ng -v en-us -s 190 -z -w KIND.wav WORDS`.
"""

import os
import subprocess
from pathlib import Path

from knownface.base.errors import UnreachableError
from knownface.base.events import Event

_SOUNDS = Path(__file__).with_name("sounds")
_TURNS = ("left", "right")
_LONGEST_S = 3.0


class Speaker:
    def __init__(self, device: str) -> None:
        self.fault: str | None = None
        self._device = device
        self._player: subprocess.Popen[str] | None = None
        self._saying = ""

    def step(self, events: list[Event]) -> str | None:
        """Speaks of the latest event that has words, and gives the prompt that has just reached the person.

        A request to turn counts from its start. Any other must have played to its end, which shows that sound works.
        """
        kinds = [event.prompt or event.type for event in events if event.type in ("prompt", "verified")]
        if kinds:
            self._say(kinds[-1])
            return self._saying if self._player and self._saying in _TURNS else None
        return self._saying if self._player and self._player.poll() is not None and self._finish() else None

    def deliver(self, prompt: str) -> None:
        """Returns once the prompt has reached the person, in the same sense."""
        self._say(prompt)
        if not (self._player and (prompt in _TURNS or self._finish())):
            raise UnreachableError(self.fault)

    def close(self) -> None:
        if self._player:
            self._player.kill()
            self._player.communicate()
        self._player = None

    def _say(self, kind: str) -> None:
        self.close()
        self._saying = kind
        command = ["aplay", "--quiet", f"--device={self._device}", os.fspath(_SOUNDS / f"{kind}.wav")]
        try:
            self._player = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
            )
        except OSError as error:
            self.fault = f"cannot run aplay for the spoken prompts ({error.strerror}); install alsa-utils"

    def _finish(self) -> bool:
        assert self._player
        try:
            complaint = self._player.communicate(timeout=_LONGEST_S)[1].strip().rpartition(": ")[2]
        except subprocess.TimeoutExpired:
            complaint = "it hangs"
        played = self._player.returncode == 0
        self.close()
        self.fault = None if played else f"cannot play sound on {self._device} ({complaint}); see: aplay -L"
        return played
