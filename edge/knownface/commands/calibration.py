"""The request that recomputes thresholds, and tightens them with known strangers."""

from typing import Annotated

import msgspec
from msgspec import Meta

from knownface.base.errors import RefusedError
from knownface.commands.request import Context, Request
from knownface.gallery import reports
from knownface.gallery.calibration import Support, calibrate, describe
from knownface.gallery.records import FaceSamples
from knownface.gallery.store import cap_of, trained

_LOWEST_RATE, _HIGHEST_RATE = 1e-6, 0.1
_NOTICEABLE = 0.0005  # radii are shown to three places


class Calibrated(msgspec.Struct, frozen=True, omit_defaults=True):
    cap: float
    strictness: str
    calibration: Support | None
    people: list[reports.PersonSummary]
    cap_before: float
    narrowed: int  # people whose radius this request narrowed
    widened: int
    # What the strangers of this request showed, if it had any.
    nearest_stranger: float | None = None
    accepted_before: int | None = None
    within_cap: int | None = None


class Calibrate(Request[Calibrated], frozen=True):
    """With no strangers, only recomputes. Each stranger is a few probes."""

    strangers: Annotated[list[FaceSamples], Meta(max_length=5000)] = msgspec.field(default_factory=list)
    rate: float = 0.01
    reset: bool = False
    verb = "calibrate"
    patience_s = 60.0  # it retrains, which takes a while for a large gallery on a small computer

    def detail(self, reply: Calibrated) -> str:
        return f"{len(self.strangers)} strangers{', after a reset' * self.reset}: cap {reply.cap_before} to {reply.cap}"

    def check(self) -> None:
        if not _LOWEST_RATE <= self.rate <= _HIGHEST_RATE:
            raise RefusedError(f"the rate is a share from {_LOWEST_RATE:f} to {_HIGHEST_RATE}; for 1%, give 0.01")

    def run(self, context: Context) -> Calibrated:
        store, profile, found = context.store, context.store.profile, {}
        with store.edit() as gallery:
            gallery.trained = trained(gallery, profile)
            cap_before, before = cap_of(gallery, profile), gallery.trained.thresholds
            if self.reset:
                gallery.calibration = gallery.trained = None
            if self.strangers:
                found = calibrate(gallery, profile, self.strangers, self.rate)._asdict()
            gallery.trained = None
        moves = [new.radius - old.radius for old, new in zip(before, trained(gallery, profile).thresholds, strict=True)]
        return Calibrated(
            cap=round(cap_of(gallery, profile), 3),
            strictness=store.home.settings.strictness,
            calibration=describe(gallery.calibration),
            people=reports.people(gallery, profile),
            cap_before=round(cap_before, 3),
            narrowed=sum(move < -_NOTICEABLE for move in moves),
            widened=sum(move > _NOTICEABLE for move in moves),
            **found,
        )
