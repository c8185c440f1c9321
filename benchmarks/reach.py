"""How far the windows reach and what they cost, beside OpenCV 5's loop. Decoding is left out on both sides.

python -m benchmarks.reach FOOTAGE [--eye-px 14]
"""

import argparse
import itertools
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.speed import peer_command
from harness.actors import frames_of
from harness.reach import SIZES, Figure, Reach, film
from knownface.base.arrays import Image
from knownface.base.settings import Settings
from knownface.capture.frame import FPS
from knownface.capture.picture import Picture
from knownface.vision.models import open_models
from knownface_tools.cli.output import print_table

_SECONDS = 20


def naming(reach: Reach, size: tuple[int, int], eye_px: float) -> dict[str, object]:
    visits = [reach.visit(clip, size, eye_px) for clip in reach.visits]
    owners = [visit for visit in visits if visit.owner]
    times = [visit.named_s for visit in owners if visit.named_s is not None]
    return {
        "named": f"{len(times)} of {len(owners)}",
        "median s": f"{statistics.median(times):.2f}",
        "wrong": sum(visit.wrong for visit in owners),
        "owners called strangers": sum(visit.called_stranger for visit in owners),
        "strangers named": f"{sum(v.wrong for v in visits if not v.owner)} of {len(visits) - len(owners)}",
    }


def ms_a_second(reach: Reach, images: Iterable[Image]) -> tuple[float, float]:
    """All that the pipeline spends, and the part of that which goes on scaling the source to 160x120."""
    pipeline, spent_s, scaling_s = reach.pipeline(), 0.0, 0.0
    for n, image in enumerate(itertools.islice(images, _SECONDS * FPS)):
        if not pipeline.rest_s(n / FPS):
            start, picture = time.process_time(), Picture(image)
            assert picture.frame.size
            scaling_s += time.process_time() - start
            pipeline.step(picture, n / FPS)
            spent_s += time.process_time() - start
    return 1000 * spent_s / _SECONDS, 1000 * scaling_s / _SECONDS


def cost(reach: Reach, footage: Path, size: tuple[int, int], eye_px: float) -> dict[str, object]:
    clip, scene = next(footage.glob("seated/*.mp4")), reach.scene(size)
    seated, fine = reach.figure(clip, size, eye_px), reach.scene(size, fine=True)
    still, scaling = ms_a_second(reach, itertools.repeat(scene))
    busy = ms_a_second(reach, (np.roll(fine, 3 * n, axis=1) for n in itertools.count()))[0]
    ours = ms_a_second(reach, film(scene, seated))[0]
    peer = run_peer(footage / "desk/enroll" / clip.stem, scene, seated)
    return {
        "still": f"{still:.1f}",
        "of which scaling": f"{scaling:.1f}",
        "all moving": f"{busy:.1f}",
        "one person": f"{ours:.1f}",
        "peer": f"{peer['ms'] * FPS:.0f}",
        "at width": peer["width"],
        "ratio": f"{peer['ms'] * FPS / ours:.1f}",
    }


def run_peer(enrollment: Path, scene: Image, figure: Figure) -> dict:
    with tempfile.TemporaryDirectory() as temporary:
        enrolled, pictures = Path(temporary, "enrolled.npy"), Path(temporary, "pictures.npy")
        frames = [frame for clip in sorted(enrollment.iterdir()) for frame in frames_of(clip)]
        np.save(enrolled, frames[:: 1 + len(frames) // 32])
        np.save(pictures, [picture.copy() for picture in itertools.islice(film(scene, figure), 0, None, 40)])
        return json.loads(
            subprocess.check_output([*peer_command("peer_reach.py", Path(temporary)), enrolled, pictures])
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("--eye-px", type=float, default=14)
    arguments = parser.parse_args()
    footage, eye_px = arguments.footage.absolute(), arguments.eye_px
    reach = Reach(footage, open_models(Settings()))
    rows = [{"source": name} | naming(reach, size, eye_px) for name, size in SIZES.items()]
    print_table(rows, tuple(rows[0]))
    print("\nCPU milliseconds for each second of video")
    rows = [{"source": name} | cost(reach, footage, size, eye_px) for name, size in SIZES.items()]
    print_table(rows, tuple(rows[0]))


if __name__ == "__main__":
    main()
