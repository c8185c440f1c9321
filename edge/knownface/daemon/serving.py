"""A running daemon's answers to requests, from its socket or its broker. Each runs on its caller's thread."""

import base64
import time
from collections.abc import Generator
from contextlib import closing

import cv2

from knownface import __version__
from knownface.base.arrays import Image
from knownface.base.errors import RefusedError
from knownface.base.messages import Caller
from knownface.commands import requests
from knownface.commands.accounts import Login
from knownface.commands.operations import perform
from knownface.commands.requests import Progress, Reply, Request
from knownface.daemon.loop import Daemon, Report
from knownface.enrollment.collector import Collector
from knownface.enrollment.guide import Guide
from knownface.gallery import changes, names
from knownface.mqtt.address import Address
from knownface.proof.prover import ProofRequest

_SHOW_UP_S = 3.0  # of video. With no sign of the person by then, a login should move on to the password


class Serving:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._recent: list[Report] = []
        daemon.on_event.append(self._remember)

    def __call__(self, request: Request, caller: Caller, progress: Progress) -> Reply:
        authorise(request, caller)
        match request:
            case requests.Status():
                return self._status()
            case requests.Presence():
                return self._presence()
            case requests.Events():
                return self._events(request)
            case requests.Pause():
                self._daemon.paused_until = self._daemon.clock() + request.seconds
                return {}
            case requests.Snapshot():
                return self._snapshot()
            case requests.EnrollAtCamera():
                return self._enroll(request, caller, progress)
            case requests.Verify():
                return self._verify(request, caller, progress)
            case _:
                return perform(self._daemon.store, request, caller.name)

    def _remember(self, event: Report) -> None:
        self._recent = [*self._recent[-49:], event]

    def _events(self, request: requests.Events) -> Reply:
        """Waits a moment for one, so that a page can follow them without polling hard."""
        daemon = self._daemon
        after = request.after if request.boot == daemon.boot else None
        with daemon.stepped:
            if after is not None:
                daemon.stepped.wait_for(lambda: bool(self._recent) and self._recent[-1]["seq"] > after, 1.0)
            known = {None, *daemon.access.pipeline.recogniser.by_id}
            events = [e for e in self._recent if e["seq"] > (after or 0) and e.get("person") in known]
            last = self._recent[-1]["seq"] if self._recent else 0
            return {"boot": daemon.boot, "after": last, "events": events, "state": daemon.state}

    def _status(self) -> Reply:
        daemon, settings = self._daemon, self._daemon.store.home.settings
        return daemon.state | {
            "version": __version__,
            "profile": settings.profile,
            "proof": settings.proof,
            "people": len(daemon.access.pipeline.recogniser.people),
            "capacity": settings.gallery.capacity,
            "door": daemon.access.door is not None,
            "broker": str(Address.of(settings.mqtt)) if settings.mqtt.broker else None,
            "uptime_s": round(daemon.clock() - daemon.started_at, 2),
            "frames": daemon.frames,
            "cpu_s": round(time.process_time(), 2),
            "public_key": daemon.identity.public.hex(),
        }

    def _presence(self) -> Reply:
        with self._daemon.stepped:
            faces = [
                {"verdict": track.evidence.verdict.value, "width": round(track.face.width)}
                | ({"person": track.person.id, "name": track.person.name} if track.person else {})
                for track in self._daemon.access.pipeline.tracks
                if track.in_view
            ]
            return {"camera": self._daemon.camera, "faces": faces}

    def _steps(self) -> Generator[Image | None, None, None]:
        """Keeps the camera open, and yields after each step of the daemon."""
        daemon = self._daemon
        with daemon.stepped:
            daemon.viewers += 1
        try:
            while True:
                with daemon.stepped:
                    if not daemon.stepped.wait(5.0) or daemon.stopping:
                        raise RefusedError("the daemon is stopping; start it again")
                    if daemon.camera_fault:
                        raise RefusedError(str(daemon.camera_fault))
                    frame = daemon.frame
                yield frame
        finally:
            with daemon.stepped:
                daemon.viewers -= 1

    def _snapshot(self) -> Reply:
        with closing(self._steps()) as steps:
            frame = next(frame for frame in steps if frame is not None)
        return {"png": base64.b64encode(cv2.imencode(".png", frame)[1].tobytes()).decode()}

    def _enroll(self, request: requests.EnrollAtCamera, caller: Caller, progress: Progress) -> Reply:
        daemon, store = self._daemon, self._daemon.store
        changes.check_room(store.read(), store, names.clean(request.name))
        guide, told, told_at = Guide(Collector(daemon.models, store.profile)), None, 0.0
        with closing(self._steps()) as steps:
            for frame in steps:
                if frame is not None:
                    with daemon.stepped:  # the models are not made for two threads
                        guide.step(frame, daemon.clock())
                if guide.progress() != told or daemon.clock() - told_at > 1:
                    progress(told := guide.progress())
                    told_at = daemon.clock()
                if guide.done:
                    break
        enroll = requests.Enroll(request.name, guide.collector.finish(), request.replace, request.force)
        return perform(store, enroll, caller.name) | {"notes": guide.collector.notes()}

    def _verify(self, request: requests.Verify, caller: Caller, progress: Progress) -> Reply:
        daemon, prover = self._daemon, self._daemon.access.prover
        people = daemon.access.pipeline.recogniser.people
        person = next((p for p in people if request.who == p.id or names.key(request.who) == names.key(p.name)), None)
        if person is None:
            raise RefusedError(f"nobody called {request.who!r} is enrolled; see: knownface people list")
        mode = "challenge" if request.challenge else daemon.store.home.settings.proof
        wanted = ProofRequest(person.id, mode, daemon.clock() + request.timeout_s, request.nonce)
        with daemon.stepped:
            if any(other.nonce for other in prover.requests):
                raise RefusedError("another proof is being asked for; try again in a moment")
            prover.ask(wanted)
        try:
            self._follow(wanted, progress)
        finally:
            with daemon.stepped:
                wanted.until = -1.0  # if the caller has hung up, stop prompting
                proof = next((e for e in reversed(self._recent) if e.get("nonce") == request.nonce), None)
        if not (wanted.proof and proof):
            daemon.journal.add("refused", person.id, f"{wanted.refusal or 'not in view'}; asked by {caller.name}")
            raise RefusedError(f"not verified: {wanted.refusal or 'not recognised'}")
        daemon.journal.add("verified", person.id, f"asked by {caller.name}")
        return proof

    def _follow(self, wanted: ProofRequest, progress: Progress) -> None:
        daemon, told, seen_at = self._daemon, 0, None
        with closing(self._steps()) as steps:
            for frame in steps:
                with daemon.stepped:
                    t, ended, events = daemon.clock(), wanted not in daemon.access.prover.requests, wanted.events[told:]
                if (seen_at is None and frame is not None) or wanted.person in daemon.state["present_ids"]:
                    seen_at = t
                for event in events:
                    if event.type == "prompt":
                        progress({"prompt": event.prompt, "text": event.text})
                told += len(events)
                if ended or (seen_at is not None and t - seen_at > _SHOW_UP_S):
                    return


def authorise(request: Request, caller: Caller) -> None:
    if isinstance(request, requests.Snapshot) and caller.uid is None:
        raise RefusedError("pictures never leave the device; take the snapshot there")
    if caller.role == "admin":
        return
    if not isinstance(request, requests.Presence | requests.Verify | requests.Pause | requests.Lookup):
        raise RefusedError("only an administrator may do that; use sudo, or pair with --role admin")
    if caller.uid is None:
        if isinstance(request, requests.Pause):
            raise RefusedError("only an administrator may pause another device; pair with --role admin")
        return
    own = Login().person_of(caller.uid)
    if not own or (isinstance(request, requests.Verify) and request.who != own):
        raise RefusedError("that face is not mapped to your account; ask for: sudo knownface login map")
