"""A name that a track was given, and what each later view says about it."""

import math
from collections import deque
from collections.abc import Sequence
from enum import Enum

from knownface.base.arrays import Floats
from knownface.recognition.probe import apart, summed
from knownface.recognition.recogniser import Match, Recogniser
from knownface.vision.face import Encoded

_ANCHOR_VIEWS = 5
_CREEP = 2  # in margins: how much further a view may lie from the face that was first named than from the anchor


class Says(Enum):
    FOR = "for"
    AGAINST = "against"
    NOTHING = "nothing"


class Name:
    """One view of the right person may fall outside their radius, so it is compared with the anchor as well.

    The anchor is the mean of the views that earned the name, and then of later views that the gallery accepts and that
    show the same face. No other view ever joins it. A view must also stay near the face that was first named, or a slow
    fade could lead the anchor to another face.
    """

    def __init__(self, match: Match, views: Sequence[Encoded]) -> None:
        self.match = match  # the latest accepted one
        self._anchor = deque(views, maxlen=_ANCHOR_VIEWS)
        self._first = summed(views).template

    def weigh(self, view: Encoded, match: Match | None, recogniser: Recogniser, frontal: bool) -> Says:
        """`match` is the gallery's answer for this view alone."""
        if match and self._accepts(match) and self._is_anchored(view.template, match, recogniser):
            self.match = match
            self._anchor.append(view)
            return Says.FOR
        if self.fits(view.template, match, recogniser):
            return Says.FOR
        if match and match.accepted:
            return Says.NOTHING if self._accepts(match) else Says.AGAINST
        if frontal:
            return Says.AGAINST
        # A turned head strays further, so only a clear difference tells against it.
        limits = recogniser.profile.limits
        radius = self.match.person.radius if recogniser.profile.crowd else math.inf
        limit = min(limits.same_person, radius + limits.margin) + 2 * limits.margin
        return Says.AGAINST if self._drift(view.template, recogniser) > limit else Says.NOTHING

    def fits(self, template: Floats, match: Match | None, recogniser: Recogniser) -> bool:
        """Whether a view speaks for the name. One that the gallery only just accepts may be a look-alike's best."""
        if match and self._accepts(match) and match.distance <= match.radius - recogniser.profile.limits.margin:
            return True
        return self._is_anchored(template, match, recogniser)

    def review(self, recogniser: Recogniser) -> None:
        """The gallery has changed. The anchor stays only if the new gallery accepts it too."""
        match = recogniser.identify(summed(self._anchor).template) if self._anchor else None
        if match and self._accepts(match):
            self.match = match
        else:
            self._anchor.clear()

    def _accepts(self, match: Match) -> bool:
        return match.accepted and match.person.id == self.match.person.id

    def _is_anchored(self, template: Floats, match: Match | None, recogniser: Recogniser) -> bool:
        """The view is near the anchor, and the gallery does not take it for another person or for a correction."""
        if not match:
            return False
        own, drift = match.person.id == self.match.person.id, self._drift(template, recogniser)
        if match.accepted and not own:
            return False
        margin = recogniser.profile.limits.margin
        rival = match.distance + match.lead if own else match.distance
        leads = match.accepted or drift + margin <= rival
        limit = recogniser.same_face_limit(template, self.match.person)
        return leads and drift <= limit and apart(template, self._first, recogniser) <= limit + _CREEP * margin

    def _drift(self, template: Floats, recogniser: Recogniser) -> float:
        return apart(template, summed(self._anchor).template, recogniser) if self._anchor else math.inf
