"""agent.toml: one user's choices for their desktop."""

from pathlib import Path
from typing import Annotated

import msgspec
import platformdirs
from msgspec import Meta

from knownface.base.settings import Section, read_toml, validate


class Commands(Section, frozen=True):
    """Each is a program and its arguments. No shell reads them."""

    arrive: list[str] = msgspec.field(default_factory=list)
    leave: list[str] = msgspec.field(default_factory=list)


class AgentSettings(Section, frozen=True):
    lock_after_s: Annotated[float, Meta(ge=3, le=3600)] = 15.0
    unlock: bool = True
    sound: bool = False  # speak the prompts too
    people: dict[str, Commands] = msgspec.field(default_factory=dict)


def read_agent_settings(given: Path | None = None) -> AgentSettings:
    path = given or platformdirs.user_config_path("knownface") / "agent.toml"
    return validate(read_toml(path) if given or path.exists() else {}, AgentSettings, path)
