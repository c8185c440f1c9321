"""Requests about the keys that a device trusts."""

from typing import TYPE_CHECKING, Annotated

import msgspec
from msgspec import Meta

from knownface.base.errors import RefusedError
from knownface.base.messages import Role, Text
from knownface.base.times import when
from knownface.commands.request import Context, Request
from knownface.keys.records import MAX_LABEL, Paired

if TYPE_CHECKING:
    from knownface.keys.keyring import Keyring


class KeySummary(msgspec.Struct, frozen=True):
    key: str
    role: Role
    label: str
    paired_at: str
    this_computer: bool  # it is the key that asked


def _keyring(context: Context) -> "Keyring":
    from knownface.keys.keyring import Keyring  # every command loads this file, and few need libsodium

    return Keyring(context.store.home.folder)


def _summary(paired: Paired, context: Context) -> KeySummary:
    from knownface.keys.envelope import key_id

    key = key_id(paired.key)
    return KeySummary(key, paired.role, paired.label, when(paired.paired_at), key == context.caller.key)


class PairedKeys(msgspec.Struct, frozen=True):
    keys: list[KeySummary]


class ListKeys(Request[PairedKeys], frozen=True):
    def run(self, context: Context) -> PairedKeys:
        return PairedKeys([_summary(paired, context) for paired in _keyring(context).keys.paired])


class KeyChange(Request[KeySummary], frozen=True):
    def detail(self, reply: KeySummary) -> str:
        return f"key {reply.key} ({reply.label})"


class RevokeKey(KeyChange, frozen=True):
    key: Text  # its id or its label
    verb = "revoke"

    def run(self, context: Context) -> KeySummary:
        return _summary(_keyring(context).revoke(self.key), context)


class LabelKey(KeyChange, frozen=True):
    key: Text
    label: Annotated[str, Meta(max_length=MAX_LABEL)]
    verb = "label"

    def run(self, context: Context) -> KeySummary:
        return _summary(_keyring(context).relabel(self.key, self.label), context)


class Unpair(KeyChange, frozen=True):
    """Revoke the key that asks."""

    role = "workstation"
    verb = "unpair"

    def run(self, context: Context) -> KeySummary:
        if not context.caller.key:
            raise RefusedError("only a companion can unpair itself; use: knownface keys revoke KEY")
        return _summary(_keyring(context).revoke(context.caller.key), context)
