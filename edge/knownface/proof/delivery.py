"""Whether the cues of one challenge have reached the person."""

from knownface.proof.failures import Failed
from knownface.proof.movement import DELIVERY_S
from knownface.proof.request import Outlets, ProofRequest


class Delivery:
    """A challenge is timed from its caller's or its loudspeaker's word only where nothing else shows its cues.

    The device's other outlets show a cue at once, so the challenge keeps its own time. They must still report each
    cue, or the challenge ends.
    """

    def __init__(self, request: ProofRequest, outlets: Outlets) -> None:
        self.by_caller = request.display == "confirms" and not (outlets.visible or outlets.audible)
        self.by_speaker = request.display == "none" and outlets.speaker and not outlets.visible
        self.side_shown = False  # a request to turn has been shown with a failure at stake
        self._watched = outlets.fitted and request.display != "instant" and not self.confirmed
        self._awaited: str | None = None
        self._given_at = 0.0
        self._at_stake = False

    @property
    def confirmed(self) -> bool:
        return self.by_caller or self.by_speaker

    @property
    def pending(self) -> bool:
        """Whether the device's own outlets have yet to report the latest cue."""
        return self._watched and self._awaited is not None

    def give(self, cue: str | None, at_stake: bool, t: float) -> None:
        """Raises Failed if a turn has been made that no outlet had asked for yet."""
        if self.pending and self._awaited != "front":
            raise Failed("too_soon")
        self._awaited, self._given_at, self._at_stake = cue, t, at_stake

    def note_shown(self, cue: str) -> None:
        if cue == self._awaited:
            self._awaited = None
            self.side_shown |= self._at_stake

    def check(self, t: float) -> None:
        """Raises Failed."""
        if self.pending and t - self._given_at > DELIVERY_S:
            raise Failed("not_shown", ignored=True)

    def is_to_blame(self, failure: Failed) -> bool:
        """Whether the try failed over a cue that the person never got."""
        return not self.side_shown if self.confirmed else failure.cause == "not_shown"
