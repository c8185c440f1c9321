"""Tells a picture on the wall from a person, who never keeps quite still."""

from knownface.vision.change import has_stirred
from knownface.vision.windows import Sighting

_POSTER_S = 3.0  # longer than any decision about a face takes


class Stillness:
    def __init__(self) -> None:
        self._first: tuple[float, Sighting] | None = None  # since when the face has looked just like this

    def note(self, sighting: Sighting, t: float) -> None:
        if not self._first or has_stirred(self._first[1], sighting):
            self._first = t, sighting

    def reset(self) -> None:
        self._first = None

    def is_lifeless(self, t: float) -> bool:
        return self._first is not None and t - self._first[0] >= _POSTER_S
