"""Simulated devices, running the real sync code on real Mosquitto, converge on an enrollment and a removal.

A fifth of them are off when both are sent, and the broker restarts once, forgetting all that it held.

    python -m benchmarks.fleet [--devices 200]
"""

import argparse
import tempfile
from pathlib import Path

from harness.fleet import converge

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", type=int, default=200)
    with tempfile.TemporaryDirectory() as temporary:
        print({key: round(value, 1) for key, value in converge(Path(temporary), parser.parse_args().devices).items()})
