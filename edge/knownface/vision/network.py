"""One LiteRT model with one input and one output."""

import importlib
import importlib.util
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from knownface.base.arrays import Floats, Image
from knownface.base.errors import ModelError

# 32-bit Raspberry Pi OS has only LiteRT's predecessor; pyproject.toml installs one or the other.
_RUNTIME = "ai_edge_litert" if importlib.util.find_spec("ai_edge_litert") else "tflite_runtime"
# The predecessor runs our int8 layers in a second pool of threads, and the two spin against each other.
THREADS_PAY = _RUNTIME == "ai_edge_litert"

QUICK_S = 0.025  # work that takes longer, half of a frame's time, holds up the camera


class Network:
    def __init__(self, path: Path, threads: int = 1) -> None:
        if not path.is_file():
            raise ModelError(f"the model {path} is missing; run: knownface models pull")
        runtime = importlib.import_module(f"{_RUNTIME}.interpreter")
        try:
            with _quiet():
                self._interpreter = runtime.Interpreter(str(path), num_threads=threads)
                self._interpreter.allocate_tensors()
        except (ValueError, RuntimeError):
            raise ModelError(f"the model {path} is damaged; run: knownface models pull") from None
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        self._output = self._interpreter.get_output_details()[0]["index"]
        self._input().fill(0)
        self._running = threading.Lock()

    def run(self, picture: Image) -> Floats:
        """A picture with fewer rows than the input fills its top."""
        with self._running:
            self._input()[0, : len(picture)] = picture
            self._interpreter.invoke()
            result: Floats = self._interpreter.get_tensor(self._output)
        return result


@contextmanager
def _quiet() -> Iterator[None]:
    """The runtime announces its delegate on stderr, from C++, and has no switch for that."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as null:
            os.dup2(null.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
