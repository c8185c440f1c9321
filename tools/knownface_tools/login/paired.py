"""A witness on another device. Its answers count because it signed them, not because the broker delivered them."""

from pathlib import Path
from typing import Any

import msgspec

from knownface.errors import SettingsError
from knownface.files import Record
from knownface.remote.envelope import Identity
from knownface.remote.proofs import check_signature
from knownface.requests import Progress, Request
from knownface.service.accounts import Login
from knownface_tools.companion.link import Link
from knownface_tools.companion.state import Companion
from knownface_tools.login.witness import Witness

_CONNECT_S = 2.0


class PairedWitness(Witness):
    def __init__(self, login: Login, account: str) -> None:
        super().__init__(login, account)
        state = Record(Path(login.pairing_file(account)), Companion).read()
        if login.device not in state.devices:
            raise SettingsError(f"{account} has no pairing; run: sudo knownface --device {login.device} login map")
        peer = state.devices[login.device]
        self._link = Link(peer.route.broker(), Identity(state.seed), login.device, peer.key)
        self._link.broker.start()

    def _call(self, request: dict[str, Any], progress: Progress, timeout_s: float) -> dict[str, Any]:
        self._link.broker.wait(_CONNECT_S)
        reply = self._link.call(msgspec.convert(request, Request), progress, timeout_s, greeting_s=_CONNECT_S)
        if request["type"] == "Verify":
            check_signature(reply, self._link.key)
        return reply
