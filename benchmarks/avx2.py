"""Run a command as on a processor with AVX2 alone: like a Pi 3, 4 or Zero 2, it then has no int8 dot product.

python -m benchmarks.avx2 python -m benchmarks.speed FOOTAGE

It needs a C compiler, and `cpuid_fault` among the flags in /proc/cpuinfo. The command's children are masked too.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

_LEFT = """
from numpy._core._multiarray_umath import __cpu_features__ as features
print(*(name for name, present in features.items() if present and name.startswith("AVX")))
"""


def main(command: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/avx2.so"
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", Path(__file__).with_suffix(".c"), "-o", library], check=True)
        environment = os.environ | {"LD_PRELOAD": library}
        left = subprocess.check_output([sys.executable, "-c", _LEFT], env=environment, text=True).split()
        if left != ["AVX", "AVX2"]:
            sys.exit(f"the mask did not take hold: numpy sees {left}")
        return subprocess.call(command, env=environment)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
