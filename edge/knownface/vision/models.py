"""The detector and the encoder of the chosen profile."""

from dataclasses import dataclass

from knownface.base.home import models_folder
from knownface.base.settings import Settings
from knownface.vision.face import Detector, Encoder


@dataclass(frozen=True)
class FaceModels:
    detector: Detector
    encoder: Encoder


def open_models(settings: Settings, live: bool = False) -> FaceModels:
    """Load them, for a camera if `live`. Imports are local, so that work on a gallery loads no OpenCV or model."""
    if settings.profile == "paper":
        from knownface.vision.haar import Haar
        from knownface.vision.pixels import Pixels

        return FaceModels(Haar(settings.paper), Pixels(settings.paper))
    from knownface.vision.sface import SFace
    from knownface.vision.yunet import YuNet

    return FaceModels(YuNet(models_folder()), SFace(models_folder(), live))
