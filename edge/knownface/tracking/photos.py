"""Who is in one picture."""

from dataclasses import dataclass

from knownface.base.arrays import Image
from knownface.capture.picture import Picture
from knownface.recognition.evidence import Verdict
from knownface.recognition.recogniser import Match, Recogniser
from knownface.tracking.pipeline import Pipeline
from knownface.vision.models import FaceModels
from knownface.vision.places import Place


@dataclass(frozen=True)
class Identified:
    place: Place
    verdict: Verdict  # undecided if the view is too poor to tell
    match: Match | None  # accepted if they are known; otherwise whom they came nearest to
    flaw: str | None


def identify(image: Image, models: FaceModels, recogniser: Recogniser) -> list[Identified]:
    """Every face in a BGR picture of any size and way up, the largest first."""
    pipeline = Pipeline(models, recogniser)
    pipeline.photo(Picture(image))
    return [
        Identified(track.place, track.evidence.verdict, track.evidence.match or track.evidence.nearest, track.flaw)
        for track in pipeline.tracks
    ]
