"""OpenCV's and dlib's face recognition, on the visits that `knownface evaluate` plays.

Run it in an environment of its own; docs/accuracy.md gives the commands and the protocol.
"""

import importlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import click
import cv2
import numpy as np

from knownface.base.arrays import Floats, Image, unit
from knownface.base.settings import GallerySettings
from knownface.capture.footage import Clip, files_in, is_photo, read_photo
from knownface.capture.frame import HEIGHT, WIDTH
from knownface.capture.picture import Picture
from knownface.recognition.probe import ENCODINGS_TO_DECIDE
from knownface_tools.cli.output import print_table
from knownface_tools.evaluation.dataset import KINDS, Dataset, Visit, pool, read_sets
from knownface_tools.evaluation.trial import progress
from knownface_tools.models.pull import SFACE, YUNET


@dataclass(frozen=True)
class Peer:
    encode: Callable[[Image], Floats | None]  # the largest face
    blend: Callable[[Floats], Floats]  # several encodings into one
    thresholds: dict[str, float]


def opencv(onnx: Path) -> Peer:
    detector = cv2.FaceDetectorYN.create(str(onnx / YUNET.file), "", (WIDTH, HEIGHT), 0.7)
    network = cv2.FaceRecognizerSF.create(str(onnx / SFACE.file), "")

    def encode(frame: Image) -> Floats | None:
        detector.setInputSize(frame.shape[1::-1])
        if (faces := detector.detect(frame)[1]) is None:
            return None
        return unit(np.array(network.feature(network.alignCrop(frame, faces[faces[:, 2].argmax()]))[0], np.float32))

    return Peer(encode, lambda several: unit(several.sum(axis=0)), {"OpenCV's default": 1.128})


def dlib() -> Peer:
    library = importlib.import_module("dlib")
    models = metadata.distribution("face_recognition_models").locate_file("face_recognition_models/models")
    detector = library.get_frontal_face_detector()
    landmarks = library.shape_predictor(f"{models}/shape_predictor_5_face_landmarks.dat")
    network = library.face_recognition_model_v1(f"{models}/dlib_face_recognition_resnet_model_v1.dat")

    def encode(frame: Image) -> Floats | None:
        rgb = cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
        if not (boxes := detector(rgb, 1) or detector(rgb, 2)):  # it needs faces of 80 pixels, so enlarges small ones
            return None
        return np.array(network.compute_face_descriptor(rgb, landmarks(rgb, max(boxes, key=lambda box: box.area()))))

    return Peer(encode, lambda several: several.mean(axis=0), {"face_recognition's": 0.6, "Howdy's": 0.35})


def encodings(peer: Peer, path: Path) -> Iterator[Floats]:
    for file in files_in(path):
        for _, picture in [(0.0, read_photo(file))] if is_photo(file) else Clip(file).pictures():
            if (encoding := peer.encode(Picture(picture).frame)) is not None:
                yield encoding


def enroll(peer: Peer, dataset: Dataset) -> dict[str, Floats]:
    found: dict[str, list[Floats]] = {}
    for name, folder in progress(dataset.enrollments, "enrolling"):
        found.setdefault(name, []).extend(encodings(peer, folder))
    spread = np.linspace(0, 1, GallerySettings().samples)
    return {
        name: np.array(own)[np.unique(np.rint(spread * (len(own) - 1)).astype(int))]
        for name, own in found.items()
        if own
    }


@dataclass(frozen=True)
class Closest:
    """The least threshold at which a visit gets each kind of name."""

    right: float
    wrong: float  # with their own samples in the gallery
    as_stranger: float  # without them


def closest(visit: Visit, probes: list[Floats], gallery: dict[str, Floats]) -> Closest:
    if not probes:
        return Closest(np.inf, np.inf, np.inf)
    table = {name: np.linalg.norm(np.array(probes)[:, None] - own, axis=2).min(axis=1) for name, own in gallery.items()}
    own = table.pop(visit.person, np.full(len(probes), np.inf))
    other = np.min(list(table.values()), axis=0)
    return Closest(own[own <= other].min(initial=np.inf), other[other < own].min(initial=np.inf), other.min())


def score(dataset: Dataset, found: list[Closest], threshold: float) -> dict[str, object]:
    owners = [(visit, c) for visit, c in zip(dataset.visits, found, strict=True) if visit.person in dataset.people]
    row: dict[str, object] = {"threshold": f"{threshold:.3f}"}
    for kind in KINDS:
        named = [c.right <= threshold < c.wrong for visit, c in owners if visit.kind == kind]
        row[kind] = f"{sum(named)} of {len(named)}"
    row["wrong"] = f"{sum(c.wrong <= threshold for _, c in owners)} of {len(owners)}"
    return row | {"strangers_named": f"{sum(c.as_stranger <= threshold for c in found)} of {len(found)}"}


@click.command()
@click.argument("footage", type=click.Path(exists=True, path_type=Path))
@click.option("--onnx", type=click.Path(exists=True, path_type=Path), help="Measure OpenCV, with its two models here.")
def main(footage: Path, onnx: Path | None) -> None:
    """Measure dlib, or with --onnx, OpenCV."""
    peer, dataset = opencv(onnx) if onnx else dlib(), pool(footage, read_sets(footage))
    gallery = enroll(peer, dataset)
    seen = [np.array(list(encodings(peer, visit.path))) for visit in progress(dataset.visits, "visits")]
    rows = []
    for frames in (1, ENCODINGS_TO_DECIDE):
        found = [
            closest(visit, [peer.blend(own[n : n + frames]) for n in range(len(own) - frames + 1)], gallery)
            for visit, own in zip(dataset.visits, seen, strict=True)
        ]
        best = {"best, with hindsight": min(c.as_stranger for c in found) - 1e-4}
        for name, threshold in (peer.thresholds | best).items():
            rows.append({"frames": frames, "setting": name} | score(dataset, found, threshold))
    click.echo(f"{len(gallery)} of {len(dataset.people)} people enrolled")
    print_table(rows, list(rows[0]))


if __name__ == "__main__":
    main()
