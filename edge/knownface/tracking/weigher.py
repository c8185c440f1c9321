"""From a face in a frame to a track's evidence. On a slow board the two ends lie several frames apart."""

from knownface.capture.picture import Picture
from knownface.recognition.evidence import Verdict
from knownface.recognition.recogniser import Recogniser
from knownface.tracking.encoder_queue import EncoderQueue
from knownface.tracking.looks import Look
from knownface.tracking.short_memory import ShortMemory
from knownface.tracking.tracks import Track
from knownface.vision import quality
from knownface.vision.face import Detector
from knownface.vision.windows import close_up

_QUEUED = 2  # one for the encoder to work on, and one for it to go on with; more would only grow stale
_ONE_AT_A_TIME_S = 0.25  # with an encoder this slow, a second in the queue would keep a swapped face waiting too long


class Weigher:
    def __init__(self, detector: Detector, queue: EncoderQueue, exhaustive: bool) -> None:
        self._detector = detector
        self._queue = queue
        self._exhaustive = exhaustive

    def look(self, track: Track, picture: Picture, t: float) -> None:
        """Have this view encoded if there is room. If there is none, a proof still gets its pose."""
        rough = track.sighting
        # A proof's routine looks leave a place free for those that it turns out to rest on.
        sparing = (track.watched and not track.urgent) or self._queue.cost_s > _ONE_AT_A_TIME_S
        room = self._queue.length < _QUEUED - sparing
        # A proof has no time to look closer at a head that is turned too far to count.
        if room and not (track.watched and abs(track.face.yaw) > quality.MAX_YAW):
            close = close_up(picture, track.sighting, self._detector)
            track.sighting, track.weighed_at = close or track.sighting, t
            track.measure(picture)
            grade = quality.grade(picture, close) if close else quality.Grade(quality.UNCLEAR)
        elif track.watched:
            grade = quality.grade(picture, track.sighting)
        else:
            return
        track.look = Look(t, track.sighting, grade, rough, vouched=None if grade.can_name else False)
        if room:
            self.ask(track, track.look)

    def ask(self, track: Track, look: Look) -> None:
        look.encoding = self._queue.submit(look.sighting) if look.grade.can_name else None
        track.asked.append(look)

    def take(self, track: Track, recogniser: Recogniser) -> Look | None:
        """Add the track's oldest waiting look to its evidence, if it has been encoded."""
        if not track.asked or (track.asked[0].encoding and not track.asked[0].encoding.done()):
            return None
        look, evidence = track.asked.popleft(), track.evidence
        look.conclude()
        if look.t < evidence.last_at:  # a proof went back for this look
            look.vouched = look.encoded is not None and evidence.vouches(look.encoded, recogniser)
            return look
        track.grade, before = look.grade, evidence.verdict
        if look.encoded:
            evidence.add(look.t, look.encoded, recogniser, abs(look.yaw) < quality.FRONTAL_YAW, look.grade.can_reject)
        else:
            evidence.wait(look.t, turned=abs(look.yaw) > quality.TURNED_YAW)
        look.vouched = look.encoded is not None and evidence.vouched
        if evidence.verdict is not before:
            track.memory = ShortMemory()
        # A stranger is otherwise encoded as often as ever, in case a better view names them.
        track.memory.familiar = look.vouched or (self._exhaustive and evidence.verdict is Verdict.STRANGER)
        # The bits of poor views are much alike, whoever they show.
        if track.memory.familiar and look.grade.can_reject and not track.watched:
            track.memory.keep(look.rough)
        return look
