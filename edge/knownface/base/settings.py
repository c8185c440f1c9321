"""config.toml. docs/configuration.md describes each key."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Meta

from knownface.base.errors import SettingsError

MAX_PEOPLE = 1000
_MAX_BYTES = 64 * 1024

ProfileName = Literal["standard", "paper"]
Strictness = Literal["normal", "strict", "strictest"]
Decision = Literal["threshold", "largest", "vote", "average", "mix"]
ProofMode = Literal["challenge", "turn"]
Pin = Annotated[int, Meta(ge=2, le=27)]  # BCM numbering
DeviceId = Annotated[str, Meta(pattern=r"^(?!all\Z)[A-Za-z0-9][A-Za-z0-9_-]{0,47}\Z")]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


_S = TypeVar("_S", bound=Section)


class CameraSettings(Section, frozen=True):
    source: str = ""
    rotation: Literal[0, 90, 180, 270] = 0
    zoom: Annotated[float, Meta(ge=1, le=8)] = 1.0
    tuning: str = ""
    on_demand: bool = False


class GallerySettings(Section, frozen=True):
    capacity: Annotated[int, Meta(ge=1, le=MAX_PEOPLE)] = 100
    samples: Annotated[int, Meta(ge=4, le=64)] = 32


class MqttSettings(Section, frozen=True):
    broker: str = ""
    username: str = ""
    password: str = ""
    ca_file: str = ""
    home_assistant: bool = True


class DoorSettings(Section, frozen=True):
    relay_pin: Pin | None = None
    active_high: bool = True
    pulse_s: Annotated[float, Meta(ge=0.1, le=30)] = 3.0
    button_pin: Pin | None = None
    trust_clock: bool = False


class PromptSettings(Section, frozen=True):
    left_pin: Pin | None = None
    right_pin: Pin | None = None
    screen: bool = False
    on_arrival: bool = False


class PaperSettings(Section, frozen=True):
    """The variants of the two papers."""

    skin_check: bool = True
    motion_check: bool = True
    undo_rotation: bool = True
    align_eyes: bool = True
    binarisation: Literal["global", "local"] = "global"
    gradients: bool = True
    face_px: Annotated[int, Meta(ge=24, le=32)] = 24
    shift_rows: Annotated[int, Meta(ge=-4, le=4)] = 0
    trim: bool = False
    space: Literal["bits", "fourier"] = "bits"
    void_neurons: Annotated[int, Meta(ge=0, le=100)] = 0
    carry_outcome: bool = False
    damping: Annotated[float, Meta(ge=0, le=1)] = 0.1
    decision: Decision = "mix"


class Settings(Section, frozen=True):
    profile: ProfileName = "standard"
    device_id: DeviceId = "knownface"
    strictness: Strictness = "normal"
    proof: ProofMode = "challenge"
    camera: CameraSettings = CameraSettings()
    gallery: GallerySettings = GallerySettings()
    mqtt: MqttSettings = MqttSettings()
    door: DoorSettings = DoorSettings()
    prompts: PromptSettings = PromptSettings()
    paper: PaperSettings = PaperSettings()

    def __post_init__(self) -> None:
        door, leds = self.door, (self.prompts.left_pin, self.prompts.right_pin)
        pins = [pin for pin in (door.relay_pin, door.button_pin, *leds) if pin is not None]
        if len(set(pins)) < len(pins):
            raise ValueError("one GPIO pin is used twice; give each part its own")
        if leds.count(None) == 1:
            raise ValueError("prompts need both prompts.left_pin and prompts.right_pin; set the other")
        if door.relay_pin is None:
            if door.button_pin is not None:
                raise ValueError("door.button_pin has no door to open; set door.relay_pin")
        elif self.profile == "paper":
            raise ValueError("the paper profile never opens a door; use a standard home, or drop door.relay_pin")
        elif self.proof == "challenge" and None in leds and not self.prompts.screen:
            raise ValueError(
                "the door's challenge has no way to show its prompts; "
                "set prompts.left_pin and prompts.right_pin, or prompts.screen = true for a kiosk"
            )


def read_toml(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise SettingsError(f"{path} is over {_MAX_BYTES // 1024} KiB; keep only settings in it")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise SettingsError(f"{path} is not UTF-8 text; save it again as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid TOML: {error}; correct that line") from None


def validate(table: dict[str, Any], kind: type[_S], origin: object) -> _S:
    """Check a parsed file against its settings class; `origin` names the file in errors."""
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise SettingsError(f"{origin}: {_explain(str(error), kind)}") from None


def _explain(problem: str, kind: Any) -> str:
    """Reword msgspec's complaint with the key's name, and what would be accepted there."""
    problem, _, place = problem.partition(" - at `$")
    keys = re.findall(r"\.(\w+)", place)
    for key in keys:
        if isinstance(kind, type) and issubclass(kind, Section):
            kind = next(field.type for field in msgspec.structs.fields(kind) if field.name == key)
    if unknown := re.match(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        known = ", ".join(getattr(kind, "__struct_fields__", ())) or "see docs/configuration.md"
        return f"unknown key {'.'.join([*keys, unknown[1]])!r}; the keys there are: {known}"
    if problem.startswith("Invalid enum"):
        problem = f"expected one of {', '.join(map(repr, get_args(kind)))}"
    elif kind == DeviceId:
        problem = "expected up to 48 ASCII letters, digits, '-' or '_', and not 'all'"
    return f"bad value for {'.'.join(keys)}: {problem[0].lower()}{problem[1:]}" if keys else problem
