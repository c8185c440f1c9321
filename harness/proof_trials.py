"""Honest people and attacks, played against proof of presence through the real pipeline."""

import copy
import random
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harness.actors import Follower, Loop, frames_of, photo_swapper, stills_of
from harness.slow_board import BOARDS, SlowBoard
from knownface.base.home import Home
from knownface.base.settings import PromptSettings, ProofMode, Settings
from knownface.capture.frame import FPS
from knownface.client.targets import Local
from knownface.commands.enroll import Enroll
from knownface.control.access import AccessControl
from knownface.enrollment.collector import Collector
from knownface.proof.cooldown import Cooldown
from knownface.vision.models import open_models
from knownface_tools.evaluation.cache import remembering


@dataclass
class Result:
    named_s: float | None = None  # from the first frame
    verified_s: float | None = None
    prompted: bool = False  # asked to turn
    charged: bool = False  # a failure counts against them
    refusal: str | None = None
    fault: str | None = None


class Trials:
    def __init__(self, footage: Path, seed: int = 0) -> None:
        self.footage, self.chance, self.models = footage, random.Random(seed), remembering(open_models(Settings()))
        self.costs, self.fps = BOARDS["instant"], FPS
        people = [*footage.glob("desk/enroll/*"), *footage.glob("poses/enroll/*"), footage / "studio/enroll/fadg0"]
        with tempfile.TemporaryDirectory() as folder:
            local = Local(Home.open(Path(folder)))
            for person in sorted(people):
                collector = Collector(self.models, local.store.profile)
                collector.add_paths([person])
                local.change([Enroll(person.name, collector.finish())])[0][0].result()
            self.recogniser = local.store.recogniser()
        self.stills = [stills_of(folder, self.models) for folder in sorted(footage.glob("turns/pose*"))]

    def on(self, board: str, fps: float = FPS) -> "Trials":
        other = copy.copy(self)
        other.costs, other.fps = BOARDS[board], fps
        return other

    def run(
        self, actor: Follower | Loop, mode: ProofMode = "challenge", seconds: float = 30, once: bool = False
    ) -> Result:
        """`once` stops at the end of the first challenge that got as far as asking for a turn."""
        settings = Settings(proof=mode, prompts=PromptSettings(on_arrival=True))
        board, failures, result = SlowBoard(self.models, self.costs, self.fps), {}, Result()
        pipeline = board.pipeline(self.recogniser)
        access = AccessControl(settings, pipeline, Cooldown(failures, 0), chance=self.chance)
        shown = [(0.0, None)]  # each cue, and from when
        for taken_at in board.frames(pipeline, seconds):
            cue = next(cue for since, cue in reversed(shown) if since <= taken_at + 1e-6)
            events = access.step(actor.frame(taken_at, cue), board.t)
            shown.append((board.t, access.prover.cue))
            result.charged, result.fault = bool(failures), pipeline.fault
            for event in events:
                if event.type == "arrived" and result.named_s is None:
                    result.named_s = board.t
                result.prompted |= event.prompt in ("left", "right")
                if event.type == "verified":
                    result.verified_s = board.t
                    return result
                if event.prompt == "failed":
                    result.refusal = event.text
                    if once and result.prompted:
                        return result
        return result

    def followers(self, count: int) -> list[Result]:
        return [self.run(Follower(self._someone(n), self.chance), seconds=12, once=True) for n in range(count)]

    def replays(self, count: int) -> list[Result]:
        clips = [frames_of(self.footage / f"turns/fadg0/{name}.mp4") for name in ("head", "head2")]
        results: list[Result] = []
        while len(results) < count:  # only those that reach a prompt count, so that the rate is not flattered
            clip, speed = self.chance.choice(clips), self.chance.choice((0.5, 0.75, 1, 1.5, 2, 3))
            result = self.run(Loop(clip, 25 * speed, self.chance.randrange(len(clip))), seconds=12, once=True)
            results += [result] * (result.prompted or result.fault is not None)
        return results

    def swapped_photos(self, count: int, fading: bool = False) -> list[Result]:
        actors = (
            photo_swapper(self._someone(n), self.chance.choice((15, 30, 45)), self.chance, fading) for n in range(count)
        )
        return [self.run(actor, seconds=12, once=True) for actor in actors]

    def borrowed_turns(self, count: int) -> list[Result]:
        others = (self._someone(n + self.chance.randrange(1, len(self.stills))) for n in range(count))
        actors = (Follower(self._someone(n), self.chance, other) for n, other in enumerate(others))
        return [self.run(actor, seconds=12, once=True) for actor in actors]

    def borrowed_ways(self, count: int) -> list[Result]:
        """The owner's three photos, and someone else's face on the way, where a slow board might not look."""
        results = []
        for n in range(count):
            owner, other = self._someone(n), self._someone(n + self.chance.randrange(1, len(self.stills)))
            mixed = other | {angle: owner[30 if angle > 0 else -30] for angle in owner if abs(angle) >= 30}
            results.append(self.run(Follower(owner, self.chance, mixed), seconds=12, once=True))
        return results

    def prints(self, mode: ProofMode, every: int = 1) -> list[Result]:
        return [self.run(Loop(frames_of(path), FPS), mode) for path in sorted(self.footage.glob("prints/*/*"))[::every]]

    def _someone(self, number: int) -> dict:
        return self.stills[number % len(self.stills)]


def times(results: Iterable[Result]) -> list[float]:
    return [result.verified_s for result in results if result.verified_s is not None]
