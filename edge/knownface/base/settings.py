"""config.toml. firmware_config/config.toml lists each key."""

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
Share = Annotated[float, Meta(ge=0, le=1)]
Mask = tuple[Share, Share, Share, Share]  # left, top, right and bottom, in the view
DeviceId = Annotated[str, Meta(pattern=r"^(?!all\Z)[A-Za-z0-9][A-Za-z0-9_-]{0,47}\Z")]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


_S = TypeVar("_S", bound=Section)


class CameraSettings(Section, frozen=True):
    source: str | Annotated[tuple[str, ...], Meta(min_length=1, max_length=8)] = ""  # a list is tried in order
    rotation: Literal[0, 90, 180, 270] = 0
    zoom: Annotated[float, Meta(ge=1, le=8)] = 1.0
    tuning: str = ""
    on_demand: bool = False
    mirrored: bool = False
    near: Annotated[float, Meta(ge=0, le=0.5)] = 0.08  # a face's width, as a share of the view's longer side
    masks: Annotated[tuple[Mask, ...], Meta(max_length=32)] = ()

    def __post_init__(self) -> None:
        if not all(left < right and top < bottom for left, top, right, bottom in self.masks):
            raise ValueError(
                "a mask is [left, top, right, bottom], as shares of the picture from 0 to 1, such as [0, 0.7, 1, 1]"
            )

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.source,) if isinstance(self.source, str) else self.source


class GallerySettings(Section, frozen=True):
    capacity: Annotated[int, Meta(ge=1, le=MAX_PEOPLE)] = 100
    samples: Annotated[int, Meta(ge=4, le=64)] = 32
    learn: bool = True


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
    remote_open: bool = False


class PromptSettings(Section, frozen=True):
    left_pin: Pin | None = None
    right_pin: Pin | None = None
    screen: bool = False
    on_arrival: bool = False
    sound: str = ""  # an ALSA device

    @property
    def any(self) -> bool:
        """Whether the device has a way of its own to prompt."""
        return self.left_pin is not None or self.screen or bool(self.sound)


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
            if door.button_pin is not None or door.remote_open:
                key = "door.remote_open" if door.remote_open else "door.button_pin"
                raise ValueError(f"{key} has no door to open; set door.relay_pin")
        elif self.profile == "paper":
            raise ValueError("the paper profile never opens a door; use a standard home, or drop door.relay_pin")
        elif self.proof == "challenge" and not self.prompts.any:
            raise ValueError(
                "the door's challenge has no way to show its prompts; "
                "set prompts.left_pin and prompts.right_pin, prompts.sound for a loudspeaker, "
                "or prompts.screen = true for a kiosk"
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
