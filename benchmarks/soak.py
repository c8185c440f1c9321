"""Hours of video through the real daemon, as fast as it goes: visits, camera faults, broker restarts and enrollments.

Fails on a wrong name, or if memory, threads, descriptors or any file but the log grow.

    python -m benchmarks.soak FOOTAGE [--hours 24]
"""

import argparse
import logging
import tempfile
from pathlib import Path

from harness.soak import check, soak
from knownface_tools.cli.output import print_table

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("--hours", type=int, default=24)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)  # of the faults that it causes
    with tempfile.TemporaryDirectory() as temporary:
        table = soak(arguments.footage.absolute(), Path(temporary), arguments.hours)
    print_table(table, list(table[-1]))
    check(table)
