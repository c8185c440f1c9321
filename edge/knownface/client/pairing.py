"""Pairing codes: DEVICE.BASE32 of a 128-bit secret, a hash of the broker's certificate, and a check for typos."""

import base64
import binascii
import hashlib
import platform
import queue
import secrets
import socket
import ssl
import time
import zlib
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from nacl.exceptions import CryptoError

from knownface.base.address import Address
from knownface.base.errors import RefusedError, UnreachableError
from knownface.base.settings import DeviceId
from knownface.client.state import Peer, Route, companion_file
from knownface.keys.envelope import Identity, decode, digest
from knownface.keys.keyring import PairReply, PairRequest, pairing_box
from knownface.keys.records import MAX_LABEL
from knownface.mqtt.topics import inbox, outbox

_TIMEOUT_S = 10.0


@dataclass(frozen=True)
class Code:
    device: str
    secret: bytes
    certificate: bytes  # empty for a broker without TLS

    def __str__(self) -> str:
        body = self.secret + self.certificate
        check = zlib.crc32(self.device.encode() + body).to_bytes(4)[1:]
        return f"{self.device}.{base64.b32encode(body + check).decode().rstrip('=')}"

    @classmethod
    def parse(cls, text: str) -> "Code":
        device, _, letters = "".join(text.split()).partition(".")
        with suppress(binascii.Error, ValueError):
            data = base64.b32decode(letters + "=" * (-len(letters) % 8), casefold=True)
            code = cls(msgspec.convert(device, DeviceId), data[:16], data[16:-3])
            if len(data) in (19, 35) and str(code) == f"{device}.{letters.upper()}":
                return code
        raise RefusedError("that is not a whole pairing code; copy it again from: knownface pairing-code")


def fingerprint(certificate: bytes) -> bytes:
    return hashlib.sha256(certificate).digest()[:16]


def broker_certificate(address: Address, context: ssl.SSLContext) -> bytes:
    try:
        with (
            socket.create_connection((address.host, address.port), _TIMEOUT_S) as plain,
            context.wrap_socket(plain, server_hostname=address.host) as connection,
        ):
            return connection.getpeercert(binary_form=True) or b""
    except OSError as error:
        raise UnreachableError(f"no TLS connection to {address}: {error}; check the broker and its address") from None


def pair(folder: Path, code: Code, address: Address, label: str | None = None) -> Peer:
    label = platform.node()[:MAX_LABEL] if label is None else label
    if len(label) > MAX_LABEL:
        raise RefusedError(f"a label has at most {MAX_LABEL} characters; shorten it")
    route = _pinned_route(code, address)
    file = companion_file(folder)
    with file.edit() as state:
        state.seed = state.seed or secrets.token_bytes(32)
    seeds = {Identity(seed).public: seed for seed in (state.seed_for(code.device), secrets.token_bytes(32))}
    usual, spare = seeds
    reply = _exchange(code, route, PairRequest(usual, spare, label))
    if address.tls:
        # Where the device's authority vouches for this address too, a renewed certificate needs no new pairing.
        with suppress(UnreachableError, ssl.SSLError):
            broker_certificate(address, Route(address, reply.ca).tls())
            route = Route(address, reply.ca)
    with file.edit() as state:
        return state.paired(code.device, Peer(reply.key, reply.role, route, seed=seeds[reply.requester]))


def _pinned_route(code: Code, address: Address) -> Route:
    """The broker's certificate is checked against the code before any password goes to it."""
    if not address.tls:
        if code.certificate:
            raise RefusedError("the device reaches its broker over TLS; give an mqtts:// address")
        return Route(address)
    if not code.certificate:
        return Route(address)
    unchecked = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
    certificate = broker_certificate(address, unchecked)
    if fingerprint(certificate) != code.certificate:
        raise RefusedError(f"{address} is not the device's broker (its certificate differs); check the address")
    return Route(address, ssl.DER_cert_to_PEM_cert(certificate), pinned=True)


def _exchange(code: Code, route: Route, asked: PairRequest) -> PairReply:
    box, heard = pairing_box(code.secret), queue.SimpleQueue[bytes]()
    request = bytes(box.encrypt(msgspec.msgpack.encode(asked)))
    with closing(route.broker()) as broker:
        for kind in ("paired", "refused"):
            broker.subscribe(outbox(code.device, kind), lambda _, payload: heard.put(payload))
        broker.start()
        broker.wait(_TIMEOUT_S)
        broker.publish(inbox(code.device, "pair"), request)
        deadline = time.monotonic() + _TIMEOUT_S
        with suppress(queue.Empty):
            while (left_s := deadline - time.monotonic()) > 0:
                payload = heard.get(timeout=left_s)
                if digest(request).encode() in payload:
                    raise RefusedError(refusal_reason(payload))
                with suppress(CryptoError, RefusedError):
                    reply: PairReply = decode(box.decrypt(payload), PairReply)
                    if reply.requester in (asked.key, asked.spare):
                        return reply
    raise UnreachableError(
        f"{code.device} did not answer, so this computer is not paired and the code may be used up; "
        "check that knownfaced runs on this broker, and make a new code"
    )


def refusal_reason(payload: bytes) -> str:
    """Refusals are not signed, so they are only ever shown, as plain text."""
    with suppress(msgspec.DecodeError):
        reason = msgspec.json.decode(payload, type=dict[str, str]).get("reason", "")
        return "".join(filter(str.isprintable, reason[:200]))
    return "refused"
