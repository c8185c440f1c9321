"""Encodes faces at once where that is quick, and on a thread of its own where it would hold up the frames."""

from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor

from knownface.tracking.pace import TOO_SLOW_S
from knownface.vision.face import Encoded, Encoder
from knownface.vision.network import QUICK_S
from knownface.vision.windows import Sighting

Template = Future[Encoded | None]

_RETIME_S = 5.0


class EncoderQueue:
    """Without a `clock` no time passes, as for a file, and so every face is encoded at once.

    The worker touches nothing but the encoder. What it raises comes out of the future, on the frame loop.
    """

    def __init__(
        self, encoder: Encoder, clock: Callable[[], float] = lambda: 0.0, worker: Executor | None = None
    ) -> None:
        self._encoder = encoder
        self._clock = clock
        self._worker = worker or ThreadPoolExecutor(1, "encoder")
        self._queued: list[Template] = []
        self._costs_s: tuple[float, ...] = ()
        self._slow: tuple[float, Sighting] | None = None  # the last face, if it took too long, and when it was done

    @property
    def cost_s(self) -> float:
        """What an encoding takes. The least of the last few, so that one hiccup counts for nothing."""
        return min(self._costs_s, default=0.0)

    @property
    def length(self) -> int:
        return sum(not template.done() for template in self._queued)

    def submit(self, sighting: Sighting) -> Template:
        """Templates are done in the order of asking."""
        self._queued = [template for template in self._queued if not template.done()]
        if self._queued or self.cost_s > QUICK_S:
            self._queued.append(self._worker.submit(self._encode, sighting))
            return self._queued[-1]
        template = Template()
        template.set_result(self._encode(sighting))
        return template

    def retime(self) -> None:
        """Encode that face again now and then, so that a burst of load does not stand as a fault until the next one."""
        if (slow := self._slow) and not self.length and self._clock() - slow[0] > _RETIME_S:
            self._slow = None
            self.submit(slow[1])  # if it fails, so will the next face, which somebody waits for

    def _encode(self, sighting: Sighting) -> Encoded | None:
        start = self._clock()
        encoded = self._encoder.encode(sighting.frame, sighting.face)
        self._costs_s = (*self._costs_s[-2:], self._clock() - start)
        self._slow = (self._clock(), sighting) if self.cost_s > TOO_SLOW_S else None
        return encoded
