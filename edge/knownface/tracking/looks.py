"""One frame's view of a tracked face, kept for as long as its encoding may be wanted."""

from dataclasses import dataclass
from typing import Self

from knownface.tracking.encoder_queue import Template
from knownface.vision.dissolve import is_dissolve
from knownface.vision.face import Encoded
from knownface.vision.quality import Grade
from knownface.vision.windows import Sighting


@dataclass(eq=False)
class Look:
    t: float
    sighting: Sighting
    grade: Grade
    rough: Sighting  # the face as it was first found in that frame
    encoding: Template | None = None  # once it has been asked for
    vouched: bool | None = None  # whether this is the face that the track named; None until that is known
    encoded: Encoded | None = None  # once it has come, if it is clear enough to name anyone

    def conclude(self) -> None:
        """Take in its encoding, which must be done."""
        encoded = self.encoding.result() if self.encoding else None
        self.grade = self.grade.given(encoded)
        self.encoded = encoded if self.grade.can_name else None

    @property
    def yaw(self) -> float:
        return self.sighting.face.yaw

    def fades(self, first: Self, middle: Self) -> bool:
        """Whether `middle` is only a mix of `first` and this one."""
        return is_dissolve(first.sighting, middle.sighting, self.sighting)
