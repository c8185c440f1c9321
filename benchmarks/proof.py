"""How often proof of presence passes real people, photos and replayed video, on a simulated board.

python -m benchmarks.proof FOOTAGE [--attempts 1000] [--board pi4] [--fps 20]
"""

import argparse
import statistics
from pathlib import Path

from harness.proof_trials import Trials, times
from harness.slow_board import BOARDS
from knownface.capture.frame import FPS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("--attempts", type=int, default=1000)
    parser.add_argument("--board", choices=BOARDS, default="instant", help="the costs are estimates")
    parser.add_argument("--fps", type=float, default=FPS, help="of the camera")
    parser.add_argument("--honest", action="store_true", help="leave out the attacks")
    arguments = parser.parse_args()
    trials, count = Trials(arguments.footage).on(arguments.board, arguments.fps), arguments.attempts
    runs = {
        "a person who follows the prompts": lambda: trials.followers(count // 5),
        "looped video of head turns": lambda: trials.replays(count),
        "three photos swapped on cue": lambda: trials.swapped_photos(count // 5),
        "three photos faded on cue": lambda: trials.swapped_photos(count // 5, fading=True),
        "the owner's photo, another's turns": lambda: trials.borrowed_turns(count // 5),
        "the owner's three photos, another's face between": lambda: trials.borrowed_ways(count // 5),
        "hand-held prints, challenge": lambda: trials.prints("challenge"),
        "hand-held prints, turn": lambda: trials.prints("turn"),
    }
    for label, run in list(runs.items())[: 1 if arguments.honest else None]:
        results = run()
        named, passed = [result.named_s for result in results if result.named_s is not None], times(results)
        print(
            f"{label}: {len(results)} tries, {len(named)} named{_median(named)}, "
            f"{sum(r.prompted for r in results)} asked to turn, {len(passed)} verified{_median(passed)}, "
            f"{sum(r.charged for r in results)} charged a failure",
            flush=True,
        )


def _median(seconds: list[float]) -> str:
    return f" in a median of {statistics.median(seconds):.2f} s" if seconds else ""


if __name__ == "__main__":
    main()
