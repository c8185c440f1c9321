"""Many tries in simulated time, with the prompt timings that checks/desktops.sh measured on a real lock screen.

python -m checks.desktops.replay FOOTAGE TIMINGS.json [--tries 100] [--attacks 300]
"""

import argparse
import json
import statistics
from pathlib import Path

from harness.proof_trials import Result, Trials, times
from knownface.capture.frame import FPS
from knownface.proof.cooldown import Cooldown
from knownface.proof.prover import Prover
from knownface.proof.request import ProofRequest
from knownface.tracking.pipeline import Pipeline

_POLL_S = 0.15  # the agent's


class LockScreenTrials(Trials):
    """Each prompt is confirmed, and seen, as late as one that was measured. Only the first challenge counts."""

    def __init__(self, footage, measured):
        super().__init__(footage)
        self._measured = measured
        self._prompts = [prompt for one in measured for prompt in one["prompts"]]

    def run(self, actor, mode="challenge", seconds=12, once=True):
        pipeline, result, like = Pipeline(self.models, self.recogniser), Result(), self.chance.choice(self._measured)
        prover, to_see, to_confirm, asks = Prover(pipeline, Cooldown({}, 0), self.chance), [], [], []
        for t in (n / FPS for n in range(round(seconds * FPS))):
            seen = next((cue for at, cue in reversed(to_see) if at <= t), None)
            frame = actor.frame(t, seen)
            for event in pipeline.step(frame, t):
                if event.type == "arrived" and result.named_s is None:
                    result.named_s, asks = t, [(max(t + self.chance.uniform(0, _POLL_S), like["asked_s"]), event)]
            if asks and t >= asks[0][0]:
                person = asks.pop()[1].person
                prover.ask(ProofRequest(person, mode, seconds, "nonce", at_screen=True, display="confirms"))
            for event in prover.step(t):
                if event.type == "verified":
                    result.verified_s = t + like["opening_s"]
                    return result
                if event.prompt == "failed" and result.prompted:
                    return result
                result.prompted |= event.prompt in ("left", "right")
                lag = self.chance.choice(self._prompts)
                to_see.append((t + lag["seen_s"], event.prompt))
                to_confirm.append((t + lag["confirmed_s"], event.prompt))
            while to_confirm and to_confirm[0][0] <= t + 0.5 / FPS:
                prover.confirm("nonce", to_confirm.pop(0)[1], t)
        return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("timings", type=Path)
    parser.add_argument("--tries", type=int, default=100)
    parser.add_argument("--attacks", type=int, default=300)
    arguments = parser.parse_args()
    trials = LockScreenTrials(arguments.footage, json.loads(arguments.timings.read_text()))
    passed = times(trials.followers(arguments.tries))
    print(f"{len(passed)} of {arguments.tries} unlocked, in a median of {statistics.median(passed):.1f} s", flush=True)
    print(f"{len(times(trials.replays(arguments.attacks)))} of {arguments.attacks} looped videos were verified")


main()
