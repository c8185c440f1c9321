"""One attempt as the person meets it: its prompts, its deadline, and what a failure costs them."""

from knownface.proof.attempt import Attempt
from knownface.proof.cooldown import Cooldown
from knownface.proof.delivery import Delivery
from knownface.proof.failures import Failed
from knownface.proof.request import Outlets, ProofRequest
from knownface.recognition.recogniser import Match
from knownface.tracking.pipeline import Pipeline

_NO_PICTURE_S = 0.3  # longer than the slowest camera that is fit for proof takes for a frame


class Round:
    def __init__(
        self, request: ProofRequest, attempt: Attempt, delivery: Delivery, cooldown: Cooldown, t: float
    ) -> None:
        self.request, self.delivery = request, delivery
        self.track, self.movement = attempt.track, attempt.movement
        self.began_at = self._picture_at = t
        self.asked = False  # for a turn, even an opening one
        self.charged = False
        self._attempt, self._cooldown = attempt, cooldown
        delivery.give(self.movement.cue, False, t)

    def step(self, t: float, pipeline: Pipeline, outlets: Outlets, has_picture: bool) -> Match | None:
        """The match, once proved. Raises Failed."""
        request, movement, cue = self.request, self.movement, self.movement.cue
        self._picture_at = t if has_picture else self._picture_at
        try:
            self._check(t, pipeline, outlets)
            match = self._attempt.step(t, pipeline)
            if movement.cue != cue:
                self.delivery.give(None if movement.done else movement.cue, movement.at_stake, t)
        except Failed as failure:
            blind = failure.cause == "out_of_view" and t - self._picture_at > _NO_PICTURE_S
            raise self._settled(Failed("no_picture") if blind else failure) from None
        self.asked |= movement.cue in ("left", "right")
        if movement.at_stake and not self.charged:
            self.charged = True
            self._cooldown.charge(request.person, t, request.at_screen)
        if match and request.mode == "challenge":
            self._cooldown.clear(request.person, request.at_screen)
        return match

    def refund(self) -> None:
        if self.charged:
            self._cooldown.refund(self.request.person, self.request.at_screen)

    def _check(self, t: float, pipeline: Pipeline, outlets: Outlets) -> None:
        request = self.request
        if self.track not in pipeline.tracks:
            raise Failed("out_of_view")
        if not self.track.near:
            raise Failed("moved_away", ignored=not self.charged)
        if not (self.asked or request.can_prompt(outlets)):
            raise Failed("not_shown", ignored=True)
        if request.is_over(t) and (request.nonce or not self.asked):
            raise Failed(self._attempt.why_unproved(pipeline.recogniser), ignored=True)
        self.delivery.check(t)

    def _settled(self, failure: Failed) -> Failed:
        """Undo the charge if the device was at fault.

        It stands while a side has been shown and not yet turned to, as undoing it then would be a free guess.
        """
        between_turns = self.movement.cue == "front" and not self.movement.done
        if failure.refunded:
            self.refund()
        elif self.charged and (self.delivery.is_to_blame(failure) or (failure.cause == "no_picture" and between_turns)):
            self._cooldown.excuse(self.request.person, self.request.at_screen)
        return failure
