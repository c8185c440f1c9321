"""What becomes of poor and turned views, as visits and as enrollments.

python -m benchmarks.views FOOTAGE
"""

import sys
from collections import Counter
from pathlib import Path

from harness.actors import frames_of
from harness.poor_views import MARGINAL, TURNED, UNFIT, spoilt
from harness.reach import Reach, watch
from harness.spoilt_gallery import both_sides
from knownface.base.settings import Settings
from knownface.capture.footage import read_photo
from knownface.enrollment.collector import NO_FACE, Collector
from knownface.enrollment.subject import View
from knownface.vision.models import open_models
from knownface_tools.cli.output import print_table


def ordinary(stills: Path, collector: Collector) -> None:
    """What the limits cost in photos that nobody has spoilt."""
    for folder in (stills / "photos", *sorted(stills.glob("population/*"))):
        views = (collector.add(read_photo(photo), "a photo") for photo in sorted(folder.rglob("*.jpg")))
        flaws = Counter(view if isinstance(view, str) else None for view in views if view != NO_FACE)
        fit = flaws.pop(None)
        print(f"{folder.name}: {fit} of {fit + flaws.total()} faces are fit to enroll", dict(flaws))


def main(footage: Path) -> None:
    models = open_models(Settings())
    reach, rows = Reach(footage, models), []
    visits = {clip.parent.name: frames_of(clip) for clip in reversed(reach.visits)}  # another day's, if there is one
    for view, spoiler in ({"as filmed": lambda frame, _: frame} | TURNED | UNFIT | MARGINAL).items():
        counts = Counter({"named": 0, "called strangers": 0, "wrong names": 0, "enrolled": 0})
        for who, clean in visits.items():
            frames, pipeline = spoilt(clean, spoiler, models.detector), reach.pipeline()
            events = [event for _, event in watch(pipeline, frames)] + pipeline.finish()
            counts["named"] += any(event.name == who for event in events)
            counts["called strangers"] += who in reach.owners and any(event.type == "stranger" for event in events)
            counts["wrong names"] += any(event.name not in (None, who) for event in events)
            counts["enrolled"] += isinstance(Collector(models, reach.recogniser.profile).add(frames[0], who), View)
        rows.append({"view": view, **counts})
    print(f"{len(visits)} people, of whom {len(reach.owners)} are enrolled; 'enrolled' counts each one's first frame")
    print_table(rows, tuple(rows[0]))
    sides = {view: both_sides(footage, models, spoiler) for view, spoiler in (UNFIT | MARGINAL).items()}
    print("Enrolled from footage that is spoilt in the same way")
    print_table([{"view": view, **counts} for view, counts in sides.items()], ("view", *sides["in blocks"]))
    ordinary(footage.parent / "stills", Collector(models, reach.recogniser.profile))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
