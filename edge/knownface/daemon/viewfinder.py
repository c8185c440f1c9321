"""Finds faces for those who look through a resting camera. It knows nobody, and its events go nowhere."""

from collections.abc import Callable

from knownface.capture.picture import Picture
from knownface.tracking.pipeline import Pipeline
from knownface.tracking.tracks import Track


class Viewfinder:
    def __init__(self, make_pipeline: Callable[[], Pipeline]) -> None:
        """The pipeline must have an empty gallery."""
        self._make_pipeline = make_pipeline
        self._pipeline: Pipeline | None = None

    def step(self, picture: Picture | None, t: float) -> list[Track]:
        self._pipeline = self._pipeline or self._make_pipeline()
        if picture is None:
            self._pipeline.expire(t)
        else:
            self._pipeline.step(picture, t)
        return self._pipeline.tracks

    def close(self) -> None:
        self._pipeline = None
