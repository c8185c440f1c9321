"""The request for proof that a person is there, and those that go with it at a login."""

from contextlib import closing
from typing import Annotated

from msgspec import Meta

from knownface.audit.entries import Entry
from knownface.base.errors import RefusedError
from knownface.base.events import Event
from knownface.base.messages import Text
from knownface.base.state import DaemonEvent
from knownface.commands.handle import LoopState
from knownface.commands.request import Context, Done, Request
from knownface.gallery import names
from knownface.proof.request import Display, ProofRequest

_SHOW_UP_S = 3.0  # of video. With no sign of the person by then, the answer is no
_HURRIED_S = 0.6  # a camera that was on already has had its time to recognise them

Nonce = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{16,64}\Z")]


class Verify(Request[DaemonEvent], frozen=True):
    """The reply is the signed `verified` event. Anything less is an error."""

    who: Text
    nonce: Nonce
    timeout_s: Annotated[float, Meta(gt=0, le=30)] = 12.0
    challenge: bool = False  # even where the device is content with a turn
    at_screen: bool = False  # for a login or lock screen, so that `LoggedIn` takes a failure back
    hurried: bool = False  # a password prompt waits behind this, so give up early
    display: Display = "instant"  # how the caller shows prompts; see `Shown`
    role = "workstation"
    patience_s = 60.0
    needs_daemon = True
    one_device = "proof comes from one device"

    def is_open_to(self, person: str | None) -> bool:
        return person == self.who

    def run(self, context: Context) -> DaemonEvent:
        daemon = context.daemon
        if not (people := names.matching(daemon.snapshot.people, self.who)):
            raise names.unknown(self.who)
        if people[0] == self.who and context.store.read().find(self.who).login_held:  # a login asks by id
            raise RefusedError("this face came from a backup or another device; map it again, or restore with --logins")
        mode = "challenge" if self.challenge else context.store.home.settings.proof
        until = daemon.snapshot.t + self.timeout_s
        wanted = ProofRequest(people[0], mode, until, self.nonce, at_screen=self.at_screen, display=self.display)

        def ask(loop: LoopState) -> None:
            if not wanted.can_prompt(loop.access.prover.outlets):
                raise RefusedError("no prompt could reach you, so none was given; use the password")
            if any(other.nonce and not other.cancelled for other in loop.access.prover.requests):
                raise RefusedError("another proof is being asked for; try again in a moment")
            loop.access.prover.ask(wanted)

        def conclude(loop: LoopState) -> str | None:
            """Stops the prompts if they still run, logs the outcome, and gives the reason for a refusal."""
            loop.access.prover.cancel(wanted)
            refusal = None if wanted.proof else wanted.refusal or "not recognised"
            outcome, reason = ("refused", "no_proof") if refusal else ("verified", None)
            loop.audit.record(Entry(outcome, wanted.person, refusal or "", context.caller.name, reason))
            return refusal

        daemon.send(ask)
        try:
            _pass_prompts_on(wanted, context, self.hurried)
        finally:
            refusal = daemon.send(conclude)
        if refusal:
            raise RefusedError(f"not verified: {refusal}")
        return next(event for event in reversed(daemon.snapshot.events) if event.nonce == self.nonce)


class Shown(Request[Done], frozen=True):
    """A prompt of a running `Verify` has just reached the person. Only its caller knows the nonce."""

    nonce: Nonce
    prompt: Text
    role = "workstation"
    patience_s = 2.0
    needs_daemon = True

    def run(self, context: Context) -> Done:
        context.daemon.post(lambda loop: loop.access.prover.confirm(self.nonce, self.prompt, loop.t))
        return Done()


class Showing(Request[Done], frozen=True):
    """A kiosk's page is in view. It says so before it shows anything new, and otherwise every second."""

    kind: Text  # of its picture, which for a prompt is the prompt's own
    patience_s = 2.0
    needs_daemon = True

    def run(self, context: Context) -> Done:
        context.daemon.post(lambda loop: loop.access.prompts.page_shows(self.kind, loop.t))
        return Done()


class LoggedIn(Request[Done], frozen=True):
    """The person has got in another way, such as by password, which takes their failed challenges back.

    On anyone's word but an administrator's, that is only a few, and only those at a screen.
    """

    who: Text  # an id
    at_screen: bool = True  # only those at a screen
    role = "workstation"
    patience_s = 2.0
    needs_daemon = True

    def is_open_to(self, person: str | None) -> bool:
        return person == self.who

    def run(self, context: Context) -> Done:
        trusted = context.caller.role == "admin"
        context.daemon.send(lambda loop: loop.access.prover.forgive(self.who, self.at_screen, trusted))
        return Done()


def _pass_prompts_on(wanted: ProofRequest, context: Context, hurried: bool) -> None:
    """Until the proof ends, the person fails to show up, or a hurried caller has had one try."""

    def look(loop: LoopState) -> tuple[list[Event], bool, bool]:
        return list(wanted.events), wanted not in loop.access.prover.requests, loop.picture is not None

    told, seen_at = 0, None
    show_up_s = _HURRIED_S if hurried and context.daemon.snapshot.state.camera == "ok" else _SHOW_UP_S
    with closing(context.daemon.watch(look)) as steps:
        for events, ended, filming in steps:
            now = context.daemon.snapshot
            if (seen_at is None and filming) or wanted.person in now.state.present_ids:
                seen_at = now.t
            for event in events[told:]:
                if event.type == "prompt":
                    context.progress({"prompt": event.prompt, "text": event.text})
            told = len(events)
            prompts = [event.prompt for event in events]
            tried = prompts[-1:] == ["failed"] and ("left" in prompts or "right" in prompts)
            if ended or (hurried and tried) or (seen_at is not None and now.t - seen_at > show_up_s):
                return
