"""Live commands to one device, and its answers."""

import queue
import secrets
import time
from contextlib import suppress
from typing import Any

import msgspec

from knownface.base.errors import RefusedError, UnreachableError
from knownface.client.pairing import refusal_reason
from knownface.commands.request import Progress, Reply, Request
from knownface.keys.envelope import Identity, digest
from knownface.mqtt.broker import Broker
from knownface.mqtt.messages import FRESH_S, Answer, Command, Roster, Stamp
from knownface.mqtt.topics import inbox, outbox, topic

TIMEOUT_S = 10.0
_RESEND_S = 2.0
_CANCEL_S = 3.0  # a running command reports at least once a second, and notices then


class Link:
    def __init__(self, broker: Broker, identity: Identity, device: str, key: bytes) -> None:
        self.broker, self.device, self.key = broker, device, key
        self.state: dict[str, Any] | None = None  # unsigned, so only a hint
        self.identity = identity
        self._stamp: tuple[float, Stamp] | None = None
        self._waiting: dict[bytes, queue.SimpleQueue[Answer]] = {}
        self._refusal = b""
        broker.subscribe(outbox(device, identity.id, "+"), self._receive)
        broker.subscribe(outbox(device, "refused"), lambda _, payload: self._refused(payload))
        broker.subscribe(topic(device, "state"), self._receive_state)

    @property
    def offline(self) -> bool:
        return self.state is not None and not self.state.get("online")

    def send(self, message: object, *place: str, retain: bool = False) -> None:
        self.broker.publish(inbox(self.device, *place), self.identity.seal(self.key, message), retain)

    def call(
        self, request: Request[Reply], progress: Progress = lambda _: None, greeting_s: float = TIMEOUT_S
    ) -> Reply:
        """Gives up when the request's patience runs out, or after `greeting_s` with no word from the device at all."""
        if not self._stamp or time.monotonic() - self._stamp[0] > FRESH_S / 2:
            self._exchange(None, progress, greeting_s)
        answer = self._exchange(request, progress, request.patience_s)
        if answer.stale:  # the device has restarted since the last command
            answer = self._exchange(request, progress, request.patience_s)
        if answer.reply is None:
            raise RefusedError(
                answer.error or "the command came too late, and nothing was changed; try again", answer.code
            )
        return request.read_reply(answer.reply)

    def _exchange(self, request: Request[Any] | None, progress: Progress, timeout_s: float) -> Answer:
        command = Command(secrets.token_bytes(16), self._stamp[1] if self._stamp else None, request)
        sealed = self.identity.seal(self.key, command)
        answers = self._waiting[command.id] = queue.SimpleQueue()
        deadline, resend_at, number = time.monotonic() + timeout_s, 0.0, -1
        try:
            while (now := time.monotonic()) < deadline:
                if now >= resend_at and number < 0:
                    self.broker.publish(inbox(self.device, "command"), sealed)
                    resend_at = now + _RESEND_S
                with suppress(queue.Empty):
                    if (answer := answers.get(timeout=0.2)).number > number:
                        number, deadline = answer.number, time.monotonic() + timeout_s
                        self._stamp = time.monotonic(), answer.stamp
                        if answer.progress is None:
                            return answer
                        progress(answer.progress)
                if request is None and digest(sealed).encode() in self._refusal:
                    raise RefusedError(refusal_reason(self._refusal))
                if request is None and self.offline and now > deadline - timeout_s + 1:
                    break
        except BaseException as reason:  # such as Ctrl-C, or a `progress` that raises because its caller has gone
            if request is None:
                raise
            self.send(Command(command.id, cancel=True), "command")
            if number < 0 or request.role != "admin":  # a login has a deadline, and nothing to confirm
                raise
            return self._await_cancel(command.id, reason)
        finally:
            del self._waiting[command.id]
        self._stamp = None
        raise UnreachableError(
            "no answer, so the command was not sent and nothing has changed; check that the device is online"
            if request is None
            else "the command was sent but not acknowledged, so it may or may not have been carried out; "
            "it is safe to repeat"
        )

    def _await_cancel(self, id: bytes, reason: BaseException) -> Answer:
        """Raises the reason once the device has stopped. If it was too late for that, the answer stands."""
        deadline = time.monotonic() + _CANCEL_S
        with suppress(queue.Empty):
            while (left_s := deadline - time.monotonic()) > 0:
                if (answer := self._waiting[id].get(timeout=left_s)).reply is not None:
                    return answer
                if answer.progress is None:
                    raise reason
        raise UnreachableError("the device did not confirm that it has stopped, so it may still carry the command out")

    def _receive(self, _topic: str, payload: bytes) -> None:
        with suppress(RefusedError):
            self._heard(self.identity.open(payload, Answer | Roster, self.key.__eq__)[1])

    def _heard(self, message: Answer | Roster) -> None:
        if isinstance(message, Answer) and (answers := self._waiting.get(message.id)):
            answers.put(message)

    def _refused(self, payload: bytes) -> None:
        self._refusal = payload

    def _receive_state(self, _topic: str, payload: bytes) -> None:
        with suppress(msgspec.DecodeError, RecursionError):
            self.state = msgspec.json.decode(payload, type=dict[str, Any])
