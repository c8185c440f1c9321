"""How often proof of presence passes real people, photos and replayed video.

python -m benchmarks.proof FOOTAGE [--attempts 1000]
"""

import argparse
import statistics
from pathlib import Path

from harness.proof_trials import Trials, times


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
