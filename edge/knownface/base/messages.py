"""Who asks something of a device, and the form of all that travels to and from one."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

Text = Annotated[str, Meta(max_length=400)]
PersonId = Annotated[str, Meta(pattern=r"^[0-9a-f]{16}\Z")]
Role = Literal["admin", "workstation"]


class Caller(msgspec.Struct, frozen=True):
    role: Role
    name: str  # goes on record with what they do
    uid: int | None = None  # on the local socket
    key: str | None = None  # its id, over MQTT

    @classmethod
    def local(cls, uid: int, admin: bool) -> "Caller":
        return cls("admin" if admin else "workstation", f"local user {uid}", uid)


class Message(msgspec.Struct, frozen=True, tag=True, forbid_unknown_fields=True):
    pass
