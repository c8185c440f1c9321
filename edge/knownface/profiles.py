"""The two profiles: what recognition must know about each, and its detector and encoder."""

from dataclasses import dataclass, replace
from typing import get_args

from knownface.errors import SettingsError
from knownface.home import models_folder
from knownface.recognition.memory import Layout
from knownface.recognition.recipe import Limits, Recipe
from knownface.settings import MAX_PEOPLE, Settings, Strictness
from knownface.vision.face import Detector, Encoder

_SFACE = Limits(drift=0.80, cap=0.90, same_visit=0.85, same_person=1.0, jitter=0.05, margin=0.05)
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


@dataclass(frozen=True)
class Eyes:
    detector: Detector
    encoder: Encoder


def open_eyes(settings: Settings) -> Eyes:
    """Imports are local, so that working on a gallery loads neither OpenCV nor a model."""
    if settings.profile == "paper":
        from knownface.vision.haar import Haar
        from knownface.vision.pixels import Pixels

        return Eyes(Haar(settings.paper), Pixels(settings.paper))
    from knownface.vision.sface import SFace
    from knownface.vision.yunet import YuNet

    return Eyes(YuNet(models_folder()), SFace(models_folder()))


def max_capacity(settings: Settings) -> int:
    """One pattern a person must stay under a quarter of the neurons, and the paper's receptor cannot grow."""
    if settings.profile != "paper":
        return MAX_PEOPLE
    from knownface.vision.pixels import bit_count

    return min(MAX_PEOPLE, bit_count(settings.paper) // 3)


def recipe_for(settings: Settings) -> Recipe:
    if settings.gallery.capacity > (most := max_capacity(settings)):
        raise SettingsError(f"this profile's memory holds at most {most} people; lower gallery.capacity")
    recipe = _paper(settings) if settings.profile == "paper" else _standard(settings)
    steps = get_args(Strictness).index(settings.strictness)
    return replace(recipe, limits=replace(recipe.limits, cap=recipe.limits.cap - steps * recipe.limits.margin))


def _standard(settings: Settings) -> Recipe:
    capacity = settings.gallery.capacity
    receptor = max(_RECEPTOR, 6 * capacity)  # with three bits a person, a full memory overlooks some of them
    return Recipe(
        signature="standard",
        size=128,
        limits=_SFACE,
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


def _paper(settings: Settings) -> Recipe:
    from knownface.vision.pixels import FOURIER_SIZE, bit_count

    variant, bits = settings.paper, bit_count(settings.paper)
    fourier = variant.space == "fourier"
    cap = _FOURIER_CAP if fourier else _BITS_CAPS[variant.binarisation, variant.gradients]
    return Recipe(
        signature=" ".join(["paper", *(f"{key}={getattr(variant, key)}".lower() for key in _SHAPES_A_TEMPLATE)]),
        size=bits + FOURIER_SIZE * fourier,
        limits=Limits(0.9 * cap, cap, same_visit=1.25 * cap, same_person=1.3 * cap, jitter=cap / 5, margin=cap / 22),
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
