"""What one track's encodings add up to, over time."""

import math
from collections import deque
from dataclasses import dataclass
from enum import Enum

import numpy as np

from knownface.base.arrays import Floats, distances
from knownface.recognition.recogniser import Match, Recogniser

ENCODINGS_TO_DECIDE = 3
NEAR_MARGINS = 3  # a face this close outside a radius gets longer to fit
_WINDOW, _WINDOW_S = 5, 3.0
_RECHECK_S = 0.6  # with _DOUBT_S, this takes a name from a swapped face within a second
_FAMILIAR_RECHECK_S = 3.0  # for as long as the face looks just as it did
_DOUBT_S = 0.25
_UNSEEN_DOUBT_S = 0.9  # after a break, how long a name waits for a view good enough to confirm it
_CLEAR_STRANGER_S, _NEAR_STRANGER_S = 0.5, 2.0
_POOR_TRIES = 10  # poor views in a row that fit nobody; after that, the face is only looked at now and then


class Verdict(Enum):
    UNDECIDED = "undecided"
    KNOWN = "known"
    STRANGER = "stranger"
    REPLACED = "replaced"  # no longer the face that was announced; a new track must take over


@dataclass(frozen=True)
class Encoding:
    t: float
    template: Floats
    potentials: Floats
    clear: bool = True  # good enough that its owner would have been recognised


class Evidence:
    def __init__(self) -> None:
        self.verdict = Verdict.UNDECIDED
        self.match: Match | None = None  # the latest accepted one
        self.nearest: Match | None = None  # the nearest miss; for administrators only
        self.recent: deque[Encoding] = deque(maxlen=_WINDOW)
        self.encodings = 0
        self.vouched_at = -math.inf  # when an encoding last showed that this is still the named face
        self.last_at = -math.inf  # the frame of the latest encoding
        self._first_at: float | None = None
        self._anchor: Floats | None = None  # how the face looked when the gallery last vouched for it
        self._broken_at: float | None = None
        self._last_break_at = -math.inf
        self._contrary_at: float | None = None
        self._promising = False
        self._poor_tries = 0

    @property
    def suspended(self) -> bool:
        """The verdict was about a face that may no longer be the one in view."""
        refilling = self._promising and self.verdict is Verdict.STRANGER
        return refilling or self._broken_at is not None or self._contrary_at is not None

    @property
    def fits_nobody(self) -> bool:
        """Undecided, though there was enough to go on."""
        return self.verdict is Verdict.UNDECIDED and sum(seen.clear for seen in self.recent) >= ENCODINGS_TO_DECIDE

    @property
    def contradicted(self) -> bool:
        return self._contrary_at is not None

    @property
    def urgent(self) -> bool:
        return (self.verdict is Verdict.UNDECIDED and self._poor_tries < _POOR_TRIES) or self.suspended

    def is_stale(self, t: float, familiar: bool = False) -> bool:
        return t - self.last_at >= (_FAMILIAR_RECHECK_S if familiar else _RECHECK_S) - 0.01

    def interrupt(self, t: float) -> None:
        """A gap, jump, crossing or cut: this may be another face now."""
        self._last_break_at = t
        if self.verdict is not Verdict.UNDECIDED and self._broken_at is None:
            self._broken_at = t

    def forget(self, t: float) -> None:
        """The gallery changed, and with it the meaning of every tag."""
        self.recent.clear()
        self.nearest = None
        self._anchor = None  # the new gallery must vouch for the face afresh
        self.interrupt(t)

    def wait(self, t: float) -> None:
        """A view that is no evidence either way."""
        self._promising = False
        since = min((at for at in (self._broken_at, self._contrary_at) if at is not None), default=t)
        if t - since >= _UNSEEN_DOUBT_S:
            self._broken_at = self._contrary_at = None
            if self.verdict is Verdict.KNOWN:
                self.verdict = Verdict.REPLACED

    def add(self, t: float, template: Floats, recogniser: Recogniser, frontal: bool = True, clear: bool = True) -> None:
        """A view that is not `clear` may name a face, but never makes it a stranger."""
        self.encodings += 1
        self.last_at = t
        self._first_at = t if self._first_at is None and clear else self._first_at
        self._poor_tries = 0 if clear else self._poor_tries + 1
        self._remember(t, template, recogniser, clear)
        if self.verdict is Verdict.KNOWN:
            self._recheck(t, template, recogniser, frontal)
        else:
            self._decide(t, 0.0 if self._first_at is None else t - self._first_at, template, recogniser)
        if t < self._last_break_at:  # a frame from before a break says nothing of the face that is there now
            self.interrupt(self._last_break_at)

    def vouches(self, template: Floats, recogniser: Recogniser) -> bool:
        """Whether an earlier frame showed the named face. It adds nothing to the evidence."""
        if not self.match:
            return False
        found = recogniser.identify(template)
        if found and found.accepted:
            return found.person.id == self.match.person.id
        return self._drift(template, recogniser) <= self._allowed(recogniser)[0]

    def conclude(self, template: Floats, recogniser: Recogniser, clear: bool) -> None:
        """Decide on a photo, whose one view is all that there will ever be."""
        self.encodings += 1
        self._remember(0.0, template, recogniser, clear)
        self.recent.extend([self.recent[-1]] * (ENCODINGS_TO_DECIDE - 1))
        self._decide(0.0, math.inf, template, recogniser)

    def probe(self) -> Floats:
        return np.asarray(sum(seen.template for seen in self.recent))

    def _remember(self, t: float, template: Floats, recogniser: Recogniser, clear: bool) -> None:
        while self.verdict is not Verdict.KNOWN and self.recent and t - self.recent[0].t > _WINDOW_S:
            self.recent.popleft()
        limits = recogniser.profile.limits
        # Two faces never share a probe: their mean could resemble a third.
        if self.recent and _apart(template, self.probe(), recogniser) > limits.same_person + limits.jitter:
            self.recent.clear()
        last = self.recent[-1].potentials if self.recent else None
        self.recent.append(Encoding(t, template, recogniser.potentials(template, last), clear))

    def _match(self, recogniser: Recogniser) -> Match | None:
        return recogniser.match(self.probe(), np.array([seen.potentials for seen in self.recent]))

    def _decide(self, t: float, seen_s: float, template: Floats, recogniser: Recogniser) -> None:
        self._broken_at = None
        self._promising = len(self.recent) < ENCODINGS_TO_DECIDE
        if self._promising:
            return
        limits = recogniser.profile.limits
        match = self._match(recogniser)
        if match and match.accepted:
            # The face in view now must agree, and not merely follow ones that did.
            latest = recogniser.match(template, self.recent[-1].potentials[None])
            if latest and latest.person is match.person and latest.distance <= match.radius + limits.jitter:
                self.verdict, self.match, self._anchor = Verdict.KNOWN, match, self.probe()
                self.vouched_at = t
                return
        if match and (self.nearest is None or match.distance < self.nearest.distance):
            self.nearest = match
        near = match is not None and match.distance < match.radius + NEAR_MARGINS * limits.margin
        if self.fits_nobody and seen_s >= (_NEAR_STRANGER_S if near else _CLEAR_STRANGER_S) - 0.01:
            self.verdict = Verdict.STRANGER

    def _recheck(self, t: float, template: Floats, recogniser: Recogniser, frontal: bool) -> None:
        assert self.match
        limits = recogniser.profile.limits
        latest = recogniser.match(template, self.recent[-1].potentials[None])
        accepted = latest.person.id if latest and latest.accepted else None
        drifted, (same_visit, same_person) = self._drift(template, recogniser), self._allowed(recogniser)
        if accepted == self.match.person.id:
            self.match, self._anchor = latest, self.probe()
        elif accepted or drifted > same_visit:
            if not (accepted or frontal) and drifted <= same_person + 2 * limits.margin:
                self.wait(t)  # a turned head strays further, so only a clear difference tells against it
                return
            self._contrary_at = t if self._contrary_at is None else self._contrary_at
            if t - self._contrary_at >= _DOUBT_S:
                self.verdict = Verdict.REPLACED
            return
        self.vouched_at, self._broken_at, self._contrary_at = t, None, None

    def _drift(self, template: Floats, recogniser: Recogniser) -> float:
        """One frame of the right person may fall outside their radius, but stays close to the frames before it."""
        return math.inf if self._anchor is None else _apart(template, self._anchor, recogniser)

    def _allowed(self, recogniser: Recogniser) -> tuple[float, float]:
        """Within a visit and between two. Where faces crowd, as small children's do, two people lie that close."""
        assert self.match
        limits = recogniser.profile.limits
        radius = math.inf if recogniser.profile.crowd is None else self.match.person.radius
        return min(limits.same_visit, radius), min(limits.same_person, radius + limits.margin)


def _apart(a: Floats, b: Floats, recogniser: Recogniser) -> float:
    return float(distances(recogniser.profile.features(a), recogniser.profile.features(b)))
