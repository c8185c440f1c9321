"""How often proof of presence passes real people, photos and replayed video.

python benchmarks/proof.py FOOTAGE [--attempts 1000]
"""

import argparse
import random
import statistics
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import knownface  # noqa: F401 (it sets up numpy and OpenCV, so comes before them)
from actors import Follower, Loop, frames_of, photo_swapper, stills_of
from knownface.capture.frame import FPS
from knownface.gallery.enrollment import Collector
from knownface.home import Home
from knownface.pipeline import Pipeline
from knownface.profiles import open_eyes
from knownface.proof.cooldown import Cooldown
from knownface.requests import Enroll
from knownface.settings import PromptSettings, ProofMode, Settings
from knownface.station import Station
from knownface_tools.targets import Local


@dataclass
class Result:
    named: bool = False
    prompted: bool = False  # asked to turn
    verified_s: float | None = None  # from the first frame


class Trials:
    def __init__(self, footage: Path, seed: int = 0) -> None:
        self.footage, self.chance, self.eyes = footage, random.Random(seed), open_eyes(Settings())
        people = [*footage.glob("desk/enroll/*"), *footage.glob("poses/enroll/*"), footage / "studio/enroll/fadg0"]
        with tempfile.TemporaryDirectory() as folder:
            local = Local(Home.open(Path(folder)))
            for person in sorted(people):
                collector = Collector(self.eyes, local.store.recipe)
                collector.add_paths([person])
                local.change([Enroll(person.name, collector.finish())])[0][0].result()
            self.recogniser = local.store.recogniser()
        self.stills = [stills_of(folder, self.eyes) for folder in sorted(footage.glob("turns/pose*"))]

    def run(
        self, actor: Follower | Loop, mode: ProofMode = "challenge", seconds: float = 30, once: bool = False
    ) -> Result:
        """`once` stops at the end of the first challenge that got as far as asking for a turn."""
        settings = Settings(proof=mode, prompts=PromptSettings(on_arrival=True))
        station = Station(settings, Pipeline(self.eyes, self.recogniser), Cooldown({}, 0), chance=self.chance)
        result = Result()
        for t in (n / FPS for n in range(round(seconds * FPS))):
            for event in station.step(actor.frame(t, station.prover.cue), t):
                result.named |= event.type == "arrived"
                result.prompted |= event.prompt in ("left", "right")
                if event.type == "verified":
                    result.verified_s = t
                    return result
                if once and result.prompted and event.prompt == "failed":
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
            results += [result] * result.prompted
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

    def prints(self, mode: ProofMode, every: int = 1) -> list[Result]:
        return [self.run(Loop(frames_of(path), FPS), mode) for path in sorted(self.footage.glob("prints/*/*"))[::every]]

    def _someone(self, number: int) -> dict:
        return self.stills[number % len(self.stills)]


def times(results: Iterable[Result]) -> list[float]:
    return [result.verified_s for result in results if result.verified_s is not None]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("--attempts", type=int, default=1000)
    arguments = parser.parse_args()
    trials, count = Trials(arguments.footage), arguments.attempts
    for label, run in {
        "a person who follows the prompts": lambda: trials.followers(count // 5),
        "looped video of head turns": lambda: trials.replays(count),
        "three photos swapped on cue": lambda: trials.swapped_photos(count // 5),
        "three photos faded on cue": lambda: trials.swapped_photos(count // 5, fading=True),
        "the owner's photo, another's turns": lambda: trials.borrowed_turns(count // 5),
        "hand-held prints, challenge": lambda: trials.prints("challenge"),
        "hand-held prints, turn": lambda: trials.prints("turn"),
    }.items():
        results = run()
        passed = times(results)
        print(
            f"{label}: {len(results)} tries, {sum(r.named for r in results)} named, "
            f"{sum(r.prompted for r in results)} asked to turn, {len(passed)} verified"
            + (f" in a median of {statistics.median(passed):.1f} s" if passed else ""),
            flush=True,
        )


if __name__ == "__main__":
    main()
