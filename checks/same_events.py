"""Fail unless two outputs of `identify --json` tell the same story, frame for frame."""

import json
import sys
from pathlib import Path

_EXACT = ("source", "file", "t", "type", "track", "name", "prompt")
_TOLERANCE = 0.05  # each machine enrolls for itself, and rounding can change which samples it keeps


def compare(first: Path, second: Path) -> None:
    ours, theirs = ([json.loads(line) for line in path.read_text().splitlines()] for path in (first, second))
    if len(ours) != len(theirs) or not any(event["type"] == "arrived" for event in ours):
        sys.exit(f"error: {len(ours)} and {len(theirs)} events, or no arrival among them; see {first} and {second}")
    gap = 0.0
    for one, other in zip(ours, theirs, strict=True):
        gap = max(gap, *(abs(one.get(key, 0) - other.get(key, 0)) for key in ("distance", "radius")))
        if gap > _TOLERANCE or any(one.get(key) != other.get(key) for key in _EXACT):
            sys.exit(f"error: these differ: {one} and {other}")
    print(f"the same {len(ours)} events; distances and radii differ by at most {gap:.3f}")


if __name__ == "__main__":
    compare(Path(sys.argv[1]), Path(sys.argv[2]))
