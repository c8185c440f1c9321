"""Accuracy on photos of adults, children and relatives, with OpenCV's loop beside it. See docs/accuracy.md."""

import tempfile
from functools import cache
from pathlib import Path

import click
import numpy as np

from benchmarks.peers_accuracy import Peer, encodings, opencv
from harness import stills as sets
from harness.stills import Sitting
from harness.visits import learning_run
from knownface.base.arrays import Floats
from knownface.base.settings import Settings
from knownface.capture.footage import is_photo, read_photo
from knownface.vision.models import open_models
from knownface_tools.cli.output import print_table
from knownface_tools.evaluation.cache import remembering

_DRAWS = 5  # of the fifty who are enrolled from an age band
_ALLOWED = {"adult strangers": 0.001, "children as their parent": 0.005}  # shares of the probes
_ALLOWED_OF_CHILDREN = {"age00-03": 0.02, "age04-07": 0.04}


def trials(footage: Path, stills: Path, scratch: Path) -> dict[str, list[Sitting]]:
    return {
        "owners, one photo": [sets.owners(stills, 1)],
        "owners, three photos": [sets.owners(stills, 3)],
        "desk, one frame": sets.desk_from_one_frame(footage, scratch),
        "adult strangers": [sets.adult_strangers(stills, 1)],
        "adult strangers, three photos": [sets.adult_strangers(stills, 3)],
        "children as their parent": sets.families(stills),
    } | {band: [sets.age_band(stills, band, seed) for seed in range(_DRAWS)] for band in sets.BANDS[:-1]}


def peer_distances(peer: Peer, trial: dict[str, list[Sitting]]) -> dict[str, Floats]:
    """For each probe, the least threshold at which it gets the right name, and a wrong one. Nobody is refused."""

    @cache
    def faces(path: Path) -> list[Floats]:
        found = [peer.encode(read_photo(path))] if is_photo(path) else encodings(peer, path)
        return [face for face in found if face is not None]

    def least(sitting: Sitting, owner: str | None, path: Path) -> tuple[float, float]:
        known = [(name, face) for name, photos in sitting.enroll.items() for photo in photos for face in faces(photo)]
        right = wrong = np.inf
        for probe in faces(path) if known else ():
            distance, name = min((float(np.linalg.norm(probe - face)), name) for name, face in known)
            right, wrong = (min(right, distance), wrong) if name == owner else (right, min(wrong, distance))
        return right, wrong

    return {
        label: np.array([least(sitting, *probe) for sitting in sittings for probe in sitting.probes])
        for label, sittings in trial.items()
    }


def widest(found: dict[str, Floats], allowed: dict[str, float]) -> float:
    """The widest threshold that names no more strangers than are allowed."""
    return min(np.sort(found[label][:, 1])[int(share * len(found[label]))] for label, share in allowed.items()) - 1e-4


@click.command()
@click.argument("footage", type=click.Path(exists=True, path_type=Path))
@click.argument("stills", type=click.Path(exists=True, path_type=Path))
@click.option("--onnx", type=click.Path(exists=True, path_type=Path), help="Also OpenCV, with its two models here.")
def main(footage: Path, stills: Path, onnx: Path | None) -> None:
    models = remembering(open_models(Settings()))
    with tempfile.TemporaryDirectory() as scratch:
        trial = trials(footage, stills, Path(scratch))
        rows = [{"trial": label} | vars(sets.play(models, *sittings)) for label, sittings in trial.items()]
        print_table(rows, list(rows[0]))
        for label in ("owners, one photo", "owners, three photos", "children as their parent"):
            click.echo(f"enrolled again, {label}: {dict(sets.takeovers(models, *trial[label]))}")
        for figure, count in learning_run(models, stills).items():
            click.echo(f"{figure}: {count}")
        if onnx:
            found = peer_distances(opencv(onnx), trial)
            for threshold in (widest(found, _ALLOWED), widest(found, _ALLOWED | _ALLOWED_OF_CHILDREN)):
                click.echo(f"\nOpenCV at {threshold:.3f}")
                rows = []
                for label, least in found.items():
                    right, wrong = (least <= threshold).T
                    rows.append({"trial": label, "of": len(least), "right": sum(right & ~wrong), "wrong": sum(wrong)})
                print_table(rows, list(rows[0]))


if __name__ == "__main__":
    main()
