"""Cuts between an owner's photo and the nearest look-alikes and relatives, in random rhythms, on each simulated board.

python -m benchmarks.alternation FOOTAGE [--pairs 10] [--tries 2]
"""

import argparse
import random
from pathlib import Path

from harness.alternation import nearest_pairs, play, random_rhythm
from harness.slow_board import BOARDS
from knownface.base.settings import Settings
from knownface.vision.models import open_models


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("--pairs", type=int, default=10, help="of each of the three kinds")
    parser.add_argument("--tries", type=int, default=2, help="for each pair and board, with a challenge and without")
    arguments, models, chance = parser.parse_args(), open_models(Settings()), random.Random(0)
    pairs = []
    for pair in nearest_pairs(models, arguments.footage.absolute(), arguments.pairs):
        alone = play(models, pair, [0], "instant", 0, challenge=True)
        print(f"{pair.label}: alone, {'verified' if alone.verified else 'named' if alone.named else 'refused'}")
        pairs += [] if alone.verified else [(pair, alone.named)] * arguments.tries
    for board in BOARDS:
        for challenge in (True, False):
            runs = [play(models, p, random_rhythm(chance), board, n, challenge) for n, (p, _) in enumerate(pairs)]
            kept = [run.kept_s for run, (_, named_alone) in zip(runs, pairs, strict=True) if not named_alone]
            print(
                f"{board}, {'with' if challenge else 'without'} a challenge: {len(runs)} tries, "
                f"{sum(run.prompted for run in runs)} asked to turn, {sum(run.verified for run in runs)} verified, "
                f"{sum(run.learned for run in runs)} learned; of {len(kept)} who are refused alone, "
                f"{sum(seconds > 1 for seconds in kept)} kept the name over 1 s, and the longest {max(kept):.2f} s",
                flush=True,
            )


if __name__ == "__main__":
    main()
