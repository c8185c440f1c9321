"""Rebuild the two centres that a template's clarity is measured by. Run it whenever the encoder's templates change."""

from pathlib import Path

import click
import cv2
import numpy as np

from harness.poor_views import grainy
from harness.stills import BANDS, population
from knownface.base.arrays import Floats, Image
from knownface.base.settings import Settings
from knownface.vision.grain import CENTRES, UNITS
from knownface.vision.models import FaceModels, open_models
from knownface_tools.evaluation.trial import progress

_HEADER = """\
The mean SFace template of {faces} photos, and then that of the same photos made blurred, grainy and blocky.
The values are in thousandths. Neither row is any one person's template.
The photos are from LFW (Huang, Ramesh, Berg and Learned-Miller, 2007), which is published for research,
and UTKFace (Zhang, Song and Qi, 2017), which is for non-commercial research only.
Rebuild with: python -m benchmarks.fit_grain STILLS"""


def spoilt(frame: Image, rng: np.random.Generator) -> Image:
    block_px, jpeg = rng.choice([1, 1, 1, 2, 3]), rng.choice([100, 100, 10, 20])
    return grainy(frame, rng.uniform(0.1, 2.5), rng.uniform(2, 12), block_px, int(jpeg))


def template_of(models: FaceModels, frame: Image) -> Floats | None:
    """However unclear, as the old centres must have no say in the new ones."""
    faces = models.detector.detect(frame)
    encoded = models.encoder.encode(frame, max(faces, key=lambda face: face.width)) if faces else None
    return encoded.template if encoded else None


@click.command()
@click.argument("stills", type=click.Path(exists=True, path_type=Path))
def main(stills: Path) -> None:
    models, rng, pairs = open_models(Settings()), np.random.default_rng(0), []
    for photo in progress([photo for band in BANDS for photo in population(stills, band, fitted=True)], "encoding"):
        frame = cv2.imread(str(photo))
        pair = [template_of(models, view) for view in (frame, spoilt(frame, rng))]
        pairs += [pair] * all(template is not None for template in pair)
    np.savetxt(CENTRES, np.rint(np.mean(pairs, axis=0) * UNITS), "%d", header=_HEADER.format(faces=f"{len(pairs):,}"))


if __name__ == "__main__":
    main()
