"""Requests about the keys that a device trusts."""

import msgspec

from knownface.base.messages import Role, Text
from knownface.base.times import when
from knownface.commands.request import Context, Done, Request


class KeySummary(msgspec.Struct, frozen=True):
    key: str
    role: Role
    label: str
    paired_at: str


class PairedKeys(msgspec.Struct, frozen=True):
    keys: list[KeySummary]


class ListKeys(Request[PairedKeys], frozen=True):
    def run(self, context: Context) -> PairedKeys:
        from knownface.keys.envelope import key_id  # every command loads this file, and few need libsodium
        from knownface.keys.keyring import Keyring

        paired = Keyring(context.store.home.folder).keys.paired
        return PairedKeys([KeySummary(key_id(one.key), one.role, one.label, when(one.paired_at)) for one in paired])


class RevokeKey(Request[Done], frozen=True):
    key: Text

    def run(self, context: Context) -> Done:
        from knownface.keys.keyring import Keyring

        Keyring(context.store.home.folder).revoke(self.key)
        return Done()
