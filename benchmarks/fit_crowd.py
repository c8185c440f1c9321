"""Rebuild the centres that crowding is measured against. Run it whenever the encoder's templates change."""

from pathlib import Path

import click
import numpy as np

from harness.stills import BANDS, population, template_of
from knownface.base.arrays import Floats, Ints
from knownface.base.settings import Settings
from knownface.capture.footage import read_photo
from knownface.recognition.crowd import CENTRES, UNITS
from knownface.vision.models import open_models
from knownface_tools.evaluation.trial import progress

_CLUSTERS, _STARTS, _ROUNDS = 64, 10, 30
_FEWEST_FACES = 30  # so that no centre is anybody's template
_HEADER = """\
Means of clusters of SFace templates, for measuring how crowded the face space is around a face.
Each row is a cluster's count of faces, then its mean in thousandths. No row is any one person's template.
Fitted to {faces} photos from LFW (Huang, Ramesh, Berg and Learned-Miller, 2007), which is published for research,
and UTKFace (Zhang, Song and Qi, 2017), which is for non-commercial research only.
Rebuild with: python -m benchmarks.fit_crowd STILLS"""


def clusters(faces: Floats, seed: int) -> tuple[Floats, Ints]:
    """k-means. Once it has settled, clusters that are too small give up their faces, the smallest first."""
    centres = faces[np.random.default_rng(seed).choice(len(faces), _CLUSTERS, replace=False)]
    for step in range(_ROUNDS + _CLUSTERS):
        labels = (faces @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        used, counts = np.unique(labels, return_counts=True)
        centres = np.array([faces[labels == label].mean(axis=0) for label in used])
        if step >= _ROUNDS:
            if counts.min() >= _FEWEST_FACES:
                return centres, counts
            centres = np.delete(centres, counts.argmin(), axis=0)
    raise click.ClickException("too few faces")


@click.command()
@click.argument("stills", type=click.Path(exists=True, path_type=Path))
def main(stills: Path) -> None:
    models = open_models(Settings())
    photos = [photo for band in BANDS for photo in population(stills, band, fitted=True)]
    found = (template_of(models, read_photo(photo)) for photo in progress(photos, "encoding"))
    templates = [template for template in found if template is not None]
    fits = [clusters(np.array(templates), seed) for seed in range(_STARTS)]
    centres, counts = max(fits, key=lambda fit: fit[1] @ (fit[0] ** 2).sum(axis=1))  # the least squared error
    rows = np.column_stack([counts, np.rint(centres * UNITS)])
    np.savetxt(CENTRES, rows, "%d", header=_HEADER.format(faces=f"{len(templates):,}"))
    click.echo(f"{len(rows)} centres of {counts.min()} to {counts.max()} faces, in {CENTRES}")


if __name__ == "__main__":
    main()
