"""Everything that the kiosk can say. An owner's kiosk.toml replaces any of it, for another language."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta

from knownface.base.errors import SettingsError
from knownface.base.settings import Section, read_toml, validate

Line = Annotated[str, Meta(min_length=1, max_length=200)]


class Words(Section, frozen=True):
    language: Line = "en"
    look: Line = "Look at the camera"
    hello: Line = "Hello"
    welcome: Line = "Welcome"
    sorry: Line = "Sorry"
    # Prompts.
    closer: Line = "Come closer"
    front: Line = "Look at the camera"
    left: Line = "Turn your head left"
    right: Line = "Turn your head right"
    turn: Line = "Turn your head slowly to one side, then to the other"
    press_button: Line = "Press the button"
    retry: Line = "Stay here to try again in {seconds} s"
    opened: Line = "To open the door again, step away and come back"
    # Refusals, by the door's own codes.
    stranger: Line = "Your face is not recognised"
    no_rule: Line = "You are not allowed in here"
    not_started: Line = "Your access has not begun yet"
    expired: Line = "Your access has ended"
    out_of_hours: Line = "You are not allowed in at this time"
    clock_not_set: Line = "The door does not know the time, so it cannot let you in"
    locked_out: Line = "Too many failed tries"
    no_proof: Line = "That did not work"
    fault: Line = "The door is out of order"
    # Why a try failed, by the proof's own codes.
    out_of_view: Line = "Your face went out of view"
    moved_away: Line = "You moved away"
    out_of_time: Line = "The time ran out"
    not_sure: Line = "You were not recognised clearly enough. If that keeps happening, ask to be enrolled again"
    poor_view: Line = "The camera cannot see you clearly. Add light, or come closer"
    poor_samples: Line = "Your enrolled pictures are unclear. Ask to be enrolled again"
    not_shown: Line = "The prompt could not be shown"
    no_picture: Line = "The camera gave no picture"
    not_still: Line = "Look back at the camera after each turn, and hold still"
    too_soon: Line = "You turned before the arrow"
    no_turn: Line = "Follow the arrow with one smooth turn of your head"
    wrong_way: Line = "You turned the other way"
    too_fast: Line = "Turn more slowly"
    too_slow: Line = "This device is too slow to check you"
    # The state of things.
    starting: Line = "Starting"
    paused: Line = "The camera is paused"
    asleep: Line = "The camera is off until it is needed"
    no_camera: Line = "The camera is not working"
    no_daemon: Line = "Face recognition is not running"
    reconnecting: Line = "The screen is reconnecting"


def read_words(path: Path) -> Words:
    try:
        return validate(read_toml(path), Words, path)
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}; check the path and its permissions") from None
