"""Where the settings, gallery, keys and models live."""

import os
import re
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from knownface.base import socket_path
from knownface.base.errors import SettingsError, StorageError
from knownface.base.files import locked, write_atomically
from knownface.base.settings import Settings, read_toml, validate

SYSTEM_HOME = Path(socket_path.SYSTEM_HOME)
SYSTEM_MODELS = Path("/opt/knownface/models")


def user_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("knownface", appauthor=False)


def models_folder() -> Path:
    if chosen := os.environ.get("KNOWNFACE_MODELS"):
        return Path(chosen).expanduser()
    return SYSTEM_MODELS if SYSTEM_HOME.exists() else user_folder() / "models"


def home_folder() -> Path:
    if chosen := os.environ.get("KNOWNFACE_HOME"):
        return Path(chosen).expanduser().absolute()
    return SYSTEM_HOME if SYSTEM_HOME.exists() else user_folder()


def companion_folder() -> Path:
    """Pairings belong to the person who made them, even on a computer with a system installation."""
    folder = home_folder() if os.environ.get("KNOWNFACE_HOME") else user_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@dataclass(frozen=True)
class Home:
    folder: Path
    settings: Settings

    @property
    def config(self) -> Path:
        return self.folder / "config.toml"

    @property
    def socket(self) -> str:
        return socket_path.socket_path(str(self.folder))

    @classmethod
    def open(cls, folder: Path | None = None, first_settings: dict[str, Any] | None = None) -> "Home":
        """Open a home, making it on first use."""
        folder = folder or home_folder()
        config = folder / "config.toml"
        try:
            if not config.exists():
                _create(config, first_settings or {})
            settings = validate({"device_id": _host_id()} | read_toml(config), Settings, config)
        except PermissionError:
            raise StorageError(f"{folder} belongs to another user; run this command with sudo") from None
        except OSError as error:
            raise SettingsError(f"cannot use {config}: {error.strerror}; point KNOWNFACE_HOME at a folder") from None
        ca_file = settings.mqtt.ca_file and str(folder / os.path.expanduser(settings.mqtt.ca_file))
        return cls(folder, replace(settings, mqtt=replace(settings.mqtt, ca_file=ca_file)))


def _host_id() -> str:
    return re.sub(r"[^a-z0-9]+", "-", socket.gethostname().partition(".")[0].lower()).strip("-")[:48] or "knownface"


def _create(config: Path, first_settings: dict[str, Any]) -> None:
    settings = validate({"device_id": _host_id()} | first_settings, Settings, "cannot make a home")
    text = (
        f'profile = "{settings.profile}"\ndevice_id = "{settings.device_id}"\n\n'
        f"[gallery]\ncapacity = {settings.gallery.capacity}\n"
    )
    config.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(config.parent):
        if not config.exists():
            write_atomically(config, text.encode())
