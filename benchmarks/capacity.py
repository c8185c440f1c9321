"""Does the memory's nomination lose anything against searching everyone, and what does a large gallery cost?"""

from pathlib import Path
from typing import get_args

import click

from harness.capacity import real, synthetic
from knownface.base.settings import ProfileName, Settings
from knownface.recognition.presets import max_capacity
from knownface_tools.cli.output import print_table


@click.command()
@click.argument("footage", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--profile", type=click.Choice(get_args(ProfileName)), default="standard")
def main(footage: Path | None, profile: ProfileName) -> None:
    """Real people from FOOTAGE; without it, synthetic vectors up to the largest capacity."""
    largest = max_capacity(Settings(profile))
    rows = real(footage, profile) if footage else [synthetic(profile, size) for size in (10, 100, 300, largest)]
    print_table(rows, list(rows[0]))


if __name__ == "__main__":
    main()
