"""What one track's encodings add up to, over time."""

import math
from collections import deque
from collections.abc import Sequence
from enum import Enum

import numpy as np

from knownface.recognition.doubt import Doubt
from knownface.recognition.name import Name, Says
from knownface.recognition.probe import ENCODINGS_TO_DECIDE, Encoding, like_the_last, summed
from knownface.recognition.recogniser import Match, Recogniser
from knownface.vision.face import Encoded

NEAR_MARGINS = 3  # a face this close outside a radius gets longer to fit
_WINDOW, _WINDOW_S = 5, 3.0
_CLEAR_STRANGER_S, _NEAR_STRANGER_S = 0.5, 2.0


class Verdict(Enum):
    UNDECIDED = "undecided"
    KNOWN = "known"
    STRANGER = "stranger"


class Evidence:
    """A name is given once, to one face. When it is lost, a new track with new evidence takes over."""

    def __init__(self) -> None:
        self.verdict = Verdict.UNDECIDED
        self.doubt = Doubt()
        self.nearest: Match | None = None  # the nearest miss; for administrators only
        self.latest: Encoding | None = None
        # The recent encodings of one face. Those of a named track all spoke for the name.
        self.probe: list[Encoding] = []
        self.encodings = 0
        self.poor_tries = 0  # encodings in a row that were not clear
        self._recent: deque[Encoding] = deque(maxlen=_WINDOW)
        self._name: Name | None = None
        self._first_clear_at = math.inf

    @property
    def match(self) -> Match | None:
        return self._name.match if self._name else None

    @property
    def last_at(self) -> float:
        """The frame of the latest encoding."""
        return self.latest.t if self.latest else -math.inf

    @property
    def vouched(self) -> bool:
        """The latest encoding spoke for the name."""
        return bool(self._name and self.probe and self.probe[-1] is self.latest)

    @property
    def suspended(self) -> bool:
        """The verdict was about a face that may no longer be the one in view."""
        return self.verdict is not Verdict.UNDECIDED and self.doubt.raised

    @property
    def contradicted(self) -> bool:
        return self.doubt.contradicted

    @property
    def fits_nobody(self) -> bool:
        """Undecided, though there was enough to go on."""
        return self.verdict is Verdict.UNDECIDED and sum(seen.clear for seen in self.probe) >= ENCODINGS_TO_DECIDE

    def has_lost_name(self, now: float) -> bool:
        return self._name is not None and self.doubt.has_run_out(now)

    def review(self, recogniser: Recogniser, t: float) -> None:
        """The gallery changed, and with it the meaning of every tag."""
        self._recent.clear()
        self.probe, self.nearest = [], None
        if self._name:
            self._name.review(recogniser)
        self.doubt.interrupt(t, since=t)

    def wait(self, t: float, turned: bool) -> None:
        """A view that is no evidence either way."""
        self.doubt.carry(t)
        self.doubt.miss(t, turned=turned)
        if not self._name and self.doubt.has_run_out(t):
            self.doubt.confirm(t)  # a stranger has no name to lose, and is not worth watching closely any longer

    def add(self, t: float, view: Encoded, recogniser: Recogniser, frontal: bool = True, clear: bool = True) -> None:
        """A view that is not `clear` may name a face, but never makes it a stranger."""
        seen = self._note(t, view, recogniser, clear)
        if self._name:
            self._recheck(self._name, seen, recogniser, frontal)
            return
        while self._recent and t - self._recent[0].t > _WINDOW_S:
            self._recent.popleft()
        self._keep(seen, recogniser)
        if len(self.probe) < ENCODINGS_TO_DECIDE:  # for a stranger, this is a face that has not been judged yet
            self.doubt.interrupt(t, since=t)
        else:
            self.doubt.confirm(t)
            self._decide(t - self._first_clear_at, recogniser)

    def conclude(self, view: Encoded, recogniser: Recogniser, clear: bool) -> None:
        """Decide on a photo, whose one view is all that there will ever be."""
        self.probe = [self._note(0.0, view, recogniser, clear)] * ENCODINGS_TO_DECIDE
        self._decide(math.inf, recogniser)

    def vouches(self, view: Encoded, recogniser: Recogniser) -> bool:
        """Whether an earlier frame showed the named face. It adds nothing to the evidence."""
        return bool(self._name and self._name.fits(view.template, recogniser.identify(view.template), recogniser))

    def _note(self, t: float, view: Encoded, recogniser: Recogniser, clear: bool) -> Encoding:
        potentials = recogniser.potentials(view.template, self.probe[-1].potentials if self.probe else None)
        self.latest = Encoding(view.template, view.clarity, t=t, potentials=potentials, clear=clear)
        self.encodings += 1
        self.poor_tries = 0 if clear else self.poor_tries + 1
        self._first_clear_at = min(self._first_clear_at, t if clear else math.inf)
        return self.latest

    def _keep(self, seen: Encoding, recogniser: Recogniser) -> None:
        self._recent.append(seen)
        self.probe = like_the_last(list(self._recent), recogniser)

    def _decide(self, seen_s: float, recogniser: Recogniser) -> None:
        limits, match = recogniser.profile.limits, _match(self.probe, recogniser)
        if match and match.accepted:
            # The face in view now must agree, and not merely follow ones that did.
            latest = _match(self.probe[-1:], recogniser)
            if latest and latest.person is match.person and latest.distance <= match.radius + limits.jitter:
                self.verdict, self._name = Verdict.KNOWN, Name(match, self.probe)
                self._recent = deque(self.probe, _WINDOW)
                return
        if match and (self.nearest is None or match.distance < self.nearest.distance):
            self.nearest = match
        near = match is not None and match.distance < match.radius + NEAR_MARGINS * limits.margin
        if self.fits_nobody and seen_s >= (_NEAR_STRANGER_S if near else _CLEAR_STRANGER_S) - 0.01:
            self.verdict = Verdict.STRANGER

    def _recheck(self, name: Name, seen: Encoding, recogniser: Recogniser, frontal: bool) -> None:
        match name.weigh(seen, _match([seen], recogniser), recogniser, frontal):
            case Says.FOR:
                self._keep(seen, recogniser)
                self.doubt.confirm(seen.t)
            case Says.AGAINST:
                self.doubt.miss(seen.t, contrary=True)
            case Says.NOTHING:
                self.wait(seen.t, turned=not frontal)


def _match(probe: Sequence[Encoding], recogniser: Recogniser) -> Match | None:
    mean = summed(probe)
    return recogniser.match(mean.template, np.array([seen.potentials for seen in probe]), mean.clarity)
