"""Write clips of the demo's faces into a folder: people to enroll, their later visits, and two strangers."""

import sys
from pathlib import Path

from knownface_tools.demo import faces


def write(folder: Path) -> None:
    for subject in (5, 22):
        faces.write_clip(folder / "enroll" / f"s{subject}" / "1.mp4", faces.orl_frames(subject, range(1, 9), 3))
    for subject in (5, 22, 30, 7):
        faces.write_clip(folder / "probe" / f"s{subject}" / "1.mp4", faces.orl_frames(subject, (9, 10), 15))


if __name__ == "__main__":
    write(Path(sys.argv[1]))
