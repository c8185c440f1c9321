"""Play one file, and note what the pipeline said and what it weighed."""

from dataclasses import dataclass, field
from pathlib import Path

from knownface.base.arrays import Floats
from knownface.base.events import Event
from knownface.recognition.evidence import Evidence
from knownface.recognition.probe import ENCODINGS_TO_DECIDE, Encoding, summed
from knownface_tools.video.replay import Player


@dataclass
class Run:
    events: list[tuple[float, Event]] = field(default_factory=list)
    seen_at: float | None = None  # when a face was first tracked
    encodings: list[Encoding] = field(default_factory=list)
    probes: list[Floats] = field(default_factory=list)  # sums of enough looks to decide on

    @property
    def named_at(self) -> dict[str, float]:
        """When each name was first given."""
        return {event.name: t for t, event in reversed(self.events) if event.type == "arrived" and event.name}


def observe(player: Player, path: Path, every_frame: bool = False) -> Run:
    """`every_frame` goes on weighing a face after it is decided, as the pipeline does while in doubt."""
    run = Run()
    counted: dict[Evidence, int] = {}
    for moment in player.play(path):
        run.events += [(moment.t, event) for event in moment.events]
        for track in moment.pipeline.tracks:
            run.seen_at = moment.t if run.seen_at is None else run.seen_at
            track.watched, evidence = every_frame, track.evidence
            if evidence.latest and evidence.encodings > counted.get(evidence, 0):
                counted[evidence] = evidence.encodings
                run.encodings.append(evidence.latest)
                if len(evidence.probe) >= ENCODINGS_TO_DECIDE:
                    run.probes.append(summed(evidence.probe).template)
    return run
