"""`models pull`: fetch, check and convert."""

import hashlib
import http.client
import os
import urllib.request
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from knownface.base.errors import ModelError
from knownface.base.files import locked, write_atomically
from knownface.vision import sface, yunet
from knownface_tools.models.bands import in_bands
from knownface_tools.models.graph import Layer, read_layers
from knownface_tools.models.tflite import Writer


@dataclass(frozen=True)
class Original:
    repository: str
    file: str
    size: int
    sha256: str


YUNET = Original(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    122_489,
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
SFACE = Original(
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    10_667_852,
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)


def pull(target: Path, source: Path | None = None) -> None:
    """Convert the models into `target`, once both originals have passed their checks.

    The originals are kept there too, so that a later converter can run with no network.
    """
    originals = {model.file: _obtain(model, source, target) for model in (YUNET, SFACE)}
    detector, encoder = map(read_layers, originals.values())
    heads = [[f"{head}_{stride}" for head in ("cls", "obj", "bbox", "kps")] for stride in yunet.STRIDES]
    jobs = [(name, detector, size, heads) for name, size in yunet.INPUT_SIZES.items()]
    jobs.append((sface.MODEL, in_bands(encoder, sface.SIDE_PX), (sface.SIDE_PX, sface.SIDE_PX), [["fc1"]]))
    try:
        target.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ModelError(f"cannot make {target}: {error.strerror}; use sudo, or set KNOWNFACE_MODELS") from None
    with locked(target):
        for name, data in originals.items():
            write_atomically(target / name, data, mode=0o644)
        for name, layers, size, outputs in tqdm(jobs, "converting", unit="model", disable=None, leave=False):
            write_atomically(target / name, _convert(layers, size, outputs), mode=0o644)


def _convert(layers: list[Layer], size: tuple[int, int], outputs: list[list[str]]) -> bytes:
    writer = Writer(layers[0].inputs[0], *size)
    for layer in layers:
        writer.add(layer)
    return writer.finish(outputs)


def _obtain(original: Original, source: Path | None, target: Path) -> bytes:
    if not source:
        with suppress(ModelError):
            return _fetch(original, target)
    return _fetch(original, source)


def _fetch(original: Original, source: Path | None) -> bytes:
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    place = str(source / original.file) if source else f"{hub}/{original.repository}/resolve/main/{original.file}"
    try:
        with (
            open(place, "rb") if source else urllib.request.urlopen(place, timeout=30) as stream,
            tqdm(desc=original.file, total=original.size, unit="B", unit_scale=True, disable=None, leave=False) as bar,
        ):
            data = bytearray()
            while len(data) <= original.size and (chunk := stream.read(1 << 16)):
                data += chunk
                bar.update(len(chunk))
    except (OSError, http.client.HTTPException) as error:
        fix = "put OpenCV's file there" if source else "check the network, or fetch it elsewhere and use --from DIR"
        raise ModelError(f"cannot get {place}: {getattr(error, 'strerror', None) or error}; {fix}") from None
    if hashlib.sha256(data).hexdigest() != original.sha256:
        raise ModelError(f"{place} has the wrong SHA-256, so it is damaged or another version; download it again")
    return bytes(data)
