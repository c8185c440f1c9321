"""Changes keys in a config.toml, and leaves its comments and everything else as they are."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
import tomlkit

from knownface.base.errors import SettingsError
from knownface.base.files import locked, write_atomically
from knownface.base.settings import Settings, read_toml, validate


def edit_settings(config: Path, section: str, changes: Mapping[str, object]) -> None:
    values = msgspec.json.decode(msgspec.json.encode(changes))  # with lists, as TOML has them
    with locked(config.parent):
        table = read_toml(config)
        validate(table, Settings, config)
        wanted = table | {section: table.get(section, {}) | values}
        validate(wanted, Settings, config)
        with suppress(tomlkit.exceptions.TOMLKitError, tomllib.TOMLDecodeError):
            document = tomlkit.parse(config.read_bytes().decode("utf-8-sig"))
            document.setdefault(section, tomlkit.table())
            for key, value in values.items():
                document[section][key] = value
            if tomllib.loads(text := tomlkit.dumps(document)) == wanted:
                write_atomically(config.resolve(), text.encode(), mode=config.stat().st_mode & 0o777)
                return
    raise SettingsError(f"cannot edit {config} safely; put its {section} keys under a plain [{section}] heading")
