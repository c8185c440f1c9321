"""The request for proof that a person is there."""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from knownface.audit.entries import Entry
from knownface.base.errors import RefusedError
from knownface.base.events import Event
from knownface.base.messages import Text
from knownface.base.state import DaemonEvent
from knownface.commands.handle import LoopState
from knownface.commands.request import Context, Request
from knownface.gallery import names

if TYPE_CHECKING:
    from knownface.proof.prover import ProofRequest

_SHOW_UP_S = 3.0  # of video. With no sign of the person by then, a login should move on to the password


class Verify(Request[DaemonEvent], frozen=True):
    """The reply is the signed `verified` event. Anything less is an error."""

    who: Text
    nonce: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{16,64}\Z")]
    timeout_s: Annotated[float, Meta(gt=0, le=30)] = 12.0
    challenge: bool = False  # even where the device is content with a turn
    role = "workstation"
    patience_s = 60.0
    needs_daemon = True
    one_device = "proof comes from one device"

    def is_open_to(self, person: str | None) -> bool:
        return person == self.who

    def run(self, context: Context) -> DaemonEvent:
        from knownface.proof.prover import ProofRequest

        daemon = context.daemon
        if not (people := names.matching(daemon.snapshot.people, self.who)):
            raise names.unknown(self.who)
        mode = "challenge" if self.challenge else context.store.home.settings.proof
        wanted = ProofRequest(people[0], mode, daemon.snapshot.t + self.timeout_s, self.nonce)

        def ask(loop: LoopState) -> None:
            if any(other.nonce for other in loop.access.prover.requests):
                raise RefusedError("another proof is being asked for; try again in a moment")
            loop.access.prover.ask(wanted)

        def conclude(loop: LoopState) -> str | None:
            """Stops the prompts if they still run, logs the outcome, and gives the reason for a refusal."""
            loop.access.prover.cancel(wanted)
            refusal = None if wanted.proof else wanted.refusal or "not recognised"
            outcome = "refused" if refusal else "verified"
            loop.audit.record(Entry(outcome, wanted.person, refusal or "", context.caller.name))
            return refusal

        daemon.send(ask)
        try:
            _pass_prompts_on(wanted, context)
        finally:
            refusal = daemon.send(conclude)
        if refusal:
            raise RefusedError(f"not verified: {refusal}")
        return next(event for event in reversed(daemon.snapshot.events) if event.nonce == self.nonce)


def _pass_prompts_on(wanted: "ProofRequest", context: Context) -> None:
    """Until the proof ends, or the person fails to show up."""

    def look(loop: LoopState) -> tuple[list[Event], bool, bool]:
        return list(wanted.events), wanted not in loop.access.prover.requests, loop.picture is not None

    told, seen_at = 0, None
    with closing(context.daemon.watch(look)) as steps:
        for events, ended, filming in steps:
            now = context.daemon.snapshot
            if (seen_at is None and filming) or wanted.person in now.state.present_ids:
                seen_at = now.t
            for event in events[told:]:
                if event.type == "prompt":
                    context.progress({"prompt": event.prompt, "text": event.text})
            told = len(events)
            if ended or (seen_at is not None and now.t - seen_at > _SHOW_UP_S):
                return
