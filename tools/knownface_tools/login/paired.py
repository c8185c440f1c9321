"""A daemon on another device. Its answers count because it signed them, not because the broker delivered them."""

from pathlib import Path
from typing import Any

import msgspec

from knownface.base.errors import SettingsError
from knownface.base.files import Record
from knownface.base.state import DaemonEvent
from knownface.client.link import Link
from knownface.client.state import Companion
from knownface.commands.accounts import Login
from knownface.commands.request import Progress
from knownface.commands.table import AnyRequest
from knownface.keys.envelope import Identity
from knownface.keys.proofs import check_signature

_CONNECT_S = 2.0


class PairedDevice:
    def __init__(self, login: Login, account: str) -> None:
        state = Record(Path(login.pairing_file(account)), Companion).read()
        if login.device not in state.devices:
            raise SettingsError(f"{account} has no pairing; run: sudo knownface --device {login.device} login map")
        peer = state.devices[login.device]
        self._link = Link(peer.route.broker(), Identity(state.seed), login.device, peer.key)
        self._link.broker.start()

    def call(self, request: dict[str, Any], progress: Progress, timeout_s: float) -> dict[str, Any]:
        self._link.broker.wait(_CONNECT_S)
        reply = self._link.call(msgspec.convert(request, AnyRequest), progress, greeting_s=_CONNECT_S)
        if isinstance(reply, DaemonEvent):
            check_signature(reply, self._link.key)
        return dict(msgspec.to_builtins(reply))
