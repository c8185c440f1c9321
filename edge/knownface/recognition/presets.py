"""The two profiles: what recognition must know about each."""

from dataclasses import replace
from typing import get_args

from knownface.base.errors import SettingsError
from knownface.base.settings import MAX_PEOPLE, Settings, Strictness
from knownface.recognition.crowd import sface_crowd
from knownface.recognition.memory import Layout
from knownface.recognition.profile import Limits, Profile

_SFACE = Limits(
    drift=0.895, cap=1.0, same_visit=0.85, same_person=1.0, alike=0.90, surely=0.70, jitter=0.05, margin=0.05
)
# Each variant's cap lies just inside its nearest stranger. The bits' are listed by binarisation and gradients.
_BITS_CAPS = {("global", True): 0.66, ("global", False): 0.51, ("local", True): 0.87, ("local", False): 0.80}
_FOURIER_CAP = 0.17
_RECEPTOR = 1728
_SHAPES_A_TEMPLATE = (
    "undo_rotation",
    "align_eyes",
    "binarisation",
    "gradients",
    "face_px",
    "shift_rows",
    "trim",
    "space",
)


def max_capacity(settings: Settings) -> int:
    """One pattern a person must stay under a quarter of the neurons, and the paper's receptor cannot grow."""
    if settings.profile != "paper":
        return MAX_PEOPLE
    from knownface.vision.pixels import bit_count

    return min(MAX_PEOPLE, bit_count(settings.paper) // 3)


def profile_for(settings: Settings) -> Profile:
    if settings.gallery.capacity > (most := max_capacity(settings)):
        raise SettingsError(f"this profile's memory holds at most {most} people; lower gallery.capacity")
    profile = _paper(settings) if settings.profile == "paper" else _standard(settings)
    limits = profile.limits
    tighter = get_args(Strictness).index(settings.strictness) * limits.margin
    drift = limits.drift - tighter if profile.crowd else limits.drift  # a clip's radius lies well inside that cap
    return replace(profile, limits=replace(limits, cap=limits.cap - tighter, drift=drift))


def _standard(settings: Settings) -> Profile:
    capacity = settings.gallery.capacity
    receptor = max(_RECEPTOR, 6 * capacity)  # with three bits a person, a full memory overlooks some of them
    return Profile(
        signature="standard",
        size=128,
        limits=_SFACE,
        crowd=sface_crowd(),
        layout=Layout(receptor, tags=capacity),
        features_from=0,
        rotated=True,
        pca_share=0.0,
        prototypes=3 if receptor == _RECEPTOR else 1,  # training time is cubic
        damping=0.1,
        settles=False,
        decision="average",
        nominees=max(5, capacity // 25),
        can_verify=True,
    )


def _paper(settings: Settings) -> Profile:
    from knownface.vision.pixels import FOURIER_SIZE, bit_count

    variant, bits = settings.paper, bit_count(settings.paper)
    fourier = variant.space == "fourier"
    cap = _FOURIER_CAP if fourier else _BITS_CAPS[variant.binarisation, variant.gradients]
    return Profile(
        signature=" ".join(["paper", *(f"{key}={getattr(variant, key)}".lower() for key in _SHAPES_A_TEMPLATE)]),
        size=bits + FOURIER_SIZE * fourier,
        limits=Limits(
            drift=0.9 * cap,
            cap=cap,
            same_visit=1.25 * cap,
            same_person=1.3 * cap,
            alike=cap,
            surely=0.82 * cap,
            jitter=cap / 5,
            margin=cap / 22,
        ),
        crowd=None,
        layout=Layout(bits, settings.gallery.capacity, variant.void_neurons, variant.carry_outcome),
        features_from=bits * fourier,
        rotated=False,
        pca_share=0.6 * fourier,
        prototypes=settings.gallery.samples,
        damping=variant.damping,
        settles=True,
        decision=variant.decision,
        nominees=5,
        can_verify=False,
    )
