"""From footage of known strangers to the probes that calibration needs."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from knownface.base.arrays import Floats
from knownface.base.errors import FootageError
from knownface.base.settings import Settings
from knownface.capture.footage import files_in, visible
from knownface.gallery.records import MAX_LOOKS, FaceSamples, Gallery, pack
from knownface.gallery.store import recogniser_for
from knownface.keys.envelope import MAX_BYTES
from knownface.recognition.presets import profile_for
from knownface.recognition.profile import Profile
from knownface.recognition.tree import thin
from knownface.vision.models import open_models
from knownface_tools.evaluation.run import observe
from knownface_tools.evaluation.trial import printable, progress
from knownface_tools.video.replay import Player

_AT_A_TIME = 256  # thinning is cubic
_FACELESS = "no usable face"


def strangers_in(paths: Sequence[Path]) -> list[Path]:
    """A file is one stranger, and so is each file or subfolder of a folder. One given twice counts once."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not files_in(path):
            raise FootageError(f"{path}: the folder is empty; put a file or a subfolder in it for each stranger")
        found |= {entry.resolve(): entry for entry in (visible(path) if path.is_dir() else [path])}
    return list(found.values())


def room_for_probes(remote: bool) -> int:
    """In bytes. For a paired device, they must fit in one message with the rest of the request."""
    return MAX_BYTES - 4096 if remote else sys.maxsize


def probes_of(
    strangers: list[Path], settings: Settings, max_bytes: int, note: Callable[[str], None]
) -> list[FaceSamples]:
    """Those that the pipeline would weigh, thinned to the most varied that fit in `max_bytes` in all."""
    profile = profile_for(settings)
    each = min(
        MAX_LOOKS, max(1, (max_bytes // len(strangers) - len(profile.signature) - 400) // (2 * profile.size + 1))
    )
    player = Player(open_models(settings), recogniser_for(Gallery(), profile), settings.camera)
    found, skipped = [], dict[Path, str]()
    for stranger in progress(strangers, "strangers"):
        sums: list[Floats] = []
        for file in files_in(stranger):
            try:
                sums += observe(player, file, every_frame=True).probes
            except FootageError as error:
                skipped[file] = str(error).removeprefix(f"{file}: ")
        if not sums:
            skipped.setdefault(stranger, _FACELESS)
            continue
        probes = _thinned(np.array(sums), each, profile)
        probes /= np.linalg.norm(probes[:, profile.features_from :], axis=1, keepdims=True)
        origins = [printable(Path(stranger.name))[-80:], *[""] * (len(probes) - 1)]
        found.append(FaceSamples(profile.signature, pack(probes), origins))
    if not found:
        if unread := [f"{file}: {why}" for file, why in skipped.items() if why != _FACELESS]:
            raise FootageError(unread[0])
        raise FootageError("the strangers' footage has no usable face; use clear, close views from the front")
    for path, why in skipped.items():
        note(f"skipped {path}: {why}")
    return found


def _thinned(probes: Floats, count: int, profile: Profile) -> Floats:
    kept = probes[:0]
    for start in range(0, len(probes), _AT_A_TIME):
        both = np.concatenate([kept, probes[start : start + _AT_A_TIME]])
        kept = both[thin(profile.features(both), count)]
    return kept
